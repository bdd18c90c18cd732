//go:build amd64 || arm64

package kernels

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds the property tests. -rapid.seed=0 tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "20"); err != nil {
		log.Fatal(err)
	}
	if Ways(false) == nil {
		fmt.Println("skipped: there are no kernels for this CPU")
		return
	}
	m.Run()
}

func gaussian(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func matrixOf(values []float32, columns int) Matrix {
	m := NewMatrix(len(values)/columns, columns)
	for row := range m.Rows {
		copy(m.Row(row), values[row*columns:])
	}
	return m
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

// Each tolerance is a share of |x|·|w|/√inputs, the usual size of an output.
type precision struct {
	name      string
	pack      func(weights, bias []float32) *Linear
	tolerance float64
}

var precisions = func() (all []precision) {
	for _, way := range Ways(false) {
		all = append(all, precision{"fp32/" + way.Name, way.Pack, 2e-5})
	}
	for _, way := range Ways(true) {
		tolerance := map[string]float64{"plain": 0.09, "vnni": 0.06, "neon": 0.06}[way.Name]
		all = append(all, precision{"int8/" + way.Name, way.Pack, tolerance})
	}
	return all
}()

func TestProductsAgreeWithFloat64AndIgnoreTheBatch(t *testing.T) {
	for _, p := range precisions {
		t.Run(p.name, rapid.MakeCheck(func(t *rapid.T) {
			random, rows := seeded(t), rapid.IntRange(1, 20).Draw(t, "rows")
			inputs := rapid.OneOf(rapid.IntRange(1, 200), rapid.IntRange(760, 1700)).Draw(t, "inputs")
			outputs := rapid.IntRange(1, 250).Draw(t, "outputs")
			weights, bias, in := gaussian(random, outputs*inputs), gaussian(random, outputs),
				matrixOf(gaussian(random, rows*inputs), inputs)
			l, out, alone := p.pack(weights, bias), NewMatrix(rows, outputs), NewMatrix(1, outputs)
			l.Apply(out, in, Identity, &Scratch{})
			for row := range rows {
				x := in.Row(row)
				for i, got := range out.Row(row) {
					w := weights[i*inputs:][:inputs]
					want, usual := dot(x, w)+float64(bias[i]), math.Sqrt(dot(x, x)*dot(w, w)/float64(inputs))
					if !(math.Abs(float64(got)-want) <= p.tolerance*usual+1e-6) {
						t.Fatalf("row %d, output %d is %v, want %v", row, i, got, want)
					}
				}
				if l.Apply(alone, matrixOf(x, inputs), Identity, &Scratch{}); !slices.Equal(alone.Row(0), out.Row(row)) {
					t.Fatalf("row %d has other bits alone", row)
				}
			}
		}))
	}
}

// A vector times itself or its opposite is the worst case for the 16-bit sums, and an overflow is off by 100% or more.
func TestInt8SumsNeverOverflow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := make([]float32, block)
		size := float32(math.Pow(10, rapid.Float64Range(-6, 6).Draw(t, "size")))
		used, same := rapid.IntRange(1, block).Draw(t, "used"), rapid.Bool().Draw(t, "same")
		for i, v := range gaussian(seeded(t), used) {
			if x[i] = size * v; same {
				x[i] = size
			}
		}
		opposite := make([]float32, block)
		for i, v := range x {
			opposite[i] = -v
		}
		out := NewMatrix(2, 2)
		both := slices.Concat(x, opposite)
		newInt8Linear(both, make([]float32, 2)).Apply(out, matrixOf(both, block), Identity, &Scratch{})
		for i, sign := range []float64{1, -1, -1, 1} {
			if got, want := float64(out.Row(i / 2)[i%2]), sign*dot(x, x); !(math.Abs(got/want-1) < 0.04) {
				t.Fatalf("product %d is %v, want %v", i, got, want)
			}
		}
	})
}

func TestAnOutlierCoarsensOnlyItsOwnBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x, weights := gaussian(random, 2*block), gaussian(random, 2*block)
	clear(weights[:block])
	l, before, after := newInt8Linear(weights, []float32{0}), NewMatrix(1, 1), NewMatrix(1, 1)
	l.Apply(before, matrixOf(x, len(x)), Identity, &Scratch{})
	x[3] = 5000
	l.Apply(after, matrixOf(x, len(x)), Identity, &Scratch{})
	if got, want := after.Row(0)[0], before.Row(0)[0]; got != want || want == 0 {
		t.Errorf("the outlier moved the other block's sum from %v to %v", want, got)
	}
}

func TestDamageIsNeverHidden(t *testing.T) {
	for _, p := range precisions {
		for activation := Identity; activation <= SiLU; activation++ {
			for at := range 4 {
				sound, damaged, out := make([]float32, 3*block), make([]float32, 3*block), NewMatrix(1, 1)
				damaged[block+at] = float32(math.NaN())
				for where, pair := range map[string][2][]float32{"weight": {damaged, sound}, "input": {sound, damaged}} {
					p.pack(pair[0], []float32{0}).Apply(out, matrixOf(pair[1], len(sound)), activation, &Scratch{})
					if got := out.Row(0)[0]; !math.IsNaN(float64(got)) {
						t.Errorf("%s, activation %d: a NaN in %s %d gave %v", p.name, activation, where, at, got)
					}
				}
			}
		}
	}
}

