package model

import "parascope/internal/onnx"

// distanceBias adds MPNet's attention bias, shaped [1, heads, length, length], which every layer shares.
func (g *fusedGraph) distanceBias(ids string, maxLength int) string {
	heads, distances := g.cfg.Heads, 2*maxLength-1
	byBucket := g.read(g.relativeBias)
	byDistance := make([]float32, heads*distances)
	for i := range distances {
		bucket := distanceBucket(i - (maxLength - 1))
		for head := range heads {
			byDistance[head*distances+i] = byBucket[bucket*heads+head]
		}
	}

	length := g.Op("Gather", []string{g.Op("Shape", []string{ids}), g.Scalar(1)})
	tokens := g.Op("Range", []string{g.Scalar(0), length, g.Scalar(1)})
	keys := g.Op("Add", []string{tokens, g.Scalar(int64(maxLength - 1))})
	queries := g.Op("Unsqueeze", []string{tokens, g.Ints(1)})
	table := g.Floats(byDistance, 1, int64(heads), int64(distances))
	return g.Op("Gather", []string{table, g.Op("Sub", []string{keys, queries})}, onnx.IntAttribute("axis", 2))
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
