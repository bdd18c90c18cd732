//go:build amd64 || arm64

package cpu

import (
	"context"
	"slices"

	"parascope/internal/scorer/neural/kernels"
)

// opening is what a causal network made of the tokens that its inputs start with.
type opening struct {
	ids    []int32
	output []float32
	// keysAndValues has a matrix for each layer. It is filled while output is nil.
	keysAndValues []kernels.Matrix
}

func (n *Network) runOpening(ids []int32) error {
	n.opening = &opening{ids: ids}
	zeros := make([]int32, len(ids))
	outputs, err := n.Run(context.Background(), []Input{{IDs: ids, Types: zeros, Positions: zeros}})
	if err == nil {
		n.opening.output = outputs[0]
	}
	return err
}

// skip returns the batch without the opening, in those inputs that have it.
func (o *opening) skip(batch []Input) []Input {
	if o == nil {
		return batch
	}
	batch, n := slices.Clone(batch), len(o.ids)
	for i, in := range batch {
		if len(in.IDs) > n && slices.Equal(in.IDs[:n], o.ids) {
			batch[i] = Input{IDs: in.IDs[n:], Types: in.Types[n:], Positions: in.Positions[n:], skipped: n}
		}
	}
	return batch
}

// before returns an input's keys and values in a layer, after those of the tokens that it skipped.
func (o *opening) before(w *workspace, own kernels.Matrix, layer, skipped int) kernels.Matrix {
	stack := func(onto kernels.Matrix, first int, rows kernels.Matrix) {
		for row := range rows.Rows {
			copy(onto.Row(first+row), rows.Row(row))
		}
	}
	if o != nil && o.output == nil {
		o.keysAndValues = append(o.keysAndValues, kernels.NewMatrix(own.Rows, own.Columns))
		stack(o.keysAndValues[layer], 0, own)
	}
	if skipped == 0 {
		return own
	}
	if w.keysAndValues.Rows < skipped+own.Rows {
		w.keysAndValues = kernels.NewMatrix(skipped+w.tokens, own.Columns)
	}
	stack(w.keysAndValues, 0, o.keysAndValues[layer])
	stack(w.keysAndValues, skipped, own)
	return w.keysAndValues.RowsFrom(0, skipped+own.Rows)
}
