package kernels

import (
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sys/cpu"
)

var hasVNNI = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VNNI

// UsesVNNI reports whether int8 products use AVX-512. Machines with and without it may share a run, so it must first
// show that it gives the bits of AVX2.
var UsesVNNI = sync.OnceValue(func() bool { return hasVNNI && vnniAgrees() })

func vnniAgrees() bool {
	const rows, inputs, outputs = 2 * tileRows, 3 * block, 3 * Lanes
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(values []float32) []float32 {
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
		return values
	}
	l := NewInt8Linear(draw(make([]float32, outputs*inputs)), draw(make([]float32, outputs)))
	in, narrow, wide := NewMatrix(rows, inputs), NewMatrix(rows, outputs), NewMatrix(rows, outputs)
	draw(in.values)
	l.apply(narrow, in, Identity, &Scratch{}, false)
	l.apply(wide, in, Identity, &Scratch{}, true)
	return slices.Equal(narrow.values, wide.values)
}
