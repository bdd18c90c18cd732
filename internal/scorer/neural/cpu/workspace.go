//go:build amd64 || arm64

package cpu

import "parascope/internal/scorer/neural/kernels"

// workspace is the memory of one batch, kept from one to the next.
type workspace struct {
	tokens, inputs int // that there is room for
	scratch        kernels.Scratch

	// These have a row for each token. Without a projection, words and positions are x and y.
	words, positions, x, y, queryKeyValue, attended, expanded kernels.Matrix
	inverses                                                  []float32 // one over the deviation of each token's embedding
	// These too, in the networks that need them.
	sum, gates, neighbours, convolved kernels.Matrix
	keysAndValues                     kernels.Matrix // of one input, with its opening
	bias                              []float32      // of one head, for each query and key
	// These have a row for each input, or for each of its heads.
	firsts, logits, sought, found kernels.Matrix
}

func (n *Network) takeWorkspace(batch []Input) *workspace {
	w := &workspace{}
	n.mu.Lock()
	if last := len(n.spare) - 1; last >= 0 {
		w, n.spare = n.spare[last], n.spare[:last]
	}
	n.mu.Unlock()

	tokens := 0
	for _, in := range batch {
		tokens += len(in.IDs)
	}
	if tokens > w.tokens {
		w.tokens = kernels.RoundUp(tokens, 256)
		w.x, w.y = kernels.NewMatrix(w.tokens, n.hidden), kernels.NewMatrix(w.tokens, n.hidden)
		w.queryKeyValue = kernels.NewMatrix(w.tokens, (n.heads+2*n.keyHeads)*n.headWidth)
		w.attended = kernels.NewMatrix(w.tokens, n.heads*n.headWidth)
		w.expanded, w.words, w.positions = kernels.NewMatrix(w.tokens, n.expanded), w.x, w.y
		w.inverses = make([]float32, w.tokens)
		if n.preNorm {
			w.sum = kernels.NewMatrix(w.tokens, n.hidden)
		}
		if n.layers[0].gate != nil {
			w.gates = kernels.NewMatrix(w.tokens, n.expanded)
		}
		if c := n.convolution; c != nil {
			w.neighbours, w.convolved = kernels.NewMatrix(w.tokens, c.span*n.hidden), kernels.NewMatrix(w.tokens, n.hidden)
		}
		if n.projection != nil {
			w.words, w.positions = kernels.NewMatrix(w.tokens, n.embedded), kernels.NewMatrix(w.tokens, n.embedded)
		}
	}
	if len(batch) > w.inputs && n.firstTokenOnly() {
		w.inputs = kernels.RoundUp(len(batch), 32)
		byHead := (w.inputs + kernels.Lanes) * n.heads // a view of one head spills into whole inputs
		w.firsts = kernels.NewMatrix(w.inputs, n.hidden)
		w.sought, w.found = kernels.NewMatrix(byHead, n.hidden), kernels.NewMatrix(byHead, n.hidden)
		if n.head != nil {
			w.logits = kernels.NewMatrix(w.inputs, n.head.labels)
		}
	}
	w.words.Rows, w.positions.Rows, w.x.Rows, w.firsts.Rows = tokens, tokens, tokens, len(batch)
	return w
}

func (n *Network) putBack(w *workspace) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.spare = append(n.spare, w)
}
