//go:build amd64 || arm64

package kernels

// #include "kernels.h"
import "C"

import "cmp"

// Attention says how queries weigh the tokens of one sequence.
type Attention struct {
	Heads int     // side by side in each row, each a multiple of Lanes wide
	Scale float32 // of a query's product with a key

	// Bias, if not nil, is added to the scaled products. That of a head, a query and a key is at
	// BiasStart + head*BiasByHead + query*BiasByQuery + key.
	Bias                               []float32
	BiasStart, BiasByHead, BiasByQuery int
	// Reach, if set, says that the bias hides all keys but those from Reach[0] rows before a query's own to Reach[1] after
	// it, so that most of the others can be skipped.
	Reach *[2]int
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
	reach := cmp.Or(a.Reach, &[2]int{queries.Rows, keys.Rows})
	C.attend(out.pointer(rows, width), queries.pointer(rows, width), keys.pointer(tokens, width),
		values.pointer(keys.Rows, width), bias,
		(*C.float)(atLeast(&scratch.attention, (2*size+tileRows)*tokens)),
		C.attention_shape{
			heads: C.long(a.Heads), size: C.long(size), queries: C.long(queries.Rows), keys: C.long(keys.Rows),
			query_stride: C.long(queries.stride), key_stride: C.long(keys.stride), out_stride: C.long(out.stride),
			bias_by_head: C.long(a.BiasByHead), bias_by_query: C.long(a.BiasByQuery), scale: C.float(a.Scale),
			before: C.long(reach[0]), after: C.long(reach[1]), wide: C.bool(wide),
		})
}

// Rotate turns each row of one head by its position. The turns have, for each position, the cosines of the angles and
// then their sines. An angle turns a value of the head's first half with its partner in the second.
func Rotate(x Matrix, size int, turns []float32) {
	C.rotate_rows(x.pointer(x.Rows, size), C.long(x.stride), C.long(x.Rows), C.long(size/2), floats(turns[:x.Rows*size]))
}

// AddDistanceTerm adds to a bias, which has a row for each query, the scaled product of one head's queries or keys
// with a row of the table. Rows says which for each distance from query to key, with 0 just before the middle.
func AddDistanceTerm(bias []float32, tokens Matrix, ofKeys bool, table Matrix, rows []int64, scale float32) {
	count, zero := tokens.Rows, len(rows)/2-1
	_ = rows[zero+1-count]
	C.add_distance_term(floats(bias[:count*count]), tokens.pointer(count, tokens.Columns), C.long(tokens.stride),
		C.long(count), C.long(tokens.Columns), C.bool(ofKeys), table.pointer(table.Rows, tokens.Columns),
		C.long(table.stride), (*C.int64_t)(&rows[zero]), C.float(scale))
}
