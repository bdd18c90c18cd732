package metrics

import (
	"cmp"
	"math"
	"slices"
	"sync"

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
// For a ranking figure it also leaves out one with another number of strangers.
// The gaps of Table 4 and the shares of strangers have no leaderboard.
func Leaderboard(sides []Side, key Key) []Rank {
	field := newContest(sides, key)
	var ranks []Rank
	for i, value := range field.values {
		alike := !key.OfRanking() || sides[i].Scores.StrangersEach == sides[0].Scores.StrangersEach
		if alike && !math.IsNaN(value) && sides[i].Scores.sameData(sides[0].Scores) {
			ranks = append(ranks, Rank{Index: i})
		}
	}
	slices.SortStableFunc(ranks, func(a, b Rank) int {
		if key.HigherIsBetter() {
			a, b = b, a
		}
		return cmp.Compare(field.values[a.Index], field.values[b.Index])
	})

	var (
		matches [][2]*Rank // the one ahead, and the one behind
		ps      []float64
	)
	for place := range ranks {
		own := &ranks[place]
		own.Rank, own.Best, own.Worst = place+1, 1, len(ranks)
		for ahead := range place {
			if field.values[ranks[ahead].Index] == field.values[own.Index] {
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

// contest holds each run's figure, NaN if undefined, and tests two runs from what was worked out once for each.
type contest struct {
	values []float64
	p      func(a, b int) float64
}

func newContest(sides []Side, key Key) contest {
	if key == AUC {
		return newAUCContest(sides)
	}
	if slices.Contains(QueryKeys, key) {
		return newQueryContest(sides, key)
	}
	figure, counted := tallies[key]
	if !counted {
		return contest{}
	}
	values, sorted := make([]float64, len(sides)), make([]partition, len(sides))
	for i, side := range sides {
		sorted[i] = figure.sort(side)
		values[i] = figure.value(sorted[i].counts())
	}
	return contest{values, func(a, b int) float64 {
		crossed := cross(sorted[a], sorted[b])
		if usesMcNemar(key) {
			return stats.McNemar(crossed[cell(0, 1)], crossed[cell(1, 0)])
		}
		// A bootstrap's p stops at 0.001, which from 11 runs on could never survive Holm's adjustment.
		return stats.JackknifeP(figure.padded(crossed), figure.change)
	}}
}

func newAUCContest(sides []Side) contest {
	values, placed := make([]float64, len(sides)), make([]stats.Placements, len(sides))
	var sorting sync.WaitGroup
	for i, side := range sides {
		values[i] = math.NaN()
		sorting.Go(func() {
			if positives, negatives := side.Scores.byLabel(); missingClass(positives, negatives) == "" {
				placed[i] = stats.NewPlacements(positives, negatives)
				values[i] = placed[i].AUC
			}
		})
	}
	sorting.Wait()
	return contest{values, func(a, b int) float64 { return stats.DeLong(placed[a], placed[b]).P }}
}
