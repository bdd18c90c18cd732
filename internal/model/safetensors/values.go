package safetensors

import (
	"cmp"
	"encoding/binary"
	"math"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/x448/float16"
	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// IsFloat reports whether AppendFloats and Map can read the tensor.
func (t Tensor) IsFloat() bool {
	return t.DType == "F32" || t.DType == "F16" || t.DType == "BF16" || t.DType == "F64"
}

// AppendFloats appends the tensors' values, end to end. The result has its full length even after an error.
func AppendFloats(values []float32, tensors ...Tensor) (_ []float32, err error) {
	for _, t := range tensors {
		start, count := len(values), int(t.Elements())
		values = slices.Grow(values, count)[:start+count]
		err = cmp.Or(err, t.read(values[start:]))
		if t.Update != nil {
			err = cmp.Or(err, t.Update.addTo(values[start:]))
		}
	}
	return values, err
}

func (u *LowRank) addTo(values []float32) error {
	factors, err := AppendFloats(nil, u.Up, u.Down)
	matrix := func(rows, columns int64, data []float32) blas32.General {
		return blas32.General{Rows: int(rows), Cols: int(columns), Stride: int(columns), Data: data}
	}
	rows, rank, columns := u.Up.Shape[0], u.Up.Shape[1], u.Down.Shape[1]
	blas32.Gemm(blas.NoTrans, blas.NoTrans, u.Scale, matrix(rows, rank, factors),
		matrix(rank, columns, factors[rows*rank:]), 1, matrix(rows, columns, values))
	return err
}

func (t Tensor) read(values []float32) error {
	f, err := os.Open(t.Path)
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
	f, err := os.Open(t.Path)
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
