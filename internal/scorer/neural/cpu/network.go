//go:build amd64 || arm64

package cpu

import (
	"context"
	"sync"

	"parascope/internal/model/safetensors"
	"parascope/internal/scorer/neural/kernels"
)

// Network is a loaded encoder. It is safe for concurrent use, and each call of Run keeps to one core.
type Network struct {
	embedded, hidden, expanded int // widths
	heads, keyHeads, headSize  int
	scale                      float32
	plain, preNorm, rawSum     bool // as in model.Weights
	lastOnly                   bool // the last layer need only finish each input's last token
	headWidth                  int  // headSize, padded for the kernels

	words, positions, tokenTypes *safetensors.Table
	embeddingNorm                kernels.Norm
	projection                   *kernels.Linear
	distanceBias                 []float32
	distanceRows                 []int64
	opening                      *opening
	convolution                  *convolution
	activation                   kernels.Activation
	layers                       []layer
	head                         *head

	mu    sync.Mutex
	spare []*workspace
}

type layer struct {
	queryKeyValue                  *kernels.Linear
	first                          *firstToken   // in place of queryKeyValue, where only the first token is read
	cache                          *productCache // in place of queryKeyValue, where it takes the embeddings
	attentionOut, expand, contract *kernels.Linear
	middleNorm, finalNorm          kernels.Norm
	gate                           *kernels.Linear // or nil
	positional
}

// firstToken attends without computing any token's key or value. For each head, q·(Kx) is (Kᵀq)·x and Σ p(Vx) is
// V(Σ px), so K and V are applied once an input. The key's bias cancels in the softmax.
type firstToken struct {
	query        *kernels.Linear
	keys, values []*kernels.Linear // for each head
}

type head struct {
	hidden, logits *kernels.Linear
	activation     kernels.Activation
	labels         int
}

// Run returns each input's logits, or else its last hidden state: of the one token that is read, or of all.
func (n *Network) Run(ctx context.Context, batch []Input) ([][]float32, error) {
	batch = n.opening.skip(batch)
	w := n.takeWorkspace(batch)
	defer n.putBack(w)
	if err := n.embed(w, batch); err != nil {
		return nil, err
	}
	x := w.x
	addAndNormalize := kernels.Norm.AddAndApply
	if n.preNorm {
		addAndNormalize = func(norm kernels.Norm, x, _ kernels.Matrix) { norm.AddAndKeep(x, w.sum) }
	}
	if n.convolution != nil {
		n.convolution.apply(w, batch)
	}
	for i, l := range n.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch {
		case !n.plain:
			n.attendByPosition(w, i, batch)
		case l.first == nil:
			n.attend(w, l, batch)
		default:
			x = n.attendFromFirst(w, l.first, batch)
		}
		if n.lastOnly && i == len(n.layers)-1 {
			x = keepLast(w, batch)
		}
		attended, y, expanded := w.attended.RowsFrom(0, x.Rows), w.y.RowsFrom(0, x.Rows), w.expanded.RowsFrom(0, x.Rows)
		l.attentionOut.Apply(y, attended, kernels.Identity, &w.scratch)
		addAndNormalize(l.middleNorm, y, x)
		l.expand.Apply(expanded, y, n.activation, &w.scratch)
		if l.gate != nil {
			l.gate.Apply(w.gates, y, kernels.Identity, &w.scratch)
			kernels.Multiply(expanded, w.gates)
		}
		l.contract.Apply(x, expanded, kernels.Identity, &w.scratch)
		addAndNormalize(l.finalNorm, x, y)
		if i == 0 && n.convolution != nil {
			n.convolution.norm.AddAndApply(x, w.convolved)
		}
	}
	if n.head != nil {
		y, logits := w.y.RowsFrom(0, x.Rows), w.logits
		n.head.hidden.Apply(y, x, n.head.activation, &w.scratch)
		n.head.logits.Apply(logits, y, kernels.Identity, &w.scratch)
		x = logits
	}
	return n.outputs(x, batch), nil
}

