package metrics

import (
	"math"
	"slices"

	"parascope/internal/base/stats"
)

const noQueries = "no query has both a paraphrase and a non-paraphrase among its candidates"

// smallestReversal is what each of QueryKeys gains when a query of two candidates goes from the wrong order to the
// right one. One such query is imagined each way, for the reason that tallies are padded.
var smallestReversal = QueryValues{
	pairwiseAt: 1, reciprocalRankAt: 0.5, averagePrecisionAt: 0.5, gainAt: 1 - discount(2), firstAt: 1,
}

// ShareSelfFirst is the share of all queries for which no candidate outscores the sentence itself.
func ShareSelfFirst() Measure {
	return plainShare(noPairs, func(r *run) partition {
		return sortInTwo(r.ranking().Outscoring, r.Threshold, func(above *int32, _ float64) bool { return *above == 0 })
	}).measure()
}

// MeanOverQueries is one of QueryKeys. They are resampled together, query by query.
func MeanOverQueries(key Key) Measure {
	at := slices.Index(QueryKeys, key)
	return Measure{
		figure:  func(r *run) (*Figure, string) { return r.queryFigures()[at], noQueries },
		compare: func(p *pairing) (*Difference, string) { return p.queryChanges()[at], noQueries },
		contest: func(runs []*run) contest { return newQueryContest(rankEach(runs...), at) },
	}
}

func rankEach(runs ...*run) []Ranking {
	return atOnce(runs, func(r *run) Ranking { return r.ranking() })
}

func (r Ranking) figures() []*Figure {
	figures, count := make([]*Figure, len(QueryKeys)), len(r.Qualified)
	if count == 0 {
		return figures
	}
	resampled := stats.NewMeans(count)
	var varies [len(QueryValues{})]bool
	for _, query := range r.Qualified {
		resampled.Add(query.Values, 1)
		for i, value := range query.Values {
			varies[i] = varies[i] || value != r.Qualified[0].Values[i]
		}
	}
	means := r.means()
	for i, test := range resampled.Tests() {
		if !varies[i] { // so resampling would claim certainty
			test.Interval = stats.Wilson(means[i], count)
		}
		figures[i] = (&Figure{Value: means[i], Total: count}).within(test.Interval, true)
	}
	return figures
}

func (p *pairing) compareQueries() []*Difference {
	differences, rankings := make([]*Difference, len(QueryKeys)), rankEach(p.base, p.other)
	base, other := rankings[0], rankings[1]
	if len(base.Qualified) == 0 {
		return differences
	}
	changes := stats.NewMeans(len(base.Qualified) + 2)
	for i, query := range base.Qualified {
		changes.Add(other.Qualified[i].Values.minus(query.Values), 1)
	}
	changes.Add(smallestReversal, 1)
	changes.Add(QueryValues{}.minus(smallestReversal), 1)
	change := other.means().minus(base.means())
	for i, test := range changes.Tests() {
		differences[i] = newDifference(change[i], queryBootstrapTest, test)
	}
	return differences
}

func (v QueryValues) minus(other QueryValues) QueryValues {
	for i := range v {
		v[i] -= other[i]
	}
	return v
}

// newQueryContest tests by the normal curve, since a bootstrap's p stops at 0.001.
func newQueryContest(rankings []Ranking, at int) contest {
	return contest{
		value: func(i int) float64 {
			if len(rankings[i].Qualified) == 0 {
				return math.NaN()
			}
			return rankings[i].means()[at]
		},
		p: func(a, b int) float64 {
			sum, squares := 0.0, 2*smallestReversal[at]*smallestReversal[at]
			for i := range rankings[a].Qualified {
				change := rankings[b].Qualified[i].Values[at] - rankings[a].Qualified[i].Values[at]
				sum, squares = sum+change, squares+change*change
			}
			return stats.SignFlipP(sum, squares)
		},
	}
}
