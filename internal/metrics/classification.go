package metrics

import (
	"math"

	"parascope/internal/base/stats"
)

const (
	noneCalled           = "no labelled pair is called a paraphrase"
	noneLabelledOrCalled = "no pair is labelled or called a paraphrase"
)

// The kinds of outcome of a labelled pair: twice its label, plus its verdict.
const (
	trueNegative = iota
	falsePositive
	falseNegative
	truePositive
)

// Confusion counts the labelled pairs by label and verdict, in their original order.
type Confusion struct {
	TruePositives  int `json:"true_positives"`
	FalsePositives int `json:"false_positives"`
	FalseNegatives int `json:"false_negatives"`
	TrueNegatives  int `json:"true_negatives"`
}

func newConfusion(sorted partition) Confusion {
	n := sorted.counts()
	return Confusion{n[truePositive], n[falsePositive], n[falseNegative], n[trueNegative]}
}

func (r *run) sortByConfusion() partition {
	sorted := newPartition(len(r.Scores.Pairs))
	for i := range r.Scores.Pairs {
		if pair := &r.Scores.Pairs[i]; pair.Label != Unlabelled {
			sorted.put(i, 2*int(pair.Label)+one(r.accepts(i)))
		}
	}
	return sorted
}

// RightVerdicts is accuracy.
func RightVerdicts() Measure {
	return plainShare(noLabels, func(r *run) partition {
		return r.confusion().merge([]int{falsePositive, falseNegative}, []int{trueNegative, truePositive})
	}).measure()
}

// ParaphrasesFound is recall.
func ParaphrasesFound() Measure {
	t := plainShare(noParaphrases, func(r *run) partition {
		return r.confusion().merge([]int{falseNegative}, []int{truePositive})
	})
	t.exact = false
	return needsLabels(t.measure())
}

// NonParaphrasesAccepted is the false-accept rate.
func NonParaphrasesAccepted() Measure {
	return needsLabels(plainShare(noNonParaphrases, func(r *run) partition {
		return r.confusion().merge([]int{trueNegative}, []int{falsePositive})
	}).measure())
}

// RightAmongCalled is precision.
func RightAmongCalled() Measure {
	return ofConfusion(noneCalled,
		func(n counts) float64 { return ratio(n[truePositive], n[truePositive]+n[falsePositive]) },
		func(n counts) *Figure { return Share(n[truePositive], n[truePositive]+n[falsePositive]) })
}

// HarmonicMean is F1.
func HarmonicMean() Measure {
	return ofConfusion(noneLabelledOrCalled, func(n counts) float64 {
		return ratio(2*n[truePositive], 2*n[truePositive]+n[falsePositive]+n[falseNegative])
	}, estimateF1)
}

func estimateF1(n counts) *Figure {
	hits, errors := n[truePositive], n[falsePositive]+n[falseNegative]
	f1 := func(counts []int) float64 { return float64(2*counts[0]) / float64(2*counts[0]+counts[1]) }
	kinds := []int{hits, errors, n[trueNegative]}
	figure := &Figure{Value: f1(kinds), Total: hits + errors + n[trueNegative]}
	if hits > 0 && errors > 0 {
		return figure.within(stats.BootstrapCounts(kinds, f1))
	}
	// Every resample would give 0, or 1. F1 is 2j / (1 + j) for the share j of hits among hits and errors,
	// so Wilson's interval for that share carries over.
	j := stats.Wilson(figure.Value, hits+errors)
	return figure.within(stats.Interval{Low: 2 * j.Low / (1 + j.Low), High: 2 * j.High / (1 + j.High)}, true)
}

func ofConfusion(reason string, value func(counts) float64, estimate func(counts) *Figure) Measure {
	return needsLabels(tally{
		sort: func(r *run) partition { return r.confusion() }, value: value, estimate: estimate, reason: reason,
		opposites: [][2]int{{trueNegative, falsePositive}, {falseNegative, truePositive}},
	}.measure())
}

