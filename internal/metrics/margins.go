package metrics

import (
	"math"

	"parascope/internal/base/stats"
)

const (
	noViolations = "there are no violations"
	// minViolatingPairs is the least that each run needs before gaps are tested.
	minViolatingPairs = 5
)

var noneLabelled = map[Label]string{Paraphrase: noParaphrases, NotParaphrase: noNonParaphrases}

// ShareOverIdentical is a rate of Table 4. It resamples pairs, each of a kind by how many of its orders are violations.
func ShareOverIdentical(label Label) Measure {
	return tally{
		sort: func(r *run) partition {
			sorted := newPartition(len(r.Scores.Pairs))
			for i, pair := range r.Scores.Pairs {
				if pair.Label == label {
					margins := r.Scores.margins(pair)
					sorted.put(i, one(margins[0] > 0)+one(margins[1] > 0))
				}
			}
			return sorted
		},
		value:    func(n counts) float64 { return ratio(n[1]+2*n[2], 2*(n[0]+n[1]+n[2])) },
		estimate: estimateOverIdentical, opposites: [][2]int{{0, 2}}, reason: noneLabelled[label],
	}.measure()
}

func estimateOverIdentical(n counts) *Figure {
	pairs := n[0] + n[1] + n[2]
	share := newShare(n[1]+2*n[2], 2*pairs)
	if max(n[0], n[1], n[2]) == pairs { // resampling pairs that are all alike would claim certainty
		return share.within(stats.Wilson(share.Value, pairs), true)
	}
	return share.within(stats.BootstrapCounts(n[:3], func(n []int) float64 {
		return float64(n[1]+2*n[2]) / float64(2*pairs)
	}))
}

// MeanGap is a gap of Table 4: the mean margin of the violations.
func MeanGap(label Label) Measure {
	return Measure{
		figure:  func(r *run) (*Figure, string) { return figureGap(r.Scores, label) },
		compare: func(p *pairing) (*Difference, string) { return compareGaps(p.base.Scores, p.other.Scores, label) },
	}
}

func figureGap(scores Scores, label Label) (*Figure, string) {
	var (
		pairs     int
		violating []stats.Cluster
		all       stats.Cluster
	)
	for _, pair := range scores.Pairs {
		if pair.Label != label {
			continue
		}
		pairs++
		if own := scores.violations(pair); own.Count > 0 {
			violating = append(violating, own)
			all.Sum, all.Count = all.Sum+own.Sum, all.Count+own.Count
		}
	}
	switch {
	case pairs == 0:
		return nil, noneLabelled[label]
	case all.Count == 0:
		return nil, noViolations
	}
	figure := &Figure{Value: all.Mean(), Total: all.Count}
	if len(violating) > 1 {
		figure.within(stats.BootstrapMean(violating, pairs))
	}
	return figure, ""
}

func compareGaps(base, other Scores, label Label) (*Difference, string) {
	var (
		clusters               []stats.PairedCluster
		total                  stats.PairedCluster
		pairs, inBase, inOther int
		widest                 stats.Cluster // the pair with the largest mean violation in either run
	)
	for i, pair := range base.Pairs {
		if pair.Label != label {
			continue
		}
		pairs++
		own := stats.PairedCluster{Base: base.violations(pair), Other: other.violations(other.Pairs[i])}
		if own.Base.Count+own.Other.Count == 0 {
			continue
		}
		clusters = append(clusters, own)
		total.Add(own)
		inBase, inOther = inBase+one(own.Base.Count > 0), inOther+one(own.Other.Count > 0)
		for _, cluster := range [2]stats.Cluster{own.Base, own.Other} {
			if cluster.Count > 0 && (widest.Count == 0 || cluster.Mean() > widest.Mean()) {
				widest = cluster
			}
		}
	}
	if inBase == 0 || inOther == 0 {
		return nil, blame(noViolations, inBase == 0, inOther == 0)
	}
	value := total.Other.Mean() - total.Base.Mean()
	if min(inBase, inOther) >= minViolatingPairs {
		// Each run is given one imagined violation, for the reason that tallies are padded.
		clusters = append(clusters, stats.PairedCluster{Base: widest}, stats.PairedCluster{Other: widest})
		const rounding = 1e-12 // all the spread there is when every violation has one size
		if test, ok := stats.BootstrapMeansTest(clusters, pairs+2); ok && test.Interval.High-test.Interval.Low > rounding {
			return newDifference(value, bootstrapTest, test), ""
		}
	}
	return &Difference{Value: value, P: 1, PHolm: 1, Verdict: NoClearDifference, Test: noTest}, ""
}

// WithinTolerance counts the violations of Tables 3 and 4 that a scoring error of this size could explain.
func WithinTolerance(scores Scores, threshold, tolerance float64) int {
	count := 0
	for _, pair := range scores.Pairs {
		if pair.Flips(threshold) && math.Abs(pair.Original-pair.Reversed) <= tolerance {
			count++
		}
		for _, margin := range scores.margins(pair) {
			if pair.Label != Unlabelled && margin > 0 && margin <= tolerance {
				count++
			}
		}
	}
	for _, score := range scores.Identical {
		if score <= threshold && threshold-score < tolerance {
			count++
		}
	}
	return count
}
