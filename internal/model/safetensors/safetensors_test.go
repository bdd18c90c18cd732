package safetensors

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

func file(header string, data ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

// everyType holds 1.5 and -2 in each floating-point type.
var everyType = file(`{"__metadata__":{"format":"pt"},
	"f16":{"dtype":"F16","shape":[2],"data_offsets":[0,4]},
	"bf16":{"dtype":"BF16","shape":[1,2],"data_offsets":[4,8]},
	"f32":{"dtype":"F32","shape":[2,1],"data_offsets":[8,16]},
	"f64":{"dtype":"F64","shape":[2],"data_offsets":[16,32]}}`,
	0, 0x3e, 0, 0xc0,
	0xc0, 0x3f, 0, 0xc0,
	0, 0, 0xc0, 0x3f, 0, 0, 0, 0xc0,
	0, 0, 0, 0, 0, 0, 0xf8, 0x3f, 0, 0, 0, 0, 0, 0, 0, 0xc0)

func TestReadsEveryFloatType(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	testenv.Check(t, os.WriteFile(path, everyType, 0o644))
	tensors, err := ReadHeader(path)
	if err != nil || len(tensors) != 4 {
		t.Fatalf("got %v, %v", tensors, err)
	}
	for name, tensor := range tensors {
		if values, err := AppendFloats(nil, tensor); err != nil || !slices.Equal(values, []float32{1.5, -2}) {
			t.Errorf("%s = %v, %v", name, values, err)
		}
	}
}

func TestRefusesBadFiles(t *testing.T) {
	for want, data := range map[string][]byte{
		"only 0 bytes":           nil,
		"not a safetensors file": []byte("PK\x03\x04 a zip archive"),
		"header alone needs":     everyType[:40],
		"that its header":        everyType[:len(everyType)-1],
		"header is damaged":      file(`{"a":`),
		`damaged at tensor "a"`:  file(`{"a":[]}`),
		`unsupported type "F4"`:  file(`{"a":{"dtype":"F4","shape":[],"data_offsets":[0,0]}}`),
		"impossible shape":       file(`{"a":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`),
		"needs 8 bytes":          file(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,4]}}`, 0, 0, 0, 0),
		"offsets are [-4 0]":     file(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[-4,0]}}`),
	} {
		if _, err := parseHeader(bytes.NewReader(data), int64(len(data)), ""); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(everyType)
	f.Add(file(`{"a":{"dtype":"I64","shape":[0,9],"data_offsets":[0,0]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		tensors, _ := parseHeader(bytes.NewReader(data), int64(len(data)), "")
		for name, tensor := range tensors {
			elements := int64(1)
			for _, dim := range tensor.Shape {
				elements *= dim
			}
			if tensor.Offset < 8 || tensor.Size < 0 || tensor.Size > int64(len(data))-tensor.Offset ||
				elements != tensor.Elements() {
				t.Errorf("accepted %q as %+v in a file of %d bytes", name, tensor, len(data))
			}
		}
	})
}
