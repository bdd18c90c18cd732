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
func (n Norm) AddAndApply(x, skip Matrix) {
	C.add_and_normalize(x.pointer(x.Rows, len(n.scale)), C.long(x.stride), skip.pointer(x.Rows, len(n.scale)), C.long(skip.stride),
		C.long(x.Rows), C.long(n.width), floats(n.scale), floats(n.shift), C.float(n.epsilon))
}
