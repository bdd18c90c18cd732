package report

import (
	"slices"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/scorer"
	"parascope/internal/scorer/bow"
)

// BaselineScores gives bag of words' scores on the pairs and cases of another model. It scores each pair once, since
// it is symmetric and gives equal strings 1.
func BaselineScores(data *dataset.Dataset, model metrics.Scores) metrics.Scores {
	scores := metrics.Scores{
		Pairs: slices.Clone(model.Pairs), Identical: slices.Repeat([]float64{1}, len(data.Sentences)),
		Cases: map[string]metrics.CaseList{}, Generated: model.Generated,
	}
	pairs := scores.Pairs
	bow.ScoreEach(
		data.Sentences,
		len(pairs),
		func(i int) scorer.Input { return scorer.Input{A: pairs[i].A, B: pairs[i].B} },
		func(i int, score float64) { pairs[i].Original, pairs[i].Reversed = score, score },
	)
	sentences := append(slices.Clip(data.Sentences), model.Generated...)
	for name, list := range model.Cases {
		cases := slices.Clone(list.Cases)
		for i := range min(len(cases), len(list.Baseline)) { // since it searches for itself
			cases[i].B = list.Baseline[i]
		}
		bow.ScoreEach(sentences, len(cases), func(i int) scorer.Input { return scorer.Input{A: cases[i].A, B: cases[i].B} },
			func(i int, score float64) { cases[i].Score = score })
		list.Cases = cases
		scores.Cases[name] = list
	}
	return scores
}

// BaselineSide is those scores at bag of words' own threshold.
func BaselineSide(data *dataset.Dataset, model metrics.Scores) metrics.Side {
	return metrics.Side{Scores: BaselineScores(data, model), Threshold: metrics.DefaultThreshold}
}
