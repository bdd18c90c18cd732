package metrics

import (
	"cmp"
	"math"
	"slices"

	"parascope/internal/base/stats"
)

// Rank is one run's place on a leaderboard. Equal figures share a place.
type Rank struct {
	Index int `json:"index"` // into the sides given
	Rank  int `json:"rank"`
	// Best and Worst bound the places that the paired tests cannot rule out.
	Best  int `json:"best"`
	Worst int `json:"worst"`
}

// Leaderboard orders runs on one dataset by a figure, the best first, and tests every two of them, with Holm's
// adjustment across those tests. It leaves out a run whose figure is undefined or whose pairs are not the first's.
// It also leaves out one with another amount of the metric's Option. Not every measure has a leaderboard.
func Leaderboard(sides []Side, key Key) []Rank {
	metric := key.Metric()
	if metric.Measure.contest == nil {
		return nil
	}
	field, values := metric.Measure.contest(atOnce(sides, newRun)), make([]float64, len(sides))
	var ranks []Rank
	for i, side := range sides {
		alike := side.Scores.Cases[metric.Option].Amount == sides[0].Scores.Cases[metric.Option].Amount
		values[i] = field.value(i)
		if alike && metric.whyUndefined(side) == "" && !math.IsNaN(values[i]) && side.Scores.sameData(sides[0].Scores) {
			ranks = append(ranks, Rank{Index: i})
		}
	}
	slices.SortStableFunc(ranks, func(a, b Rank) int {
		if key.HigherIsBetter() {
			a, b = b, a
		}
		return cmp.Compare(values[a.Index], values[b.Index])
	})

	var (
		matches [][2]*Rank // the one ahead, and the one behind
		ps      []float64
	)
	for place := range ranks {
		own := &ranks[place]
		own.Rank, own.Best, own.Worst = place+1, 1, len(ranks)
		for ahead := range place {
			if values[ranks[ahead].Index] == values[own.Index] {
				own.Rank = ranks[ahead].Rank
			}
			matches, ps = append(matches, [2]*Rank{&ranks[ahead], own}), append(ps, field.p(ranks[ahead].Index, own.Index))
		}
	}
	for i, p := range stats.Holm(ps) {
		if ahead, behind := matches[i][0], matches[i][1]; p < stats.Alpha && ahead.Rank != behind.Rank {
			ahead.Worst--
			behind.Best++
		}
	}
	return ranks
}

// contest gives each run's figure, NaN if undefined, and tests two runs from what was worked out once for each.
type contest struct {
	value func(run int) float64
	p     func(a, b int) float64
}
