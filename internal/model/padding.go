package model

import (
	"slices"

	"parascope/internal/model/onnx"
)

// fusedAlignment is what CUDA's fused attention asks of an fp16 head's size, and of the length where there is a bias.
const fusedAlignment = 8

// padding names the inputs by which a graph for padded batches tells tokens from padding. A mask with a value for
// each token would keep MultiHeadAttention from all its fused CUDA kernels.
type padding struct {
	lengths string
	// spans reaches the memory-efficient kernel, which takes a bias too and runs on every GPU. No other CUDA kernel
	// reads this form rightly, so it is empty wherever that one would not be chosen.
	spans string
}

func (g *fusedGraph) feedPadding() {
	g.lengths = g.feed("lengths", Lengths)
	if g.Half && g.Plain && (g.Hidden/g.Heads)%fusedAlignment == 0 {
		g.spans = g.feed("spans", Spans)
	}
}

// keyMask returns the mask of an attention from all tokens, or from the first alone.
func (p padding) keyMask(fromAll bool) string {
	if fromAll && p.spans != "" {
		return p.spans
	}
	return p.lengths
}

// lengthStep is what padded lengths must be a multiple of, or 0.
func (g *fusedGraph) lengthStep() int {
	if g.spans != "" && g.family.relativeBias {
		return fusedAlignment
	}
	return 0
}

// poolsItself says whether the graph takes the mean of the tokens. Copying them all from a GPU would take longer
// than the layers do.
func (g *fusedGraph) poolsItself(r Readout) bool {
	return g.Padded && slices.Equal(r.Pooling, []string{poolMean}) && r.Skip == 0
}

// mean averages fp32 tokens, without their padding, into one.
func (g *fusedGraph) mean(x string) string {
	asFloat := func(x string, axes ...int64) string {
		return g.Op("Unsqueeze", g.cast(x, onnx.Int32), g.Ints(axes...))
	}
	sum := g.Op("MatMul", asFloat(g.feed("attention_mask", Mask), 1), x)
	return g.Op("Div", sum, asFloat(g.lengths, 1, 2))
}
