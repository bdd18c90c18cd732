package report

import (
	"slices"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/scorer/bow"
)

// BaselineScores gives bag of words' scores. It scores each pair once, since it is symmetric and gives equal strings 1.
func BaselineScores(data *dataset.Dataset) metrics.Scores {
	return BaselineWithStrangers(data, metrics.Scores{})
}

// BaselineWithStrangers is BaselineScores with the strangers that a model was given.
func BaselineWithStrangers(data *dataset.Dataset, model metrics.Scores) metrics.Scores {
	words := bow.New(data.Sentences)
	scores := metrics.Scores{Pairs: make([]metrics.Pair, len(data.Pairs)), Identical: make([]float64, len(data.Sentences))}
	for i, pair := range data.Pairs {
		score := words.Score(pair.A, pair.B)
		scores.Pairs[i] = metrics.Pair{A: pair.A, B: pair.B, Label: metrics.Label(pair.Label), Original: score, Reversed: score}
	}
	for i := range scores.Identical {
		scores.Identical[i] = 1
	}
	scores.Strangers, scores.StrangersEach = slices.Clone(model.Strangers), model.StrangersEach
	for i, stranger := range scores.Strangers {
		scores.Strangers[i].Score = words.Score(stranger.Query, stranger.Other)
	}
	return scores
}
