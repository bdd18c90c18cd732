// Package safetensors reads the headers of safetensors files, and the values of their tensors.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
)

// maxHeaderBytes is a hundred times the header of the largest encoders.
const maxHeaderBytes = 16 << 20

var elementBytes = map[string]int64{
	"BOOL": 1, "U8": 1, "I8": 1, "F8_E4M3": 1, "F8_E5M2": 1, "F8_E8M0": 1,
	"U16": 2, "I16": 2, "F16": 2, "BF16": 2,
	"U32": 4, "I32": 4, "F32": 4,
	"U64": 8, "I64": 8, "F64": 8,
}

// Tensor says where a tensor's data lies.
type Tensor struct {
	Path         string
	DType        string
	Shape        []int64
	Offset, Size int64 // in bytes, from the start of the file
	// Update, if set, is added to a matrix by AppendFloats.
	Update *LowRank
}

// LowRank is the matrix Scale × Up × Down.
type LowRank struct {
	Up, Down Tensor
	Scale    float32
}

// Elements returns the number of values in the tensor.
func (t Tensor) Elements() int64 { return t.Size / max(elementBytes[t.DType], 1) }

// Exists is false for the zero Tensor, which stands for one that a model does without.
func (t Tensor) Exists() bool { return t.Path != "" }

// Rows returns a part of the tensor along its first dimension.
func (t Tensor) Rows(first, count int) Tensor {
	if !t.Exists() {
		return t
	}
	rowSize := t.Size / t.Shape[0]
	t.Offset, t.Size = t.Offset+int64(first)*rowSize, int64(count)*rowSize
	t.Shape = append([]int64{int64(count)}, t.Shape[1:]...)
	if u := t.Update; u != nil {
		t.Update = &LowRank{u.Up.Rows(first, count), u.Down, u.Scale}
	}
	return t
}

// ReadHeader lists the tensors of a file, and checks that the file holds all of their data.
func ReadHeader(path string) (map[string]Tensor, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return parseHeader(f, info.Size(), path)
}

type headerEntry struct {
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

func parseHeader(r io.ReaderAt, fileSize int64, path string) (map[string]Tensor, error) {
	var start [9]byte
	if _, err := r.ReadAt(start[:], 0); err != nil {
		return nil, fmt.Errorf("the file is truncated: it has only %d bytes", fileSize)
	}
	headerSize := binary.LittleEndian.Uint64(start[:8])
	if start[8] != '{' || headerSize < 2 || headerSize > maxHeaderBytes {
		return nil, errors.New("it is not a safetensors file")
	}
	dataStart := 8 + int64(headerSize)
	if dataStart > fileSize {
		return nil, fmt.Errorf("the file is truncated: it has %d bytes, and its header alone needs %d", fileSize, dataStart)
	}
	header := make([]byte, headerSize)
	if _, err := r.ReadAt(header, 8); err != nil {
		return nil, err
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	delete(entries, "__metadata__")

	tensors := make(map[string]Tensor, len(entries))
	var dataSize int64
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var e headerEntry
		if err := json.Unmarshal(entries[name], &e); err != nil {
			return nil, fmt.Errorf("its header is damaged at tensor %q: %w", name, err)
		}
		if err := e.check(); err != nil {
			return nil, fmt.Errorf("tensor %q %w", name, err)
		}
		dataSize = max(dataSize, e.Offsets[1])
		tensors[name] = Tensor{path, e.DType, e.Shape, dataStart + e.Offsets[0], e.Offsets[1] - e.Offsets[0], nil}
	}
	if dataSize > fileSize-dataStart {
		return nil, fmt.Errorf("the file is truncated: it has %d bytes of the %d that its header describes",
			fileSize, uint64(dataStart)+uint64(dataSize))
	}
	return tensors, nil
}

func (e headerEntry) check() error {
	size, ok := elementBytes[e.DType]
	if !ok {
		return fmt.Errorf("has the unsupported type %q", e.DType)
	}
	for _, dim := range e.Shape {
		if dim < 0 || dim > 0 && size > math.MaxInt64/dim {
			return fmt.Errorf("has the impossible shape %v", e.Shape)
		}
		size *= dim
	}
	if len(e.Offsets) != 2 || e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] || e.Offsets[1]-e.Offsets[0] != size {
		return fmt.Errorf("of shape %v needs %d bytes, but its offsets are %v", e.Shape, size, e.Offsets)
	}
	return nil
}