// needsLabels gives the plainer reason where a dataset has no labels at all.
func needsLabels(m Measure) Measure {
	figure := m.figure
	m.figure = func(r *run) (*Figure, string) {
		if newConfusion(r.confusion()) == (Confusion{}) {
			return nil, noLabels
		}
		return figure(r)
	}
	return m
}

// AreaUnderROC is AUC, with DeLong's interval and test.
func AreaUnderROC() Measure {
	return Measure{figure: figureAUC, compare: compareAUC, contest: newAUCContest}
}

func figureAUC(r *run) (*Figure, string) {
	positives, negatives := r.Scores.byLabel()
	if reason := missingClass(positives, negatives); reason != "" {
		return nil, reason
	}
	auc, interval, ok := stats.AUC(positives, negatives)
	return (&Figure{Value: auc, Total: len(positives) + len(negatives)}).within(interval, ok), ""
}

func compareAUC(p *pairing) (*Difference, string) {
	positives, negatives := p.base.Scores.byLabel()
	if reason := missingClass(positives, negatives); reason != "" {
		return nil, reason
	}
	before, after := stats.NewPlacements(positives, negatives), stats.NewPlacements(p.other.Scores.byLabel())
	return newDifference(after.AUC-before.AUC, deLongTest, stats.DeLong(before, after)), ""
}

func newAUCContest(runs []*run) contest {
	placed := atOnce(runs, func(r *run) stats.Placements {
		if positives, negatives := r.Scores.byLabel(); missingClass(positives, negatives) == "" {
			return stats.NewPlacements(positives, negatives)
		}
		return stats.Placements{AUC: math.NaN()}
	})
	return contest{
		value: func(i int) float64 { return placed[i].AUC },
		p:     func(a, b int) float64 { return stats.DeLong(placed[a], placed[b]).P },
	}
}

// missingClass says why AUC is undefined, if it is.
func missingClass(positives, negatives []float64) string {
	return missingLabel(len(positives), len(negatives))
}

func missingLabel(paraphrases, others int) string {
	switch {
	case paraphrases+others == 0:
		return noLabels
	case paraphrases == 0:
		return noParaphrases
	case others == 0:
		return noNonParaphrases
	}
	return ""
}

// Majority is the accuracy of giving every labelled pair the commoner label, and 0 without labels.
func (c Confusion) Majority() float64 {
	paraphrases, others := c.TruePositives+c.FalseNegatives, c.FalsePositives+c.TrueNegatives
	return float64(max(paraphrases, others)) / float64(max(paraphrases+others, 1))
}

// MostlyParaphrases says whether that label is "paraphrase".
func (c Confusion) MostlyParaphrases() bool {
	return c.TruePositives+c.FalseNegatives > c.FalsePositives+c.TrueNegatives
}

// HasBothLabels says whether the pairs have both.
func (c Confusion) HasBothLabels() bool { return c.Majority() > 0 && c.Majority() < 1 }

// Lopsided says whether the model gives one verdict to over 95% of the pairs, and the other to under a quarter as many
// as have that label. If so, accepts tells which.
func (c Confusion) Lopsided() (lopsided, accepts bool) {
	accepted, rejected := c.TruePositives+c.FalsePositives, c.FalseNegatives+c.TrueNegatives
	rare, deserving := accepted, c.TruePositives+c.FalseNegatives
	if accepts = accepted > rejected; accepts {
		rare, deserving = rejected, c.FalsePositives+c.TrueNegatives
	}
	return c.HasBothLabels() && 20*rare < accepted+rejected && 4*rare < deserving, accepts
}

// NoBetterThanMajority says whether the interval of the fair accuracy reaches down to that of one verdict for all
// pairs.
// It is false without both labels, where no model could do better.
func (s Summary) NoBetterThanMajority() bool {
	accuracy := s.Fair(Accuracy)
	return accuracy != nil && s.Confusion.HasBothLabels() && *accuracy.Low <= s.Confusion.Majority()
}
