// Package onnx writes ONNX graphs, and summarizes existing ones without reading their weights.
// Field numbers throughout are those of onnx.proto.
package onnx

import "fmt"

// Type is the element type of a tensor.
type Type int32

// The element types that graphs are fed and read in.
const (
	Float    Type = 1
	Int32    Type = 6
	Int64    Type = 7
	Bool     Type = 9
	Float16  Type = 10
	Double   Type = 11
	BFloat16 Type = 16
)

var typeNames = map[Type]string{
	Float: "float32", Int32: "int32", Int64: "int64", Bool: "bool", Float16: "float16", Double: "float64",
	BFloat16: "bfloat16", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 8: "string", 12: "uint32", 13: "uint64",
}

func (t Type) String() string {
	if name, ok := typeNames[t]; ok {
		return name
	}
	return fmt.Sprintf("type %d", int32(t))
}

// Value is an input or output of a graph.
type Value struct {
	Name string
	Type Type
	Dims []int64 // 0 where a dimension is free; empty if the graph declares no shape
}

// External is the place of a tensor's data in another file.
type External struct {
	Location       string // relative to the graph's folder
	Offset, Length int64
}
