package condition

import (
	"iter"
	"slices"

	"parascope/internal/metrics"
	"parascope/internal/model/provenance"
)

// reversed scores each pair with its sentences swapped.
var reversed = &Condition{
	Name: metrics.Reversed,
	Inputs: func(text *Text, _ int) iter.Seq2[int32, int32] {
		return each(len(text.Pairs), func(i int) (a, b int32) { return text.Pairs[i].B, text.Pairs[i].A })
	},
	Place: func(scores *metrics.Scores, i int, score float64) { scores.Pairs[i].Reversed = score },
	Metrics: metrics.List{{
		Key: metrics.ReverseFlips, Name: "Reverse flips", Table: metrics.Consistency,
		Definition:     "Share of all pairs whose verdict changes when the sentences swap places.",
		Measure:        metrics.ShareOfPairs((*metrics.Pair).Flips),
		NeedsThreshold: true, Main: true, Ranked: true, Filter: "outcome=reverse_flips",
		Reads: []string{metrics.Reversed},
		AtAnyThreshold: func(scores metrics.Scores) bool {
			return !slices.ContainsFunc(scores.Pairs, func(pair metrics.Pair) bool { return pair.Original != pair.Reversed })
		},
		Check: &metrics.Check{
			Unit:    "pair",
			Failed:  "Swapping the sentences changes the verdict on %s of %s (%s%%).",
			Passed:  "Swapping the sentences never changes the verdict.",
			Follows: func(traits provenance.Traits) bool { return traits.Symmetric },
		},
	}},
}
