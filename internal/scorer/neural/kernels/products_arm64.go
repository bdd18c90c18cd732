package kernels

// #cgo !darwin CFLAGS: -march=armv8.2-a+dotprod
// #include "products_arm64.h"
import "C"

import "golang.org/x/sys/cpu"

type inputBlock = C.input_block

const wide = false

// Ways lists those that this CPU has. Even in fp32 the name is not x86's, since four lanes sum in another order than
// eight.
func Ways(inInt8 bool) []Way {
	switch {
	case !cpu.ARM64.HasASIMDDP:
		return nil
	case inInt8:
		return []Way{{"neon", newInt8Linear}}
	}
	return []Way{{"neon", NewLinear}}
}

func newInt8Linear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, block)
	outputs, blocks := C.long(l.outputs), C.long(l.inputs/block)
	panels := allocate[C.weight_block](l.outputs / Lanes * int(blocks))
	C.pack_int8(&panels[0], floats(weights), outputs, blocks)
	l.multiply = func(p product, scratch *Scratch) {
		tiles := atLeast(&scratch.quantized, int(p.rows/tileRows*blocks))
		C.quantize_rows(tiles, p.in, p.inStride, p.rows, blocks)
		C.multiply_int8(p.out, p.outStride, tiles, p.rows, &panels[0], floats(l.bias), outputs, blocks, p.activation)
	}
	return l
}
