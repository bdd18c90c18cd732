package onnx

import "google.golang.org/protobuf/encoding/protowire"

// holders names, for each message that may hold a tensor, the message in each field that leads to one.
var holders = map[string]map[protowire.Number]string{
	"model":     {7: "graph", 25: "function"},
	"function":  {7: "node", 11: "attribute"},
	"graph":     {1: "node", 5: "tensor", 15: "sparse"},
	"node":      {5: "attribute"},
	"attribute": {5: "tensor", 10: "tensor", 6: "graph", 11: "graph", 22: "sparse", 23: "sparse"},
	"sparse":    {1: "tensor", 2: "tensor"},
	"tensor":    {13: "entry"},
}

// Relocate returns a model that Inspect has accepted, with the files of its external data renamed.
func Relocate(model []byte, locations map[string]string) ([]byte, error) {
	return relocate(model, "model", locations)
}

func relocate(encoded []byte, kind string, locations map[string]string) (message, error) {
	out := make(message, 0, len(encoded))
	entry := map[protowire.Number]string{}
	for len(encoded) > 0 {
		number, wire, size := protowire.ConsumeField(encoded)
		if size < 0 {
			return nil, errTruncated
		}
		_, _, tag := protowire.ConsumeTag(encoded)
		value, _ := protowire.ConsumeBytes(encoded[tag:])
		if inner := holders[kind][number]; inner != "" && wire == protowire.BytesType {
			renamed, err := relocate(value, inner, locations)
			if err != nil {
				return nil, err
			}
			out = out.bytes(number, renamed)
		} else {
			out = append(out, encoded[:size]...)
		}
		if kind == "entry" && wire == protowire.BytesType {
			entry[number] = string(value)
		}
		encoded = encoded[size:]
	}
	if entry[1] == "location" {
		return message{}.string(1, "location").string(2, locations[entry[2]]), nil
	}
	return out, nil
}