func TestActivationsAgreeWithTheirFormulas(t *testing.T) {
	values := []float32{0, -1e30, -1e4, -100, 100, 1e4, 1e30}
	for x := float32(-12); x < 12; x += 0.003 {
		values = append(values, x)
	}
	for activation, formula := range map[Activation]func(x float64) float64{
		GELU:     func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) },
		GELUTanh: func(x float64) float64 { return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) },
		ReLU:     func(x float64) float64 { return max(x, 0) },
		Tanh:     math.Tanh,
		SiLU:     func(x float64) float64 { return x / (1 + math.Exp(-x)) },
	} {
		out := NewMatrix(len(values), 1)
		NewLinear([]float32{1}, []float32{0}).Apply(out, matrixOf(values, 1), activation, &Scratch{})
		for i, x := range values {
			got, want := float64(out.Row(i)[0]), formula(float64(x))
			if !(math.Abs(got-want) <= 3e-7*max(1, math.Abs(float64(x)))) || x == 0 && got != 0 {
				t.Errorf("activation %d of %v is %v, want %v", activation, x, got, want)
			}
		}
	}
}

func TestNormAgreesWithFloat64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, width := seeded(t), rapid.IntRange(3, 100).Draw(t, "width")
		x, skip, scale, shift := gaussian(random, width), gaussian(random, width), gaussian(random, width),
			gaussian(random, width)
		var mean, variance float64
		for i := range x {
			x[i] += 5
			mean += float64(x[i]+skip[i]) / float64(width)
		}
		for i := range x {
			variance += math.Pow(float64(x[i]+skip[i])-mean, 2) / float64(width)
		}
		m := matrixOf(x, width)
		NewNorm(scale, shift, 0.1).AddAndApply(m, matrixOf(skip, width))
		for i, got := range m.values[:m.stride] {
			var want float64
			if i < width {
				want = (float64(x[i]+skip[i])-mean)/math.Sqrt(variance+0.1)*float64(scale[i]) + float64(shift[i])
			}
			if !(math.Abs(float64(got)-want) < 2e-5) {
				t.Fatalf("value %d is %v, want %v", i, got, want)
			}
		}
	})
}

func TestAttentionAgreesWithFloat64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, tokens := seeded(t), rapid.IntRange(1, 40).Draw(t, "tokens")
		heads, size := rapid.IntRange(1, 3).Draw(t, "heads"), Lanes*rapid.IntRange(1, 4).Draw(t, "size")
		a, width := Attention{Heads: heads, Scale: rapid.Float32Range(0.05, 8).Draw(t, "scale")}, heads*size
		if rapid.Bool().Draw(t, "biased") {
			a.Bias, a.BiasStart, a.BiasByHead, a.BiasByQuery = gaussian(random, heads*2*tokens), tokens, 2*tokens, -1
		}
		if reach := rapid.IntRange(-9, 20).Draw(t, "reach"); a.Bias != nil && reach >= 0 {
			a.Reach = &[2]int{reach, reach / 2}
			for i := range a.Bias {
				if apart := i%(2*tokens) - tokens; apart < -reach || apart > reach/2 {
					a.Bias[i] = -1e9
				}
			}
		}
		all, out := matrixOf(gaussian(random, tokens*3*width), 3*width), NewMatrix(tokens, width)
		for i := tokens * all.stride; i < len(all.values); i++ {
			all.values[i] = float32(math.NaN()) // another sequence must not show
		}
		queries, keys, values := all.ColumnsFrom(0, width), all.ColumnsFrom(width, width), all.ColumnsFrom(2*width, width)
		a.Apply(out, queries, keys, values, &Scratch{})

		for head := range heads {
			for query := range tokens {
				want, total := make([]float64, size), 0.0
				for key := range tokens {
					score := float64(a.Scale) * dot(queries.Row(query)[head*size:][:size], keys.Row(key)[head*size:])
					if a.Bias != nil {
						score += float64(a.Bias[tokens+head*2*tokens+key-query])
					}
					total += math.Exp(score)
					for i := range want {
						want[i] += math.Exp(score) * float64(values.Row(key)[head*size+i])
					}
				}
				for i, got := range out.Row(query)[head*size:][:size] {
					if !(math.Abs(float64(got)-want[i]/total) < 1e-5+3e-5*float64(a.Scale)) {
						t.Fatalf("head %d, query %d, value %d is %v, want %v", head, query, i, got, want[i]/total)
					}
				}
			}
		}
	})
}

func BenchmarkLinear(b *testing.B) {
	const rows = 512
	random := rand.New(rand.NewPCG(1, 1))
	for _, p := range precisions {
		for _, shape := range [][2]int{{384, 1536}, {1536, 384}, {768, 3072}, {3072, 768}, {1024, 4096}} {
			inputs, outputs := shape[0], shape[1]
			b.Run(fmt.Sprintf("%s/%dto%d", p.name, inputs, outputs), func(b *testing.B) {
				l, scratch := p.pack(gaussian(random, inputs*outputs), gaussian(random, outputs)), &Scratch{}
				in, out := matrixOf(gaussian(random, rows*inputs), inputs), NewMatrix(rows, outputs)
				for b.Loop() {
					l.Apply(out, in, Identity, scratch)
				}
				b.ReportMetric(2*rows*float64(inputs*outputs*b.N)/float64(b.Elapsed().Nanoseconds()), "GOPS")
			})
		}
	}
}
