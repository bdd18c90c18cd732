package onnx

import (
	"bytes"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
	"parascope/internal/testenv"
)

func inspectBytes(data []byte) (*Summary, error) {
	return inspect(bytes.NewReader(data), int64(len(data)))
}

func smallGraph() *Builder {
	var b Builder
	table := b.External(Float16, []int64{30, 4}, External{"weights.bin", 16, 240})
	rows := b.OpWith("Gather", IntAttribute("axis", 0), table, b.Input("ids", Int32, "batch", "length"))
	b.Output(b.Op(Microsoft+"BiasGelu", rows, b.Floats([]float32{1, 2, 3, 4}, 4)), Float)
	return &b
}

func TestInspectReadsWhatBuilderWrites(t *testing.T) {
	s, err := inspectBytes(smallGraph().Model())
	testenv.Check(t, err)
	for _, c := range []struct{ got, want any }{
		{s.Inputs, []Value{{"ids", Int32, []int64{0, 0}}}},
		{s.Producers[s.Outputs[0].Name], "BiasGelu"},
		{slices.Sorted(maps.Keys(s.Operators)), []string{"BiasGelu", "Gather"}},
		{s.External, []External{{"weights.bin", 16, 240}}},
		{s.WeightTypes, map[Type]int64{Float16: 120, Float: 4}},
		{s.TableRows("ids"), int64(30)},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestInspectReadsPyTorchsExport(t *testing.T) {
	s, err := Inspect(filepath.Join(modeltest.Tiny(t, "onnx-fixed"), "model.onnx"))
	testenv.Check(t, err)
	shape := []int64{3, 40}
	want := []Value{
		{"input_ids", Int32, shape}, {"attention_mask", Int32, shape}, {"position_ids", Int32, shape},
		{"logits", Float, []int64{3, 2}},
	}
	if got := slices.Concat(s.Inputs, s.Outputs); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExternalDataIsFoundWhereverATensorCanBe(t *testing.T) {
	location := func(name string) message { return message{}.bytes(13, message{}.string(1, "location").string(2, name)) }
	tensor := location("elsewhere")
	node := func(attribute message) message { return message{}.bytes(5, attribute) }
	inGraph := func(graph message) message { return message{}.bytes(7, graph) }
	for place, extra := range map[string]message{
		"constant":           inGraph(message{}.bytes(1, node(message{}.bytes(5, tensor)))),
		"list of tensors":    inGraph(message{}.bytes(1, node(message{}.bytes(10, tensor)))),
		"subgraph":           inGraph(message{}.bytes(1, node(message{}.bytes(6, message{}.bytes(5, tensor))))),
		"sparse attribute":   inGraph(message{}.bytes(1, node(message{}.bytes(22, message{}.bytes(2, tensor))))),
		"sparse initializer": inGraph(message{}.bytes(15, message{}.bytes(1, tensor))),
		"repeated key":       inGraph(message{}.bytes(5, slices.Concat(tensor, location("weights.bin")))),
		"function":           message{}.bytes(25, message{}.bytes(7, node(message{}.bytes(5, tensor)))),
		"function default":   message{}.bytes(25, message{}.bytes(11, message{}.bytes(5, tensor))),
		"training graph":     message{}.bytes(20, message{}.bytes(1, message{}.bytes(5, tensor))),
	} {
		s, err := inspectBytes(append(smallGraph().Model(), extra...))
		if err != nil || !slices.Contains(s.External, External{Location: "elsewhere"}) {
			t.Errorf("%s: got %v, %v", place, s, err)
		}
	}
}

func TestRefusesBadFiles(t *testing.T) {
	whole := smallGraph().Model()
	var nested message
	for range maxDepth {
		nested = message{}.bytes(1, message{}.bytes(5, message{}.bytes(6, nested)))
	}
	manyNodes := bytes.Repeat(message{}.bytes(1, nil), maxEntries+1)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not an ONNX file"},
		{[]byte("<html>Not found</html>"), "not an ONNX file"},
		{whole[:len(whole)/2], "truncated"},
		{message{}.bytes(7, nested), "nest more than"},
		{message{}.bytes(7, manyNodes), "more than 500000 nodes"},
		{message{}.bytes(7, message{}.bytes(11, message{}.bytes(1, make([]byte, windowBytes+1)))), "longer than"},
	} {
		if _, err := inspectBytes(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v, want %q", err, c.want)
		}
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(smallGraph().Model())
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := inspectBytes(data)
		if err != nil {
			return
		}
		if len(s.Outputs) == 0 {
			t.Error("accepted a graph without outputs")
		}
		for _, at := range s.External {
			if at.Offset < 0 || at.Offset+at.Length < 0 || !bytes.Contains(data, []byte(at.Location)) {
				t.Errorf("made up the external data %+v", at)
			}
		}
	})
}
