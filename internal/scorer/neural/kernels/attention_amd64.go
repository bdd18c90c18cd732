package kernels

// #include "kernels_amd64.h"
import "C"

// Attention says how queries weigh the tokens of one sequence.
type Attention struct {
	Heads int     // side by side in each row, each a multiple of Lanes wide
	Scale float32 // of a query's product with a key

	// Bias, if not nil, is added to the scaled products. That of a head, a query and a key is at
	// BiasStart + head*BiasByHead + query*BiasByQuery + key.
	Bias                               []float32
	BiasStart, BiasByHead, BiasByQuery int
}

// Apply sets each row of out to the values, mixed as that row of the queries weighs their keys.
// Keys and values are views of one matrix.
func (a Attention) Apply(out, queries, keys, values Matrix, scratch *Scratch) {
	width, rows, tokens := queries.Columns, RoundUp(queries.Rows, tileRows), RoundUp(keys.Rows, Lanes)
	size := width / a.Heads
	if size%Lanes != 0 || keys.stride != values.stride || keys.Rows == 0 {
		panic("kernels: attention was given matrices of the wrong shape")
	}
	var bias *C.float
	if a.Bias != nil {
		last := (queries.Rows - 1) * a.BiasByQuery
		_ = a.Bias[a.BiasStart+min(last, 0) : a.BiasStart+max(last, 0)+(a.Heads-1)*a.BiasByHead+keys.Rows : len(a.Bias)]
		bias = floats(a.Bias[a.BiasStart:])
	}
	C.attend(out.pointer(rows, width), queries.pointer(rows, width), keys.pointer(tokens, width),
		values.pointer(keys.Rows, width), bias,
		(*C.float)(atLeast(&scratch.attention, (2*size+tileRows)*tokens)),
		C.attention_shape{
			heads: C.long(a.Heads), size: C.long(size), queries: C.long(queries.Rows), keys: C.long(keys.Rows),
			query_stride: C.long(queries.stride), key_stride: C.long(keys.stride), out_stride: C.long(out.stride),
			bias_by_head: C.long(a.BiasByHead), bias_by_query: C.long(a.BiasByQuery), scale: C.float(a.Scale),
		})
}
