package kernels

// #include "kernels_amd64.h"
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

	panels []float32 // for fp32

	blocks []C.weight_block // for int8
	scales []float32
}

// NewLinear takes one row of weights for each value of the bias, as PyTorch stores them.
func NewLinear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, Lanes)
	l.panels = allocate[float32](l.outputs * l.inputs)
	C.pack_floats(floats(l.panels), floats(weights), C.long(l.outputs), C.long(l.inputs))
	return l
}

// NewInt8Linear is NewLinear with weights and inputs rounded to bytes. Every 64 of a row have a scale of their own.
func NewInt8Linear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, block)
	l.blocks, l.scales = allocate[C.weight_block](l.outputs/Lanes*l.inputs/block), make([]float32, l.outputs)
	C.pack_int8(&l.blocks[0], floats(l.scales), floats(weights), C.long(l.outputs), C.long(l.inputs/block))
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
	l.apply(out, in, activation, scratch, l.blocks != nil && UsesVNNI())
}

func (l *Linear) apply(out, in Matrix, activation Activation, scratch *Scratch, vnni bool) {
	rows := RoundUp(in.Rows, tileRows)
	to, from := out.pointer(rows, l.outputs), in.pointer(rows, l.inputs)
	if l.blocks == nil {
		C.multiply_floats(to, C.long(out.stride), from, C.long(in.stride), C.long(rows),
			floats(l.panels), floats(l.bias), C.long(l.outputs), C.long(l.inputs), C.int(activation))
		return
	}
	blocks := l.inputs / block
	tiles := atLeast(&scratch.quantized, rows/tileRows*blocks)
	C.quantize_rows(tiles, from, C.long(in.stride), C.long(rows), C.long(blocks))
	C.multiply_int8(to, C.long(out.stride), tiles, C.long(rows),
		&l.blocks[0], floats(l.scales), floats(l.bias), C.long(l.outputs), C.long(blocks), C.int(activation), C.bool(vnni))
}
