package condition

import (
	"iter"

	"parascope/internal/metrics"
)

// original scores each pair as the dataset has it.
var original = &Condition{
	Name: "original",
	Inputs: func(text *Text, _ int) iter.Seq2[int32, int32] {
		return each(len(text.Pairs), func(i int) (a, b int32) { return text.Pairs[i].A, text.Pairs[i].B })
	},
	Place: func(scores *metrics.Scores, i int, score float64) { scores.Pairs[i].Original = score },
	Metrics: metrics.List{{
		Key: metrics.Accuracy, Name: "Accuracy", Table: metrics.Classification, Measure: metrics.RightVerdicts(),
		Definition:     "Share of labelled pairs, in their original order, on which the verdict is right.",
		HigherIsBetter: true, NeedsThreshold: true, Main: true, Ranked: true, Filter: "outcome=wrong",
	}, {
		Key: metrics.F1, Name: "F1", Table: metrics.Classification, Measure: metrics.HarmonicMean(),
		Definition:     "Harmonic mean of precision and recall for the paraphrase class.",
		HigherIsBetter: true, NeedsThreshold: true, Main: true, Ranked: true, Filter: "outcome=wrong",
	}, {
		Key: metrics.Precision, Name: "Precision", Table: metrics.Classification, Measure: metrics.RightAmongCalled(),
		Definition:     "Share of the pairs called paraphrases that are.",
		HigherIsBetter: true, NeedsThreshold: true, Filter: "outcome=false_positive",
	}, {
		Key: metrics.Recall, Name: "Recall", Table: metrics.Classification, Measure: metrics.ParaphrasesFound(),
		Definition:     "Share of the paraphrases that are called so.",
		HigherIsBetter: true, NeedsThreshold: true, Filter: "outcome=false_negative",
	}, {
		Key: metrics.FalseAcceptRate, Name: "False-accept rate", Table: metrics.Classification,
		Definition: "Share of the non-paraphrases that are called paraphrases.", Measure: metrics.NonParaphrasesAccepted(),
		NeedsThreshold: true, Later: true, Filter: "outcome=false_positive",
	}, {
		Key: metrics.AveragePrecision, Name: "Average precision", Table: metrics.Classification,
		Definition:     "Mean precision at the score of each paraphrase. It needs no threshold.",
		Measure:        metrics.AreaUnderPrecisionRecall(),
		HigherIsBetter: true, Later: true, Ranked: true, Filter: "sort=-score",
	}, {
		Key: metrics.AUC, Name: "AUC", Table: metrics.Classification, Measure: metrics.AreaUnderROC(),
		Definition:     "Chance that a paraphrase outscores a non-paraphrase; 50 is a coin toss.",
		HigherIsBetter: true, Ranked: true, Filter: "sort=-score",
	}},
}
