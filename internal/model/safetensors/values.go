package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"unsafe"

	"github.com/x448/float16"
	"golang.org/x/sys/cpu"
)

// IsFloat reports whether Floats can read the tensor.
func (t Tensor) IsFloat() bool {
	return t.DType == "F32" || t.DType == "F16" || t.DType == "BF16" || t.DType == "F64"
}

// Floats reads the tensor's values.
func (t Tensor) Floats() ([]float32, error) {
	values := make([]float32, t.Elements())
	if err := t.ReadFloats(values); err != nil {
		return nil, err
	}
	return values, nil
}

// ReadFloats reads the tensor into values, which has its number of elements.
func (t Tensor) ReadFloats(values []float32) error {
	f, err := t.open()
	if err != nil {
		return err
	}
	defer f.Close()
	if t.isNative() {
		_, err = f.ReadAt(asBytes(values), t.Offset)
		return err
	}
	raw := make([]byte, t.Size)
	if _, err := f.ReadAt(raw, t.Offset); err != nil {
		return err
	}
	t.decode(values, raw)
	return nil
}

func (t Tensor) open() (*os.File, error) {
	if !t.IsFloat() {
		return nil, fmt.Errorf("holds %s values, not floating-point ones", t.DType)
	}
	return os.Open(t.Path)
}

// isNative reports whether the file holds the very bytes of a []float32.
func (t Tensor) isNative() bool { return t.DType == "F32" && !cpu.IsBigEndian }

func asBytes(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func (t Tensor) decode(values []float32, raw []byte) {
	switch {
	case t.isNative():
		copy(asBytes(values), raw)
	case t.DType == "F32":
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case t.DType == "F16":
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(raw[2*i:])).Float32()
		}
	case t.DType == "BF16":
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
	case t.DType == "F64":
		for i := range values {
			values[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	}
}

// Table is a matrix that stays in its file, so that only the rows that are read take memory.
type Table struct {
	tensor Tensor
	data   []byte
}

// Map returns a tensor of two dimensions as a Table.
func (t Tensor) Map() (*Table, error) {
	f, err := t.open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	table := &Table{tensor: t}
	return table, table.mapFrom(f)
}

// ReadRow fills values, which has the table's width. It reports false if there is no such row.
func (t *Table) ReadRow(values []float32, row int) bool {
	rows := int(t.tensor.Shape[0])
	if row < 0 || row >= rows {
		return false
	}
	size := len(t.data) / rows
	t.tensor.decode(values, t.data[row*size:][:size])
	runtime.KeepAlive(t) // whose end unmaps the data
	return true
}
