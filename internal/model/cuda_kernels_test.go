package model

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"parascope/internal/model/modeltest"
	"parascope/internal/model/onnx"
	"parascope/internal/scorer/neural/ortlib"
)

// cudaKernel holds the types, between spaces, that a kernel takes at each input and gives.
type cudaKernel struct {
	Inputs []string
	Output string
}

func (k cudaKernel) fits(inputs []onnx.Type, output onnx.Type) bool {
	among := func(types string, t onnx.Type) bool {
		return t == 0 || slices.Contains(strings.Fields(types), t.String())
	}
	return len(inputs) <= len(k.Inputs) && slices.EqualFunc(k.Inputs[:len(inputs)], inputs, among) &&
		among(k.Output, output)
}

func TestEveryOperatorOfTheGPUGraphsHasACUDAKernelForItsTypes(t *testing.T) {
	var registry struct { // from reference/cuda_kernels.py
		Version string
		Kernels map[string][]cudaKernel
	}
	data, err := os.ReadFile("testdata/cuda_kernels.json")
	if err == nil {
		err = json.Unmarshal(data, &registry)
	}
	if err != nil || registry.Version != ortlib.Version {
		t.Fatalf("the list is for version %q, and we fetch %s: %v", registry.Version, ortlib.Version, err)
	}

	seen := map[string]bool{}
	check := func(name, dir string) {
		m, err := Open(dir, Options{})
		must(t, err)
		for _, half := range []bool{false, true} {
			graph, err := m.Graph(Form{Padded: true, Half: half})
			must(t, err)
			eachNode(graph, func(operator string, inputs []onnx.Type, output onnx.Type) {
				seen[operator] = true
				if operator == "Concat" { // which takes any number of one type
					inputs = slices.Compact(inputs)
				}
				if !slices.ContainsFunc(registry.Kernels[operator], func(k cudaKernel) bool { return k.fits(inputs, output) }) {
					t.Errorf("%s in %s: no CUDA kernel of %s takes %v and gives %v", name, graph.Precision, operator, inputs, output)
				}
				if operator == "MultiHeadAttention" && half != (output == onnx.Float16) {
					t.Errorf("%s in %s attends in %v", name, graph.Precision, output)
				}
			})
		}
	}
	for name := range modeltest.PyTorch(t).Scores {
		if !strings.HasPrefix(name, "onnx-") && name != "bert-headless" {
			check(name, modeltest.Tiny(t, name))
		}
	}
	for activation := range activations {
		dir := modeltest.Tiny(t, "bert-cross")
		modeltest.EditJSON(t, dir+"/"+configFile, map[string]any{"hidden_act": activation, "num_attention_heads": 2})
		check(activation, dir)
	}
	if len(seen) != len(registry.Kernels) {
		t.Errorf("the list has %d operators, and the graphs have only %v", len(registry.Kernels), seen)
	}
}

// eachNode works out the types in one of our graphs, in which only a Cast changes that of its first input.
// An input that is left out has the type 0. Field numbers are those of onnx.proto.
func eachNode(g Graph, visit func(operator string, inputs []onnx.Type, output onnx.Type)) {
	graph := decode(decode(g.Data).bytes[7][0])
	types := map[string]onnx.Type{}
	for _, feed := range g.Feeds {
		types[feed.Name] = feed.Type
	}
	for _, encoded := range graph.bytes[5] {
		constant := decode(encoded)
		types[string(constant.bytes[8][0])] = onnx.Type(constant.numbers[2])
	}
	for _, encoded := range graph.bytes[1] {
		node := decode(encoded)
		var inputs []onnx.Type
		for _, name := range node.bytes[1] {
			inputs = append(inputs, types[string(name)])
		}
		operator, output := string(node.bytes[4][0]), inputs[0]
		if operator == "Cast" {
			output = onnx.Type(decode(node.bytes[5][0]).numbers[3])
		}
		types[string(node.bytes[2][0])] = output
		visit(operator, inputs, output)
	}
}

type protoFields struct {
	bytes   map[protowire.Number][][]byte
	numbers map[protowire.Number]uint64
}

func decode(message []byte) protoFields {
	fields := protoFields{map[protowire.Number][][]byte{}, map[protowire.Number]uint64{}}
	for len(message) > 0 {
		number, kind, tag := protowire.ConsumeTag(message)
		if kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[tag:])
			fields.bytes[number] = append(fields.bytes[number], value)
		} else {
			fields.numbers[number], _ = protowire.ConsumeVarint(message[tag:])
		}
		message = message[tag+protowire.ConsumeFieldValue(number, kind, message[tag:]):]
	}
	return fields
}
