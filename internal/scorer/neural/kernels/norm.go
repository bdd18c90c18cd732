//go:build amd64 || arm64

package kernels

// #include "kernels.h"
import "C"

// Norm is a layer normalization.
type Norm struct {
	width        int
	scale, shift []float32
	epsilon      float32
	centre       bool
	zeros        []float32
}

// NewNorm takes a scale and a shift of one length.
func NewNorm(scale, shift []float32, epsilon float32) Norm {
	return Norm{len(scale), padded(scale), padded(shift[:len(scale)]), epsilon, true, padded(make([]float32, len(scale)))}
}

// Uncentred returns the norm that divides by the root mean square, and takes no mean away.
func (n Norm) Uncentred() Norm {
	n.centre = false
	return n
}

// Apply normalizes each row in place.
func (n Norm) Apply(x Matrix) { n.apply(x, floats(n.zeros), 0, false, nil) }

// AddAndApply adds skip to x first.
func (n Norm) AddAndApply(x, skip Matrix) { n.apply(x, n.rowsOf(skip, x), skip.stride, false, nil) }

// AddAndKeep is AddAndApply that leaves the sum, before it is normalized, in sum.
func (n Norm) AddAndKeep(x, sum Matrix) { n.apply(x, n.rowsOf(sum, x), sum.stride, true, nil) }

// AddAndMeasure is AddAndApply that also sets inverses to one over each row's deviation.
func (n Norm) AddAndMeasure(x, skip Matrix, inverses []float32) {
	n.apply(x, n.rowsOf(skip, x), skip.stride, false, floats(inverses[:x.Rows]))
}

func (n Norm) rowsOf(m, x Matrix) *C.float { return m.pointer(x.Rows, len(n.scale)) }

func (n Norm) apply(x Matrix, skip *C.float, skipStride int, keepSum bool, inverses *C.float) {
	C.add_and_normalize(n.rowsOf(x, x), C.long(x.stride), skip, C.long(skipStride), C.long(x.Rows), C.long(n.width),
		floats(n.scale), floats(n.shift), C.float(n.epsilon), C.bool(n.centre), C.bool(keepSum), inverses)
}

// Multiply multiplies each value of x by that of another matrix.
func Multiply(x, by Matrix) {
	width := RoundUp(x.Columns, Lanes)
	C.multiply_rows(x.pointer(x.Rows, width), C.long(x.stride), by.pointer(x.Rows, width), C.long(by.stride),
		C.long(x.Rows), C.long(width))
}

// AddAndScale sets out to (a+b)*factor + shift. Its length is a multiple of Lanes.
func AddAndScale(out, a, b []float32, factor float32, shift []float32) {
	width := RoundUp(len(out), Lanes)
	C.add_and_scale(floats(out[:width]), floats(a[:width]), floats(b[:width]), C.float(factor), floats(shift[:width]),
		C.long(width))
}
