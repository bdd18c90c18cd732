package condition

import (
	"iter"
	"slices"
	"strings"

	"parascope/internal/metrics"
	"parascope/internal/model/provenance"
)

// identical scores each distinct sentence with itself.
var identical = &Condition{
	Name: metrics.Identical,
	Inputs: func(text *Text, _ int) iter.Seq2[int32, int32] {
		return each(len(text.Sentences), func(i int) (a, b int32) { return int32(i), int32(i) })
	},
	Place: func(scores *metrics.Scores, i int, score float64) { scores.Identical[i] = score },
	Metrics: slices.Concat(
		metrics.List{{
			Key: metrics.IdenticalRejected, Name: "Identical rejected", Table: metrics.Consistency,
			Definition: "Share of distinct sentences not called a paraphrase of themselves.",
			Measure: metrics.ShareOfSentences(func(score *float64, threshold float64) bool {
				return *score <= threshold
			}),
			NeedsThreshold: true, Main: true, Ranked: true, Filter: "outcome=identical_rejected",
			Reads: []string{metrics.Identical},
			AtAnyThreshold: func(scores metrics.Scores) bool {
				const rounding = 1e-5
				top := scores.Scale().High - rounding
				return !slices.ContainsFunc(scores.Identical, func(score float64) bool { return score < top })
			},
			Check: &metrics.Check{
				Unit:   "sentence",
				Failed: "The model denies that a sentence means the same as itself for %s of %s (%s%%).",
				Passed: "Every sentence is called a paraphrase of itself.", Follows: selfHighest,
			},
		}},
		overIdentical(metrics.ParaphraseOverIdentical, "Paraphrase", metrics.Paraphrase),
		overIdentical(metrics.NonParaphraseOverIdentical, "Non-paraphrase", metrics.NotParaphrase),
	),
}

var bothOthers = []string{metrics.Reversed, metrics.Identical}

func selfHighest(traits provenance.Traits) bool { return traits.SelfHighest }

// overIdentical is one half of Table 4: a rate, and its gap.
func overIdentical(key metrics.Key, name string, label metrics.Label) metrics.List {
	noun, filter := strings.ToLower(name), "outcome="+string(key)
	return metrics.List{{
		Key: key, Name: name + " > identical", Table: metrics.OverIdentical, Measure: metrics.ShareOverIdentical(label),
		Definition: "Share of " + noun + "s (s, s′), taken in both orders, that score above (s, s).",
		Main:       true, Ranked: true, Filter: filter, Reads: bothOthers,
		Check: &metrics.Check{
			Unit:   "comparison",
			Failed: "A " + noun + " outscores the sentence itself in %s of %s (%s%%).",
			Passed: "No " + noun + " outscores the sentence itself.", Follows: selfHighest,
		},
	}, {
		Key: key + "_gap", Name: name + " gap", Table: metrics.OverIdentical, Measure: metrics.MeanGap(label),
		Definition: "Mean of f(s, s′) − f(s, s) over those violations.", Filter: filter, Reads: bothOthers,
	}}
}
