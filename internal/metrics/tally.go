package metrics

import (
	"math"
	"math/bits"
)

// maxKinds is the most kinds of outcome that a figure tells apart.
const maxKinds = 4

// The kinds of outcome of a labelled pair: twice its label, plus its verdict.
const (
	trueNegative = iota
	falsePositive
	falseNegative
	truePositive
)

// notACase is the kind of a pair that a figure leaves out.
const notACase = -1

// tally defines a figure that depends only on how many cases have each kind of outcome.
type tally struct {
	sort  func(Side) partition
	value func(n [maxKinds]int) float64 // NaN when undefined
	// opposites lists the kinds that a case can move between when it goes wholly right or wrong.
	opposites [][2]int
	reason    string // for being undefined
}

var tallies = map[Key]tally{
	Accuracy: shareOf(noLabels, sortPairs(func(side *Side, pair Pair) int {
		if pair.Label == Unlabelled {
			return notACase
		}
		return one((pair.Original > side.Threshold) == (pair.Label == Paraphrase))
	})),
	F1: ofConfusion(noneLabelledOrCalled, func(n [maxKinds]int) float64 {
		return ratio(2*n[truePositive], 2*n[truePositive]+n[falsePositive]+n[falseNegative])
	}),
	Precision: ofConfusion(noneCalled, func(n [maxKinds]int) float64 {
		return ratio(n[truePositive], n[truePositive]+n[falsePositive])
	}),
	Recall: shareOf(noParaphrases, sortPairs(func(side *Side, pair Pair) int {
		if pair.Label != Paraphrase {
			return notACase
		}
		return one(pair.Original > side.Threshold)
	})),
	ReverseFlips: shareOf(noPairs, sortPairs(func(side *Side, pair Pair) int { return one(pair.Flips(side.Threshold)) })),
	IdenticalRejected: shareOf(noPairs, func(side Side) partition {
		sorted := newPartition(len(side.Scores.Identical))
		for i, score := range side.Scores.Identical {
			sorted.put(i, one(score <= side.Threshold))
		}
		return sorted
	}),
	ParaphraseOverIdentical:    overIdentical(Paraphrase, noParaphrases),
	NonParaphraseOverIdentical: overIdentical(NotParaphrase, noNonParaphrases),
	SelfFirst:                  selfFirst,
}

// shareOf defines the share of cases of kind 1, where the rest are of kind 0.
func shareOf(reason string, sort func(Side) partition) tally {
	return tally{sort, func(n [maxKinds]int) float64 { return ratio(n[1], n[0]+n[1]) }, [][2]int{{0, 1}}, reason}
}

func ofConfusion(reason string, value func(n [maxKinds]int) float64) tally {
	sort := sortPairs(func(side *Side, pair Pair) int {
		if pair.Label == Unlabelled {
			return notACase
		}
		return 2*int(pair.Label) + one(pair.Original > side.Threshold)
	})
	return tally{sort, value, [][2]int{{trueNegative, falsePositive}, {falseNegative, truePositive}}, reason}
}

// overIdentical defines a rate of Table 4. A pair's kind is the number of its orders in violation.
func overIdentical(label Label, reason string) tally {
	sort := sortPairs(func(side *Side, pair Pair) int {
		if pair.Label != label {
			return notACase
		}
		margins := side.Scores.margins(pair)
		return one(margins[0] > 0) + one(margins[1] > 0)
	})
	return tally{sort, func(n [maxKinds]int) float64 { return ratio(n[1]+2*n[2], 2*(n[0]+n[1]+n[2])) }, [][2]int{{0, 2}}, reason}
}

func ratio(count, total int) float64 {
	if total == 0 {
		return math.NaN()
	}
	return float64(count) / float64(total)
}

// partition has a bit for each case in the set of its kind, so that two runs are crossed 64 cases at a time.
type partition [maxKinds][]uint64

func newPartition(cases int) (p partition) {
	for kind := range p {
		p[kind] = make([]uint64, (cases+63)/64)
	}
	return p
}

func sortPairs(kindOf func(*Side, Pair) int) func(Side) partition {
	return func(side Side) partition {
		sorted := newPartition(len(side.Scores.Pairs))
		for i, pair := range side.Scores.Pairs {
			if kind := kindOf(&side, pair); kind != notACase {
				sorted.put(i, kind)
			}
		}
		return sorted
	}
}

func (p *partition) put(index, kind int) { p[kind][index/64] |= 1 << (index % 64) }

func (p *partition) counts() (n [maxKinds]int) {
	for kind, set := range p {
		n[kind] = overlap(set, set)
	}
	return n
}

func overlap(a, b []uint64) (count int) {
	for i, word := range a {
		count += bits.OnesCount64(word & b[i])
	}
	return count
}

// crossing counts cases by their kind in the base run and in the other, at cell(base, other).
type crossing []int

func cell(base, other int) int { return base*maxKinds + other }

func cross(base, other partition) crossing {
	crossed := make(crossing, maxKinds*maxKinds)
	for from := range base {
		for to := range other {
			crossed[cell(from, to)] = overlap(base[from], other[to])
		}
	}
	return crossed
}

// change is the figure of the other run minus that of the base run.
func (t tally) change(crossed []int) float64 {
	var base, other [maxKinds]int
	for at, count := range crossed {
		base[at/maxKinds] += count
		other[at%maxKinds] += count
	}
	return t.value(other) - t.value(base)
}

// padded adds one imagined case moving each way between opposite kinds. Resampling can only repeat what it has seen:
// without these, runs that seldom disagree would look surely equal, or surely different.
func (t tally) padded(crossed crossing) crossing {
	padded := append(crossing(nil), crossed...)
	for _, kinds := range t.opposites {
		padded[cell(kinds[0], kinds[1])]++
		padded[cell(kinds[1], kinds[0])]++
	}
	return padded
}
