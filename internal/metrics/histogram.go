package metrics

import (
	"math"
	"slices"
	"sort"
)

// binsPerScale makes every bin 0.05 wide, for scores from 0 to 1.
const binsPerScale = 20

// SeriesKey names a series of a histogram in JSON.
type SeriesKey string

// The series of Figures 1a and 1b.
const (
	AllPairs       SeriesKey = "all"
	Paraphrases    SeriesKey = "paraphrase"
	NonParaphrases SeriesKey = "non_paraphrase"
	UnlabelledOnes SeriesKey = "unlabelled"
	IdenticalPairs SeriesKey = "identical"
	StrangerPairs  SeriesKey = "stranger"
)

// Histogram counts values in bins that hold their upper edge, and the first its lower edge too.
// So a tie lies left of zero, and a score of 0.5 left of the default threshold.
type Histogram struct {
	Edges  []float64 `json:"edges"`
	Series []Series  `json:"series"` // those with no values are left out
}

// Series is one group's count in each bin.
type Series struct {
	Key    SeriesKey `json:"key"`
	Counts []int     `json:"counts"`
	Total  int       `json:"total"`
}

// MarginHistogram is Figure 1a: f(s, s') - f(s, s) over both orders of every pair, by label, and over strangers.
func MarginHistogram(scores Scores) Histogram {
	width := scores.Scale().Width()
	histogram := newHistogram(Scale{-width, width}, 2*binsPerScale, Paraphrases, NonParaphrases, UnlabelledOnes,
		StrangerPairs)
	for _, pair := range scores.Pairs {
		if pair.Lone {
			continue
		}
		for _, margin := range scores.margins(pair) {
			histogram.Series[Paraphrase-pair.Label].add(histogram.bin(margin))
		}
	}
	for _, stranger := range scores.Cases[Strangers].Cases {
		histogram.Series[3].add(histogram.bin(scores.Margin(stranger)))
	}
	return histogram.withoutEmptySeries()
}

// ScoreHistogram is Figure 1b: the scores of all pairs in both orders, of each label, of
// identical pairs and of strangers.
func ScoreHistogram(scores Scores) Histogram {
	histogram := newHistogram(scores.Scale(), binsPerScale, AllPairs, Paraphrases, NonParaphrases, IdenticalPairs,
		StrangerPairs)
	all, labelled, identical := &histogram.Series[0], histogram.Series[1:3], &histogram.Series[3]
	for _, pair := range scores.Pairs {
		if pair.Lone {
			continue
		}
		for _, score := range [2]float64{pair.Original, pair.Reversed} {
			bin := histogram.bin(score)
			all.add(bin)
			if pair.Label != Unlabelled {
				labelled[Paraphrase-pair.Label].add(bin)
			}
		}
	}
	for _, score := range scores.Identical {
		identical.add(histogram.bin(score))
	}
	for _, stranger := range scores.Cases[Strangers].Cases {
		histogram.Series[4].add(histogram.bin(stranger.Score))
	}
	return histogram.withoutEmptySeries()
}

func newHistogram(scale Scale, bins int, keys ...SeriesKey) Histogram {
	var histogram Histogram
	for step := range bins + 1 {
		histogram.Edges = append(histogram.Edges, (scale.Low*float64(bins-step)+scale.High*float64(step))/float64(bins))
	}
	for _, key := range keys {
		histogram.Series = append(histogram.Series, Series{Key: key, Counts: make([]int, len(histogram.Edges)-1)})
	}
	return histogram
}

// bin is -1 for a missing score.
func (h Histogram) bin(value float64) int {
	if math.IsNaN(value) {
		return -1
	}
	return sort.SearchFloat64s(h.Edges[1:len(h.Edges)-1], value)
}

func (h Histogram) withoutEmptySeries() Histogram {
	h.Series = slices.DeleteFunc(h.Series, func(series Series) bool { return series.Total == 0 })
	return h
}

func (s *Series) add(bin int) {
	if bin >= 0 {
		s.Counts[bin]++
		s.Total++
	}
}
