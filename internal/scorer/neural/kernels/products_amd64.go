package kernels

// #cgo CFLAGS: -march=haswell
// #include "products_amd64.h"
import "C"

import "golang.org/x/sys/cpu"

type inputBlock = C.input_block

// wide says whether there is AVX-512. Plain products and attention give the same bits with it as without.
var wide = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL

// Ways lists those that this CPU has.
func Ways(inInt8 bool) []Way {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI2:
		return nil
	case inInt8 && wide && cpu.X86.HasAVX512VNNI:
		return []Way{{"plain", newInt8Linear}, {"vnni", newVNNILinear}}
	case inInt8:
		return []Way{{"plain", newInt8Linear}}
	case wide:
		return []Way{{"plain", NewLinear}, {"paired", newPairedLinear}}
	}
	return []Way{{"plain", NewLinear}}
}

func newInt8Linear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, block)
	outputs, blocks := C.long(l.outputs), C.long(l.inputs/block)
	panels, scales := allocate[C.weight_block](l.outputs/Lanes*int(blocks)), make([]float32, l.outputs)
	C.pack_int8(&panels[0], floats(scales), floats(weights), outputs, blocks)
	l.multiply = func(p product, scratch *Scratch) {
		tiles := atLeast(&scratch.quantized, int(p.rows/tileRows*blocks))
		C.quantize_rows(tiles, p.in, p.inStride, p.rows, blocks)
		C.multiply_int8(p.out, p.outStride, tiles, p.rows, &panels[0], floats(scales), floats(l.bias), outputs, blocks,
			p.activation)
	}
	return l
}

// newPairedLinear is NewLinear with a third fewer multiplications, and other rounding.
func newPairedLinear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, Lanes)
	panels := allocate[float32](RoundUp(l.outputs, C.PAIRED_COLUMNS) * RoundUp(l.inputs, 3))
	scales, sums := make([]float32, l.outputs), make([]float32, l.outputs)
	outputs, inputs := C.long(l.outputs), C.long(l.inputs)
	C.pack_paired(floats(panels), floats(scales), floats(sums), floats(weights), outputs, inputs,
		floats(make([]float32, Lanes*RoundUp(l.inputs, 3*Lanes))))
	tileFloats := int(C.paired_tile_floats(inputs))
	l.multiply = func(p product, scratch *Scratch) {
		tiles := (*C.float)(atLeast(&scratch.split, int(p.rows)/tileRows*tileFloats))
		C.split_rows(tiles, p.in, p.inStride, p.rows, inputs)
		C.multiply_paired(p.out, p.outStride, tiles, p.rows, floats(panels), floats(scales), floats(sums), floats(l.bias),
			outputs, inputs, p.activation)
	}
	return l
}

// newVNNILinear is newInt8Linear with finer rounding, since weights and inputs use all of a byte.
func newVNNILinear(weights, bias []float32) *Linear {
	l, weights := newLinear(weights, bias, block)
	outputs, blocks := C.long(l.outputs), C.long(l.inputs/block)
	panels := allocate[C.vnni_block](l.outputs / Lanes * int(blocks))
	C.pack_vnni(&panels[0], floats(weights), outputs, blocks)
	l.multiply = func(p product, scratch *Scratch) {
		tiles := atLeast(&scratch.quantized, int(p.rows/tileRows*blocks))
		C.quantize_vnni(tiles, p.in, p.inStride, p.rows, blocks)
		C.multiply_vnni(p.out, p.outStride, tiles, p.rows, &panels[0], floats(l.bias), outputs, blocks, p.activation)
	}
	return l
}
