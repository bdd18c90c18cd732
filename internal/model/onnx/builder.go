package onnx

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	irVersion = 8
	opset     = 17
	// Microsoft prefixes the names of ONNX Runtime's own fused operators in Builder.Op.
	Microsoft       = microsoftDomain + ":"
	microsoftDomain = "com.microsoft"
)

// message is an encoded protocol buffer, to which each method appends a field.
type message []byte

func (m message) int(field protowire.Number, v int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) bytes(field protowire.Number, v []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

func (m message) string(field protowire.Number, v string) message { return m.bytes(field, []byte(v)) }

// Attributes are encoded settings of one node. Two of them concatenate.
type Attributes []byte

// IntAttribute returns an integer setting.
func IntAttribute(name string, v int64) Attributes {
	return Attributes(message{}.bytes(5, message{}.string(1, name).int(3, v).int(20, 2)))
}

// IntsAttribute returns a list of integers as a setting.
func IntsAttribute(name string, values ...int64) Attributes {
	m := message{}.string(1, name)
	for _, v := range values {
		m = m.int(8, v)
	}
	return Attributes(message{}.bytes(5, m.int(20, 7)))
}

// FloatAttribute returns a floating-point setting.
func FloatAttribute(name string, v float64) Attributes {
	m := protowire.AppendTag(message{}.string(1, name), 2, protowire.Fixed32Type)
	m = protowire.AppendFixed32(m, math.Float32bits(float32(v)))
	return Attributes(message{}.bytes(5, message(m).int(20, 1)))
}

// Builder assembles a graph. Its methods return the name of the value that they add. The zero value is ready.
type Builder struct {
	graph message
	names int
}

func (b *Builder) newName(kind string) string {
	b.names++
	return kind + "_" + strconv.Itoa(b.names)
}

// Input declares an input whose dimensions are free, under the given names.
func (b *Builder) Input(name string, t Type, dims ...string) string {
	var shape message
	for _, dim := range dims {
		shape = shape.bytes(1, message{}.string(2, dim))
	}
	b.graph = b.graph.bytes(11, valueInfo(name, message{}.int(1, int64(t)).bytes(2, shape)))
	return name
}

// Output declares a value to be an output of the graph.
func (b *Builder) Output(name string, t Type) string {
	b.graph = b.graph.bytes(12, valueInfo(name, message{}.int(1, int64(t))))
	return name
}

func valueInfo(name string, tensorType message) message {
	return message{}.string(1, name).bytes(2, message{}.bytes(1, tensorType))
}

// Op adds a node with one output. An empty name leaves out an optional input.
func (b *Builder) Op(operator string, inputs ...string) string {
	return b.OpWith(operator, nil, inputs...)
}

// OpWith is Op for a node that has settings.
func (b *Builder) OpWith(operator string, attributes Attributes, inputs ...string) string {
	operator, fused := strings.CutPrefix(operator, Microsoft)
	output := b.newName(operator)
	var node message
	for _, input := range inputs {
		node = node.string(1, input)
	}
	node = append(node.string(2, output).string(3, output).string(4, operator), attributes...)
	if fused {
		node = node.string(7, microsoftDomain)
	}
	b.graph = b.graph.bytes(1, node)
	return output
}

// Floats adds a float32 constant.
func (b *Builder) Floats(values []float32, dims ...int64) string {
	return b.constant(Float, dims, values)
}

// Ints adds a one-dimensional int64 constant.
func (b *Builder) Ints(values ...int64) string {
	return b.constant(Int64, []int64{int64(len(values))}, values)
}

// Scalar adds an int64 constant without dimensions.
func (b *Builder) Scalar(value int64) string { return b.constant(Int64, nil, value) }

func (b *Builder) constant(t Type, dims []int64, values any) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for what is not numbers
	return b.initializer(t, dims, message{}.bytes(9, raw))
}

// External adds a constant whose data stays in another file.
func (b *Builder) External(t Type, dims []int64, at External) string {
	entry := func(key, value string) message { return message{}.string(1, key).string(2, value) }
	return b.initializer(t, dims, message{}.
		bytes(13, entry("location", at.Location)).
		bytes(13, entry("offset", strconv.FormatInt(at.Offset, 10))).
		bytes(13, entry("length", strconv.FormatInt(at.Length, 10))).
		int(14, 1))
}

func (b *Builder) initializer(t Type, dims []int64, tensor message) string {
	name := b.newName("constant")
	for _, dim := range dims {
		tensor = tensor.int(1, dim)
	}
	b.graph = b.graph.bytes(5, tensor.int(2, int64(t)).string(8, name))
	return name
}

// Model returns the graph as the contents of an .onnx file.
func (b *Builder) Model() []byte {
	return message{}.
		int(1, irVersion).
		string(2, "parascope").
		bytes(7, b.graph.string(2, "encoder")).
		bytes(8, message{}.string(1, "").int(2, opset)).
		bytes(8, message{}.string(1, microsoftDomain).int(2, 1))
}
