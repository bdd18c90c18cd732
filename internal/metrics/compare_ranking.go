package metrics

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"parascope/internal/base/stats"
)

const queryBootstrapTest = "paired bootstrap over queries"

// smallestReversal is what each of QueryKeys gains when a query of two candidates goes from the wrong order to the
// right one. One such query is imagined each way, for the reason that tallies are padded.
var smallestReversal = QueryValues{pairwiseAt: 1, reciprocalRankAt: 0.5, averagePrecisionAt: 0.5, gainAt: 1 - discount(2), firstAt: 1}

// CompareRanking tests the figures of RankingKeys, query by query. They are a family of their own for Holm's
// adjustment, so that they change no verdict of Compare. Runs with different numbers of strangers are not tested.
func CompareRanking(base, other Side) Comparison {
	c := Comparison{Differences: map[Key]*Difference{}, Undefined: map[Key]string{}}
	switch ours, theirs := base.Scores.StrangersEach, other.Scores.StrangersEach; {
	case !base.Scores.sameData(other.Scores):
		c.leaveUndefined(otherData, RankingKeys)
	case ours != theirs:
		c.leaveUndefined(fmt.Sprintf("the runs differ in their strangers, %d and %d for each query", ours, theirs), RankingKeys)
	default:
		rankings := rankEach([]Side{base, other})
		c.compareQueries(rankings[0], rankings[1])
		if difference, reason := compareSorted(SelfFirst, selfFirst, rankings[0].bySelfFirst(), rankings[1].bySelfFirst()); difference == nil {
			c.leaveUndefined(reason, []Key{SelfFirst})
		} else {
			c.Differences[SelfFirst] = difference
		}
		c.compareStrangers(base, other)
	}
	c.adjust(RankingKeys)
	return c
}

func (c Comparison) leaveUndefined(reason string, keys []Key) {
	for _, key := range keys {
		c.Differences[key], c.Undefined[key] = nil, reason
	}
}

func rankEach(sides []Side) []Ranking {
	rankings := make([]Ranking, len(sides))
	var work sync.WaitGroup
	for i, side := range sides {
		work.Go(func() { rankings[i] = NewRanking(side.Scores) })
	}
	work.Wait()
	return rankings
}

var selfFirst = shareOf(noPairs, func(side Side) partition { return NewRanking(side.Scores).bySelfFirst() })

func (r Ranking) bySelfFirst() partition {
	sorted := newPartition(len(r.Outscoring))
	for query, count := range r.Outscoring {
		sorted.put(query, one(count == 0))
	}
	return sorted
}

func (c Comparison) compareQueries(base, other Ranking) {
	if len(base.Qualified) == 0 {
		c.leaveUndefined(noQueries, QueryKeys)
		return
	}
	changes := stats.NewMeans(len(base.Qualified) + 2)
	for i, query := range base.Qualified {
		changes.Add(other.Qualified[i].Values.minus(query.Values), 1)
	}
	changes.Add(smallestReversal, 1)
	changes.Add(QueryValues{}.minus(smallestReversal), 1)
	change := other.means().minus(base.means())
	for i, test := range changes.Tests() {
		c.Differences[QueryKeys[i]] = newDifference(change[i], queryBootstrapTest, test)
	}
}

func (v QueryValues) minus(other QueryValues) QueryValues {
	for i := range v {
		v[i] -= other[i]
	}
	return v
}

func (c Comparison) compareStrangers(base, other Side) {
	strangers := len(base.Scores.Strangers)
	if strangers == 0 {
		c.leaveUndefined(base.Scores.whyNoStrangers(), StrangerKeys)
		return
	}
	changes := stats.NewMeans(len(base.Scores.Identical) + 2)
	var total [stats.MeansAtOnce]float64
	for from, to := range base.Scores.strangersByQuery() {
		var change [stats.MeansAtOnce]float64
		for i, key := range StrangerKeys {
			change[i] = float64(other.strangerFaults(key, from, to) - base.strangerFaults(key, from, to))
			total[i] += change[i]
		}
		changes.Add(change, to-from)
	}
	changes.Add([stats.MeansAtOnce]float64{1, 1}, 1)
	changes.Add([stats.MeansAtOnce]float64{-1, -1}, 1)
	tests := changes.Tests()
	for i, key := range StrangerKeys {
		c.Differences[key] = newDifference(total[i]/float64(strangers), queryBootstrapTest, tests[i])
	}
}

// newQueryContest is for one of QueryKeys. A bootstrap's p stops at 0.001, so it tests by the normal curve.
func newQueryContest(sides []Side, key Key) contest {
	at, rankings, values := slices.Index(QueryKeys, key), rankEach(sides), make([]float64, len(sides))
	for i, ranking := range rankings {
		if values[i] = math.NaN(); len(ranking.Qualified) > 0 {
			values[i] = ranking.means()[at]
		}
	}
	return contest{values, func(a, b int) float64 {
		sum, squares := 0.0, 2*smallestReversal[at]*smallestReversal[at]
		for i := range rankings[a].Qualified {
			change := rankings[b].Qualified[i].Values[at] - rankings[a].Qualified[i].Values[at]
			sum, squares = sum+change, squares+change*change
		}
		return stats.SignFlipP(sum, squares)
	}}
}
