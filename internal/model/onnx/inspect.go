package onnx

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
)

// maxEntries bounds the memory that a summary takes. Large encoders have some thousands of nodes.
const maxEntries = 500_000

// Summary is what a graph declares.
type Summary struct {
	Inputs, Outputs []Value
	Operators       map[string]bool    // of every node, those in subgraphs and functions too
	Producers       map[string]string  // the operator that computes each value
	Weights         map[string][]int64 // the shapes of the main graph's initializers
	WeightTypes     map[Type]int64     // how many of their elements have each type
	External        []External         // every reference to another file, wherever it stands
	lookups         map[string]string  // for each value that indexes a Gather, the table
}

// TableRows returns the number of rows in the weight table that an input indexes, or 0 if there is none.
func (s *Summary) TableRows(input string) int64 {
	if dims := s.Weights[s.lookups[input]]; len(dims) == 2 {
		return dims[0]
	}
	return 0
}

// Inspect summarizes an .onnx file.
func Inspect(path string) (*Summary, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return inspect(f, info.Size())
}

type inspector struct {
	wireReader
	*Summary
	entries int
	copies  map[string]string // for each value that only recasts or reshapes another, that other
}

func inspect(file io.ReaderAt, size int64) (*Summary, error) {
	in := inspector{
		wireReader: wireReader{file: file, size: size},
		copies:     map[string]string{},
		Summary: &Summary{
			Operators:   map[string]bool{},
			Producers:   map[string]string{},
			Weights:     map[string][]int64{},
			WeightTypes: map[Type]int64{},
			lookups:     map[string]string{},
		},
	}
	var hasOpset bool
	in.each(field{isSpan: true, end: size}, func(f field) {
		switch f.number {
		case 7: // graph
			in.graph(f, true)
		case 8: // opset_import
			hasOpset = true
		case 20: // training_info
			in.within(f, in.subgraph, 1)
			in.within(f, in.subgraph, 2)
		case 25: // functions
			in.within(f, in.node, 7)
			in.within(f, in.attribute, 11)
		}
	})
	switch {
	case in.err != nil:
		return nil, in.err
	case len(in.Outputs) == 0:
		return nil, errNotONNX
	case !hasOpset:
		return nil, errTruncated
	}
	// Old exporters list the weights among the inputs.
	in.Inputs = slices.DeleteFunc(in.Inputs, func(v Value) bool {
		_, isWeight := in.Weights[v.Name]
		return isWeight
	})
	return in.Summary, nil
}

func (in *inspector) count(n int) {
	if in.entries += n; in.entries > maxEntries {
		in.fail(fmt.Errorf("it has more than %d nodes, tensors and dimensions", maxEntries))
	}
}

func (in *inspector) graph(msg field, main bool) {
	in.each(msg, func(f field) {
		switch {
		case f.number == 1:
			in.node(f)
		case f.number == 5: // initializer
			if t := in.tensor(f); main {
				in.Weights[t.Name] = t.Dims
				elements := int64(1)
				for _, dim := range t.Dims {
					elements *= dim
				}
				in.WeightTypes[t.Type] += elements
			}
		case f.number == 15:
			in.sparseTensor(f)
		case f.number == 11 && main:
			in.Inputs = append(in.Inputs, in.value(f))
		case f.number == 12 && main:
			in.Outputs = append(in.Outputs, in.value(f))
		}
	})
}

func (in *inspector) subgraph(msg field) { in.graph(msg, false) }

func (in *inspector) node(msg field) {
	in.count(1)
	var operator, output string
	var inputs []string
	in.each(msg, func(f field) {
		switch {
		case f.number == 1 && len(inputs) < 2:
			inputs = append(inputs, in.string(f))
		case f.number == 2 && output == "":
			output = in.string(f)
		case f.number == 4:
			operator = in.string(f)
		case f.number == 5:
			in.attribute(f)
		}
	})
	in.Operators[operator] = true
	in.Producers[output] = operator
	switch {
	case operator == "Gather" && len(inputs) == 2:
		in.lookups[cmp.Or(in.copies[inputs[1]], inputs[1])] = inputs[0]
	case (operator == "Cast" || operator == "Identity" || operator == "Reshape") && len(inputs) > 0:
		in.copies[output] = cmp.Or(in.copies[inputs[0]], inputs[0])
	}
}

func (in *inspector) attribute(msg field) {
	in.each(msg, func(f field) {
		switch f.number {
		case 5, 10:
			in.tensor(f)
		case 6, 11:
			in.subgraph(f)
		case 22, 23:
			in.sparseTensor(f)
		}
	})
}

func (in *inspector) sparseTensor(msg field) {
	in.each(msg, func(f field) {
		if f.number == 1 || f.number == 2 {
			in.tensor(f)
		}
	})
}

func (in *inspector) tensor(msg field) Value {
	in.count(1)
	var t Value
	var locations []string
	var external External
	in.each(msg, func(f field) {
		switch f.number {
		case 1:
			dims := in.ints(f)
			in.count(len(dims))
			t.Dims = append(t.Dims, dims...)
		case 2:
			t.Type = Type(f.value)
		case 8:
			t.Name = in.string(f)
		case 13: // external_data
			in.count(1)
			switch value := in.string(in.last(f, 2)); in.string(in.last(f, 1)) {
			case "location":
				locations = append(locations, value)
			case "offset":
				external.Offset = in.byteCount(value)
			case "length":
				external.Length = in.byteCount(value)
			}
		}
	})
	// A repeated key is reported each time, whichever of them a runtime would obey.
	for _, external.Location = range locations {
		in.External = append(in.External, external)
	}
	return t
}

func (in *inspector) byteCount(text string) int64 {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		in.fail(fmt.Errorf("a tensor's external data has the offset or length %q", text))
	}
	return int64(n)
}

func (in *inspector) value(msg field) Value {
	in.count(1)
	v := Value{Name: in.string(in.last(msg, 1)), Type: Type(in.last(msg, 2, 1, 1).value)} // type.tensor_type.elem_type
	in.within(msg, func(dim field) {
		in.count(1)
		v.Dims = append(v.Dims, max(in.last(dim, 1).value, 0))
	}, 2, 1, 2, 1) // type.tensor_type.shape.dim
	return v
}
