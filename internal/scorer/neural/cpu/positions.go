//go:build amd64 || arm64

package cpu

import (
	"cmp"
	"math"
	"slices"

	"parascope/internal/model"
	"parascope/internal/scorer/neural/kernels"
)

// positional is how a layer that is not BERT's tells positions apart. Any of these may be nil.
type positional struct {
	queryNorm, keyNorm            *kernels.Norm
	turns, reach                  []float32
	before, after                 int // how far a token sees
	distanceQueries, distanceKeys *kernels.Matrix
}

// attendByPosition is attend, one head at a time.
func (n *Network) attendByPosition(w *workspace, layer int, batch []Input) {
	l := n.layers[layer]
	l.queryKeyValue.Apply(w.queryKeyValue, w.x, kernels.Identity, &w.scratch)
	ofHead := func(m kernels.Matrix, head int) kernels.Matrix { return m.ColumnsFrom(head*n.headWidth, n.headWidth) }
	start := 0
	for _, in := range batch {
		length := len(in.IDs)
		all, out := w.queryKeyValue.RowsFrom(start, length), w.attended.RowsFrom(start, length)
		for head := range n.heads + n.keyHeads {
			if head < n.heads && l.queryNorm != nil {
				l.queryNorm.Apply(ofHead(all, head))
			} else if l.keyNorm != nil {
				l.keyNorm.Apply(ofHead(all, head))
			}
			if l.turns != nil {
				kernels.Rotate(ofHead(all, head), n.headSize, l.turns[in.skipped*n.headSize:])
			}
		}
		shared := n.opening.before(w, all.ColumnsFrom(n.heads*n.headWidth, 2*n.keyHeads*n.headWidth), layer, in.skipped)
		attention := kernels.Attention{
			Heads:       1,
			Scale:       n.scale,
			Bias:        l.reach,
			BiasStart:   len(l.reach)/2 - 1 - in.skipped,
			BiasByQuery: -1,
			Reach:       &[2]int{l.before - in.skipped, l.after + in.skipped},
		}
		if n.distanceRows != nil {
			w.bias = slices.Grow(w.bias[:0], length*length)[:length*length]
			attention.Bias, attention.BiasStart, attention.BiasByQuery = w.bias, 0, length
		}
		for head := range n.heads {
			owner := head * n.keyHeads / n.heads
			queries, keys := ofHead(all, head), ofHead(shared, owner)
			clear(w.bias)
			if l.distanceKeys != nil {
				kernels.AddDistanceTerm(w.bias, queries, false, ofHead(*l.distanceKeys, head), n.distanceRows, n.scale)
			}
			if l.distanceQueries != nil {
				kernels.AddDistanceTerm(w.bias, keys, true, ofHead(*l.distanceQueries, head), n.distanceRows, n.scale)
			}
			attention.Apply(ofHead(out, head), queries, keys, ofHead(shared, owner+n.keyHeads), &w.scratch)
		}
		start += length
	}
}

// shareTables gives the layers their tables by position, of which most are the same.
func (n *Network) shareTables(w *model.Weights) {
	turns, reaches := map[float64][]float32{0: nil}, map[int][]float32{}
	for i, l := range w.Layers {
		if _, made := turns[l.RotaryBase]; !made {
			turns[l.RotaryBase] = turnsOf(w.Frequencies(l.RotaryBase), w.MaxLength)
		}
		if _, made := reaches[l.Window]; !made {
			reaches[l.Window] = w.Reach(l.Window, w.MaxLength)
		}
		n.layers[i].turns, n.layers[i].reach = turns[l.RotaryBase], reaches[l.Window]
		n.layers[i].before = cmp.Or(l.Window, w.MaxLength)
		if !w.Causal {
			n.layers[i].after = n.layers[i].before
		}
	}
	if w.Distances != nil {
		n.distanceRows = w.Distances.Rows(w.MaxLength)
	}
}

func turnsOf(frequencies []float32, positions int) []float32 {
	half := len(frequencies)
	turns := make([]float32, 2*half*positions)
	for position := range positions {
		for i, frequency := range frequencies {
			sine, cosine := math.Sincos(float64(float32(float32(position) * frequency))) // rounded as in PyTorch
			turns[2*half*position+i], turns[2*half*position+half+i] = float32(cosine), float32(sine)
		}
	}
	return turns
}

func (l *loader) positional(d *model.Distances, w model.Layer) (p positional) {
	if w.QueryNorm.Weight.Exists() {
		p.queryNorm, p.keyNorm = new(l.norm(w.QueryNorm)), new(l.norm(w.KeyNorm))
	}
	if d == nil {
		return p
	}
	table := kernels.NewMatrix(int(d.Table.Shape[0]), l.hidden)
	for row, values := range slices.Collect(slices.Chunk(l.matrix(d.Table), l.hidden)) {
		copy(table.Row(row), values)
	}
	if d.Norm.Weight.Exists() {
		l.norm(d.Norm).Apply(table)
	}
	project := func(by model.Affine) *kernels.Matrix {
		if !by.Weight.Exists() {
			return nil
		}
		out := kernels.NewMatrix(table.Rows, l.heads*l.headWidth)
		kernels.NewLinear(l.widen(l.matrix(by.Weight), l.hidden), l.widen(l.biases(by), 1)).
			Apply(out, table, kernels.Identity, nil)
		return &out
	}
	p.distanceQueries, p.distanceKeys = project(w.DistanceQuery), project(w.DistanceKey)
	return p
}

type convolution struct {
	linear     *kernels.Linear
	span       int
	activation kernels.Activation
	norm       kernels.Norm
}

// apply lays each token's neighbours side by side, with zeros beyond its own input, and multiplies.
func (c *convolution) apply(w *workspace, batch []Input) {
	neighbours, start := w.neighbours.RowsFrom(0, w.x.Rows), 0
	neighbours.Clear()
	for _, in := range batch {
		for token := range in.IDs {
			row, first := neighbours.Row(start+token), token-c.span/2
			for other := max(first, 0); other < min(first+c.span, len(in.IDs)); other++ {
				for i, value := range w.x.Row(start + other) {
					row[i*c.span+other-first] = value
				}
			}
		}
		start += len(in.IDs)
	}
	c.linear.Apply(w.convolved, neighbours, c.activation, &w.scratch)
}
