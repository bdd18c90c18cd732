package metrics

import (
	"cmp"
	"math"
	"slices"

	"parascope/internal/base/stats"
)

const jackknifeTest = "paired jackknife"

// precisionCurve is the labelled pairs in groups of equal score, the highest first.
type precisionCurve struct {
	order  []int32 // of the pairs
	levels []level
}

// level counts the pairs that score at least as high as one group.
type level struct{ hits, accepted int }

func (l level) precision() float64 { return ratio(l.hits, l.accepted) }

func newPrecisionCurve(pairs []Pair) (curve precisionCurve) {
	for i, pair := range pairs {
		if pair.Label != Unlabelled {
			curve.order = append(curve.order, int32(i))
		}
	}
	slices.SortFunc(curve.order, func(a, b int32) int { return cmp.Compare(pairs[b].Original, pairs[a].Original) })
	hits := 0
	for i, at := range curve.order {
		if hits += int(pairs[at].Label); i+1 == len(curve.order) || pairs[curve.order[i+1]].Original != pairs[at].Original {
			curve.levels = append(curve.levels, level{hits, i + 1})
		}
	}
	return curve
}

// whole counts all labelled pairs, or says which label they lack.
func (c precisionCurve) whole() (all level, missing string) {
	if len(c.levels) > 0 {
		all = c.levels[len(c.levels)-1]
	}
	return all, missingLabel(all.hits, all.accepted-all.hits)
}

// averaged is an average precision, with how far each pair pulls it. The squares of the pulls sum to its variance,
// which is the infinitesimal jackknife, and takes one pass where a bootstrap would take thousands.
type averaged struct {
	value   float64 // NaN where a label is missing
	pulls   []float64
	whole   level
	missing string
}

func (r *run) averagePrecision() (a averaged) {
	pairs := r.Scores.Pairs
	curve := newPrecisionCurve(pairs)
	if a.whole, a.missing = curve.whole(); a.missing != "" {
		return averaged{value: math.NaN(), missing: a.missing}
	}
	levels, paraphrases := append([]level{{}}, curve.levels...), float64(a.whole.hits)
	for i, l := range curve.levels {
		a.value += float64(l.hits-levels[i].hits) * l.precision()
	}
	a.value, a.pulls = a.value/paraphrases, make([]float64, len(pairs))
	var gain, loss float64 // what one more pair above them does to the precisions at and below this level
	for i, l := range slices.Backward(curve.levels) {
		weight := float64(l.hits-levels[i].hits) / float64(l.accepted)
		gain, loss = gain+weight, loss+weight*l.precision()
		for _, at := range curve.order[levels[i].accepted:l.accepted] {
			a.pulls[at] = (float64(pairs[at].Label)*(l.precision()-a.value+gain) - loss) / paraphrases
		}
	}
	return a
}

// against tests b minus a. As in DeLong's test, the error is never taken below what one pair of the rarer label can do.
func (a averaged) against(b averaged) stats.Test {
	variance := 0.0
	for i, pull := range a.pulls {
		variance += (b.pulls[i] - pull) * (b.pulls[i] - pull)
	}
	rarer := min(a.whole.hits, a.whole.accepted-a.whole.hits)
	return stats.NormalTest(b.value-a.value, max(math.Sqrt(variance), 1/float64(rarer)))
}

// AreaUnderPrecisionRecall is average precision, as scikit-learn defines it.
func AreaUnderPrecisionRecall() Measure {
	return Measure{
		figure: func(r *run) (*Figure, string) {
			a := r.averagePrecision()
			if a.missing != "" {
				return nil, a.missing
			}
			// Wilson's interval for as many cases as would vary so much, and at most for all pairs.
			variance, cases := 0.0, float64(min(a.whole.hits, a.whole.accepted-a.whole.hits))
			for _, pull := range a.pulls {
				variance += pull * pull
			}
			if a.value < 1 && variance > 0 {
				cases = min(a.value*(1-a.value)/variance, float64(a.whole.accepted))
			}
			figure := &Figure{Value: a.value, Total: a.whole.accepted}
			return figure.within(stats.Wilson(a.value, max(1, int(cases))), true), ""
		},
		compare: func(p *pairing) (*Difference, string) {
			both := atOnce([]*run{p.base, p.other}, (*run).averagePrecision)
			if both[0].missing != "" {
				return nil, both[0].missing
			}
			return newDifference(both[1].value-both[0].value, jackknifeTest, both[0].against(both[1])), ""
		},
		contest: func(runs []*run) contest {
			all := atOnce(runs, (*run).averagePrecision)
			return contest{
				value: func(i int) float64 { return all[i].value },
				p:     func(a, b int) float64 { return all[a].against(all[b]).P },
			}
		},
	}
}

// RecallAtPrecision returns, for each of some precisions, the highest recall of any threshold that reaches it.
// Where a label is missing, it gives that reason instead.
func RecallAtPrecision(scores Scores, precisions ...float64) (recalls []*Figure, reason string) {
	curve := newPrecisionCurve(scores.Pairs)
	whole, missing := curve.whole()
	if missing != "" {
		return nil, missing
	}
	for _, least := range precisions {
		hits := 0
		for _, l := range slices.Backward(curve.levels) {
			if l.precision() >= least {
				hits = l.hits
				break
			}
		}
		recalls = append(recalls, newShare(hits, whole.hits))
	}
	return recalls, ""
}
