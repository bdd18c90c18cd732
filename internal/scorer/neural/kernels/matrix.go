//go:build amd64 || arm64

package kernels

// #cgo CFLAGS: -O2
// #include "kernels.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// Lanes is the multiple to which the kernels round a width.
const Lanes = C.TILE_COLUMNS

const (
	tileRows = C.TILE_ROWS
	block    = C.BLOCK
)

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// Matrix is a view of rows of floats. The kernels work on whole tiles, so they may overwrite up to five rows after a
// view's last one, and rely on zeros in the columns after a whole matrix's last one.
type Matrix struct {
	Rows, Columns int
	stride        int
	values        []float32
}

// NewMatrix returns a matrix of zeros, with the spare rows and columns that the kernels need.
func NewMatrix(rows, columns int) Matrix {
	// One more cache line keeps the rows of a tile out of each other's cache sets.
	stride := RoundUp(columns, block) + Lanes
	return Matrix{rows, columns, stride, allocate[float32]((rows + Lanes) * stride)}
}

// Row returns the values of one row.
func (m Matrix) Row(row int) []float32 { return m.values[row*m.stride:][:m.Columns] }

// Clear zeroes a whole matrix's rows, with their spare columns.
func (m Matrix) Clear() { clear(m.values[:m.Rows*m.stride]) }

// CopyTo copies a whole matrix's rows, with their spare columns, to one of the same width.
func (m Matrix) CopyTo(other Matrix) { copy(other.values, m.values[:m.Rows*m.stride]) }

// RowsFrom returns a view of so many rows.
func (m Matrix) RowsFrom(first, rows int) Matrix {
	return Matrix{rows, m.Columns, m.stride, m.values[first*m.stride:]}
}

// ColumnsFrom returns a view of so many columns. Both numbers are multiples of Lanes.
func (m Matrix) ColumnsFrom(first, columns int) Matrix {
	return Matrix{m.Rows, columns, m.stride, m.values[first:]}
}

// EveryNthRow returns a view of so many rows, n apart.
func (m Matrix) EveryNthRow(n, rows int) Matrix {
	return Matrix{rows, m.Columns, n * m.stride, m.values}
}

// pointer hands the matrix to C, which checks no bounds, for work on so many rows and columns.
func (m Matrix) pointer(rows, columns int) *C.float {
	if columns > m.stride || (rows-1)*m.stride+columns > len(m.values) {
		panic(fmt.Sprintf("kernels: %d by %d values do not fit a matrix of %d, %d to a row",
			rows, columns, len(m.values), m.stride))
	}
	return floats(m.values)
}

func floats(values []float32) *C.float { return (*C.float)(unsafe.SliceData(values)) }

// padded copies values, and adds zeros up to a multiple of Lanes.
func padded(values []float32) []float32 {
	return append(make([]float32, 0, RoundUp(len(values), Lanes)), values...)[:RoundUp(len(values), Lanes)]
}

// Scratch is the working memory of one caller. Its zero value is ready for use.
type Scratch struct {
	attention, split []float32
	quantized        []inputBlock
}

func atLeast[T any](buffer *[]T, n int) *T {
	if len(*buffer) < n {
		*buffer = allocate[T](n + n/2)
	}
	return &(*buffer)[0]
}
