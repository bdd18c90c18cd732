//go:build amd64 || arm64

package kernels

// #include "kernels.h"
import "C"

// Activation is a function that a linear layer applies to its outputs. Each takes 0 to 0.
type Activation int

// The activations.
const (
	Identity Activation = C.IDENTITY
	GELU     Activation = C.GELU
	GELUTanh Activation = C.GELU_TANH
	ReLU     Activation = C.RELU
	Tanh     Activation = C.TANH
	SiLU     Activation = C.SILU
)

// Linear is a layer's weights and bias, laid out for multiplying. It is safe for concurrent use.
type Linear struct {
	outputs, inputs int // rounded up
	bias            []float32

	multiply func(product, *Scratch)
}

// Way is a way to multiply. Each rounds differently, so a run keeps to one.
type Way struct {
	Name string
	// Pack is like NewLinear. In int8, weights and inputs are rounded to bytes, and every 64 of a row have their own
	// scale.
	Pack func(weights, bias []float32) *Linear
}

// product is one use of a Linear, as C takes it.
type product struct {
	out, in                   *C.float
	outStride, inStride, rows C.long
	activation                C.int
}

// NewLinear takes one row of weights for each value of the bias, as PyTorch stores them.
func NewLinear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, Lanes)
	panels, outputs, inputs := allocate[float32](l.outputs*l.inputs), C.long(l.outputs), C.long(l.inputs)
	C.pack_floats(floats(panels), floats(weights), outputs, inputs)
	l.multiply = func(p product, _ *Scratch) {
		C.multiply_floats(p.out, p.outStride, p.in, p.inStride, p.rows, floats(panels), floats(l.bias), outputs, inputs,
			p.activation, C.bool(wide))
	}
	return l
}

// newLinear also returns the weights, with zeros for the added inputs and outputs.
func newLinear(weights, bias []float32, inputStep int) (*Linear, []float32) {
	inputs := len(weights) / len(bias)
	l := &Linear{outputs: RoundUp(len(bias), Lanes), inputs: RoundUp(inputs, inputStep), bias: padded(bias)}
	if l.outputs == len(bias) && l.inputs == inputs {
		return l, weights
	}
	wider := make([]float32, l.outputs*l.inputs)
	for row := range bias {
		copy(wider[row*l.inputs:], weights[row*inputs:][:inputs])
	}
	return l, wider
}

// Apply sets each row of out to the layer's activated outputs for that row of in.
func (l *Linear) Apply(out, in Matrix, activation Activation, scratch *Scratch) {
	rows := RoundUp(in.Rows, tileRows)
	l.multiply(product{
		out.pointer(rows, l.outputs), in.pointer(rows, l.inputs), C.long(out.stride), C.long(in.stride), C.long(rows),
		C.int(activation),
	}, scratch)
}
