package model

import (
	"math"
	"slices"

	"parascope/internal/model/onnx"
	"parascope/internal/model/safetensors"
)

// attend adds attention from the tokens of attending to those of x.
func (g *fusedGraph) attend(l Layer, attending, x, bias string) string {
	return g.OpWith(onnx.Microsoft+"MultiHeadAttention", onnx.IntAttribute("num_heads", int64(g.Heads)),
		g.product(attending, l.Query), g.product(x, l.Key), g.product(x, l.Value),
		g.vector(l.Query.Bias, l.Key.Bias, l.Value.Bias), g.keyMask(attending == x), bias)
}

// attendFromFirst is attend for one token and no mask, without computing any token's key or value. For each head,
// q·(Kx) is (Kᵀq)·x and Σ p(Vx) is V(Σ px), so K and V are applied once an input and not once a token. The key's
// bias cancels in the softmax.
func (g *fusedGraph) attendFromFirst(l Layer, first, x, bias string) string {
	heads, hidden := int64(g.Heads), int64(g.Hidden)
	headSize := hidden / heads
	byHead := func(t safetensors.Tensor) string { return g.reshape(g.weight(t), heads, headSize, hidden) }

	query := g.reshape(g.linear(first, l.Query), -1, heads, 1, headSize)
	query = g.reshape(g.Op("MatMul", query, byHead(l.Key.Weight)), -1, heads, hidden)
	scale := onnx.FloatAttribute("alpha", 1/math.Sqrt(float64(headSize)))
	scores := g.OpWith(onnx.Microsoft+"FusedMatMul", slices.Concat(transposed, scale), query, x)
	if bias != "" {
		scores = g.Op("Add", scores, g.reshape(bias, heads, -1))
	}
	mixed := g.reshape(g.Op("MatMul", g.Op("Softmax", scores), x), -1, heads, 1, hidden)
	values := g.OpWith(onnx.Microsoft+"FusedMatMul", transposed, mixed, byHead(l.Value.Weight))
	return g.Op("Add", g.reshape(values, -1, 1, hidden), g.vector(l.Value.Bias))
}

// distanceBias adds MPNet's attention bias, shaped [1, heads, length, length], which every layer shares.
func (g *fusedGraph) distanceBias(ids string, maxLength int) string {
	var tokens string
	if g.Padded {
		// Whatever starts from a shape, ONNX Runtime would leave to the CPU.
		tokens = g.castTo(g.feed("columns", Columns), onnx.Int64)
	} else {
		length := g.Op("Gather", g.Op("Shape", ids), g.Scalar(1))
		tokens = g.Op("Range", g.Scalar(0), length, g.Scalar(1))
	}
	keys := g.Op("Add", tokens, g.Scalar(int64(maxLength-1)))
	queries := g.Op("Unsqueeze", tokens, g.Ints(1))
	table := g.cast(g.Floats(g.biasByDistance(maxLength), 1, int64(g.Heads), int64(2*maxLength-1)), onnx.Float)
	return g.OpWith("Gather", onnx.IntAttribute("axis", 2), table, g.Op("Sub", keys, queries))
}

// biasByDistance returns a row for each head, with the bias of every distance from 1-maxLength to maxLength-1.
func (e *encoder) biasByDistance(maxLength int) []float32 {
	heads, distances := e.Heads, 2*maxLength-1
	byDistance := make([]float32, heads*distances)
	for i := range distances {
		bucket := distanceBucket(i - (maxLength - 1))
		for head := range heads {
			byDistance[head*distances+i] = e.biasByBucket[bucket*heads+head]
		}
	}
	return byDistance
}

// distanceBucket sorts the distance from a query to a key into 16 buckets for each direction: one for each distance
// below 8, and then one for each factor of √2. Integers keep the edges, where the logarithm is whole, exact.
func distanceBucket(distance int) int {
	const exact, perDirection = 8, relativeBuckets / 2
	side := 0
	if distance > 0 {
		side = perDirection
	}
	distance = max(distance, -distance)
	if distance < exact {
		return side + distance
	}
	bucket := exact
	for edge := 2 * exact * exact; distance*distance >= edge && bucket < perDirection-1; edge *= 2 {
		bucket++
	}
	return side + bucket
}