// keepLast moves each input's last token to the input's own row, and returns those rows.
func keepLast(w *workspace, batch []Input) kernels.Matrix {
	last := -1
	for i, in := range batch {
		last += len(in.IDs)
		for _, m := range []kernels.Matrix{w.x, w.attended, w.sum} {
			if m.Columns > 0 {
				copy(m.Row(i), m.Row(last))
			}
		}
	}
	return w.x.RowsFrom(0, len(batch))
}

// attend goes through the sequences in order, so each overwrites what the one before spilled into its rows.
func (n *Network) attend(w *workspace, l layer, batch []Input) {
	if l.cache != nil {
		n.cachedQueryKeyValue(w, l.cache, batch)
	} else {
		l.queryKeyValue.Apply(w.queryKeyValue, w.x, kernels.Identity, &w.scratch)
	}
	attention, width, start := n.attention(), n.heads*n.headWidth, 0
	attention.Heads, attention.BiasByHead, attention.BiasByQuery = n.heads, len(n.distanceBias)/n.heads, -1
	for _, in := range batch {
		all := w.queryKeyValue.RowsFrom(start, len(in.IDs))
		attention.Apply(w.attended.RowsFrom(start, len(in.IDs)),
			all.ColumnsFrom(0, width), all.ColumnsFrom(width, width), all.ColumnsFrom(2*width, width), &w.scratch)
		start += len(in.IDs)
	}
}

// attendFromFirst returns the first tokens, and leaves what they attended to in the first rows of w.attended.
func (n *Network) attendFromFirst(w *workspace, f *firstToken, batch []Input) kernels.Matrix {
	inputs, start := len(batch), 0
	for i, in := range batch {
		copy(w.firsts.Row(i), w.x.Row(start))
		start += len(in.IDs)
	}
	queries := w.queryKeyValue.RowsFrom(0, inputs)
	f.query.Apply(queries, w.firsts, kernels.Identity, &w.scratch)
	ofHead := func(m kernels.Matrix, head int) kernels.Matrix {
		return m.RowsFrom(head, 0).EveryNthRow(n.heads, inputs)
	}
	for head, keys := range f.keys {
		keys.Apply(ofHead(w.sought, head), queries.ColumnsFrom(head*n.headWidth, n.headWidth), kernels.Identity, &w.scratch)
	}

	// An input's heads are now rows that attend to the tokens themselves.
	attention, width := n.attention(), kernels.RoundUp(n.hidden, kernels.Lanes)
	attention.Heads, attention.BiasByQuery, start = 1, len(n.distanceBias)/n.heads, 0
	for i, in := range batch {
		tokens := w.x.RowsFrom(start, len(in.IDs))
		attention.Apply(w.found.RowsFrom(i*n.heads, n.heads), w.sought.RowsFrom(i*n.heads, n.heads).ColumnsFrom(0, width),
			tokens, tokens, &w.scratch)
		start += len(in.IDs)
	}
	for head, values := range f.values {
		values.Apply(w.attended.ColumnsFrom(head*n.headWidth, n.headWidth), ofHead(w.found, head), kernels.Identity,
			&w.scratch)
	}
	return w.firsts
}

func (n *Network) attention() kernels.Attention {
	return kernels.Attention{
		Scale: n.scale, Bias: n.distanceBias,
		BiasStart: len(n.distanceBias) / n.heads / 2,
	}
}

// outputs copies each input's rows out of the workspace.
func (n *Network) outputs(x kernels.Matrix, batch []Input) [][]float32 {
	outputs, row := make([][]float32, len(batch)), 0
	for i, in := range batch {
		rows := len(in.IDs)
		if n.firstTokenOnly() || n.lastOnly {
			rows, in.skipped = 1, 0
		}
		outputs[i] = make([]float32, 0, (in.skipped+rows)*x.Columns)
		if in.skipped > 0 {
			outputs[i] = append(outputs[i], n.opening.output...)
		}
		for range rows {
			outputs[i] = append(outputs[i], x.Row(row)...)
			row++
		}
	}
	return outputs
}

func (n *Network) firstTokenOnly() bool { return n.layers[len(n.layers)-1].first != nil }
