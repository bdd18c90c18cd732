package kernels

// #include "kernels_amd64.h"
import "C"

// Norm is a layer normalization.
type Norm struct {
	width        int
	scale, shift []float32
	epsilon      float32
}

// NewNorm takes a scale and a shift of one length.
func NewNorm(scale, shift []float32, epsilon float32) Norm {
	return Norm{len(scale), padded(scale), padded(shift[:len(scale)]), epsilon}
}

// AddAndApply adds skip to x, and normalizes each row in place.
func (n Norm) AddAndApply(x, skip Matrix) { n.apply(x, skip, nil) }

// AddAndMeasure is AddAndApply that also sets inverses to one over each row's deviation.
func (n Norm) AddAndMeasure(x, skip Matrix, inverses []float32) {
	n.apply(x, skip, floats(inverses[:x.Rows]))
}

func (n Norm) apply(x, skip Matrix, inverses *C.float) {
	C.add_and_normalize(x.pointer(x.Rows, len(n.scale)), C.long(x.stride), skip.pointer(x.Rows, len(n.scale)),
		C.long(skip.stride),
		C.long(x.Rows), C.long(n.width), floats(n.scale), floats(n.shift), C.float(n.epsilon), inverses)
}

// AddAndScale sets out to (a+b)*factor + shift. Its length is a multiple of Lanes.
func AddAndScale(out, a, b []float32, factor float32, shift []float32) {
	width := RoundUp(len(out), Lanes)
	C.add_and_scale(floats(out[:width]), floats(a[:width]), floats(b[:width]), C.float(factor), floats(shift[:width]),
		C.long(width))
}
