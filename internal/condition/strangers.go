package condition

import "parascope/internal/metrics"

const allRelated = "the dataset has no two unrelated sentences"

// strangers pairs each sentence with others that the dataset does not relate it to.
var strangers = &Condition{
	Name:   metrics.Strangers,
	Inputs: drawStrangers,
	Option: &Option{
		Noun:  "stranger",
		About: "Strangers are unrelated sentences of the dataset. A model should call none of them a paraphrase.",
		Help:  "also pair each sentence with `K` unrelated ones, and add them to its candidates",
		Hint: "Also pairs each sentence with this many unrelated ones, " +
			"so that ranking works where most sentences have one partner.",
		Caveat: "The dataset does not relate these sentences. A few may still be paraphrases that nobody labelled.",
		Usual:  5, Expected: metrics.NotParaphrase, Repeatable: true,
	},
	Metrics: metrics.List{{
		Key: metrics.StrangerAccepted, Name: "Stranger accepted", Table: metrics.RankingTable,
		Definition: "Share of strangers called a paraphrase of their query.",
		Measure: metrics.ShareOfCases(metrics.Strangers, allRelated, func(side *metrics.Side, c metrics.Case) bool {
			return c.Score > side.Threshold
		}),
		NeedsThreshold: true,
		Check: &metrics.Check{
			Unit:   "case",
			Failed: "A stranger is called a paraphrase in %s of %s (%s%%).",
			Passed: "No stranger is called a paraphrase.",
		},
	}, {
		Key: metrics.StrangerOverIdentical, Name: "Stranger > identical", Table: metrics.RankingTable,
		Definition: "Share of strangers that score above (s, s).",
		Measure: metrics.ShareOfCases(metrics.Strangers, allRelated, func(side *metrics.Side, c metrics.Case) bool {
			return side.Scores.Margin(c) > 0
		}),
		Reads: []string{metrics.Identical},
		Check: &metrics.Check{
			Unit:   "case",
			Failed: "A stranger outscores the sentence itself in %s of %s (%s%%).",
			Passed: "No stranger outscores the sentence itself.", Follows: selfHighest,
		},
	}},
}
