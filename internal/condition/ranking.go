package condition

import "parascope/internal/metrics"

// ranking takes each sentence for a query, and orders its partners and strangers. It needs no scores of its own.
var ranking = &Condition{
	Name: "ranking",
	Metrics: metrics.List{
		queryMean(metrics.PairwiseAccuracy, "Pairwise accuracy",
			"Share of a query’s (paraphrase, non-paraphrase) pairs put in the right order; a tie counts half."),
		queryMean(metrics.MRR, "MRR", "Mean reciprocal rank: 1 / the rank of a query’s first paraphrase."),
		queryMean(metrics.MAP, "MAP", "Mean average precision: a query’s precision at the rank of each of its paraphrases."),
		queryMean(metrics.NDCG, "nDCG",
			"Normalized discounted cumulative gain: 100 for the best order, and less as paraphrases sink."),
		queryMean(metrics.PrecisionAt1, "P@1", "Share of queries whose first candidate is a paraphrase."),
		{
			Key: metrics.SelfFirst, Name: "Self first", Table: metrics.RankingTable, Measure: metrics.ShareSelfFirst(),
			Definition:     "Share of all queries for which no candidate scores above (s, s).",
			HigherIsBetter: true, Option: metrics.Strangers, Main: true, Ranked: true, Filter: "show=outscored",
			Reads: bothOthers,
		},
	},
}

func queryMean(key metrics.Key, name, definition string) *metrics.Metric {
	return &metrics.Metric{
		Key: key, Name: name, Definition: definition, Table: metrics.RankingTable, Measure: metrics.MeanOverQueries(key),
		HigherIsBetter: true, Option: metrics.Strangers, Main: key == metrics.PrecisionAt1, Ranked: true,
		Filter: "figure=" + string(key), Reads: []string{metrics.Reversed},
	}
}
