package stats

import (
	"cmp"
	"slices"
)

// Alpha is the level below which an adjusted p-value counts as a finding.
const Alpha = 2 * tail

// Holm adjusts p-values that are looked at together, by Holm's step-down method, and keeps their order.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted, highest := make([]float64, len(ps)), 0.0
	for place, i := range order {
		highest = max(highest, min(1, float64(len(ps)-place)*ps[i]))
		adjusted[i] = highest
	}
	return adjusted
}
