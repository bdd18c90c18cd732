package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAVX512GivesTheBitsOfAVX2(t *testing.T) {
	if !wide {
		t.Skip("this CPU lacks AVX-512")
	}
	defer func() { wide = true }()
	rapid.Check(t, func(t *rapid.T) {
		random, rows, size := seeded(t), rapid.IntRange(1, 90).Draw(t, "rows"), Lanes*rapid.IntRange(1, 6).Draw(t, "size")
		l, in := NewLinear(gaussian(random, 3*size*20), gaussian(random, 3*size)), matrixOf(gaussian(random, rows*20), 20)
		var results [][]float32
		for _, wide = range []bool{false, true} {
			all, out := NewMatrix(rows, 3*size), NewMatrix(rows, size)
			l.Apply(all, in, GELU, nil)
			Attention{Heads: 1, Scale: 0.01}.Apply(out,
				all.ColumnsFrom(0, size), all.ColumnsFrom(size, size), all.ColumnsFrom(2*size, size), &Scratch{})
			results = append(results, slices.Concat(all.values, out.values))
		}
		if !slices.Equal(results[0], results[1]) {
			t.Fatal("the two disagree")
		}
	})
}

// Rows of any size, with an outlier or all of one sign, are where adding inputs to weights could lose digits.
func TestPairedProductsKeepTheirDigits(t *testing.T) {
	if !wide {
		t.Skip("this CPU lacks AVX-512")
	}
	rapid.Check(t, func(t *rapid.T) {
		const inputs = 3072
		x, w := gaussian(seeded(t), inputs), gaussian(rand.New(rand.NewPCG(5, 6)), inputs)
		size, positive := float32(math.Pow(10, rapid.Float64Range(-9, 9).Draw(t, "size"))), rapid.Bool().Draw(t, "positive")
		for i := range x {
			if x[i] *= size; positive {
				x[i] = max(x[i], -x[i])
			}
		}
		x[rapid.IntRange(0, inputs-1).Draw(t, "at")] *= rapid.Float32Range(1, 1e4).Draw(t, "outlier")
		out := NewMatrix(1, 1)
		newPairedLinear(w, []float32{0}).Apply(out, matrixOf(x, inputs), Identity, &Scratch{})
		got, want := float64(out.Row(0)[0]), dot(x, w)
		if !(math.Abs(got-want) < 2e-5*math.Sqrt(dot(x, x)*dot(w, w)/inputs)) {
			t.Fatalf("the product is %v, want %v", got, want)
		}
	})
}
