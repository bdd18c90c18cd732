package metrics

import (
	"math"
	"slices"
	"sort"
)

// Fault is a pair, or a sentence with itself, that shows a fault. A pair that outscores an identical one is
// turned so that the order at fault comes first.
type Fault struct {
	Pair
	Severity float64 // the distance between the two scores at odds, or from the threshold
}

// Worst returns up to n cases behind each figure that counts faults, the most severe first.
// Precision lists the false alarms, and Recall the missed paraphrases.
func Worst(scores Scores, threshold float64, n int) map[Key][]Fault {
	worst := map[Key][]Fault{}
	keep := func(key Key, pair Pair, severity float64) {
		cases := worst[key]
		at := sort.Search(len(cases), func(i int) bool { return cases[i].Severity < severity })
		if at < n && !slices.ContainsFunc(cases, func(kept Fault) bool { return kept.equals(pair) }) {
			worst[key] = slices.Insert(cases, at, Fault{pair, severity})[:min(n, len(cases)+1)]
		}
	}
	overIdentical := map[Label]Key{Paraphrase: ParaphraseOverIdentical, NotParaphrase: NonParaphraseOverIdentical}

	for _, pair := range scores.Pairs {
		if pair.Flips(threshold) {
			keep(ReverseFlips, pair, math.Abs(pair.Original-pair.Reversed))
		}
		switch {
		case pair.Label == Unlabelled:
			continue
		case pair.Label == Paraphrase && pair.Original <= threshold:
			keep(Recall, pair, threshold-pair.Original)
		case pair.Label == NotParaphrase && pair.Original > threshold:
			keep(Precision, pair, pair.Original-threshold)
		}
		switch margins := scores.margins(pair); {
		case margins[0] > 0 && !(margins[1] > margins[0]):
			keep(overIdentical[pair.Label], pair, margins[0])
		case margins[1] > 0:
			keep(overIdentical[pair.Label],
				Pair{A: pair.B, B: pair.A, Label: pair.Label, Original: pair.Reversed, Reversed: pair.Original}, margins[1])
		}
	}
	for sentence, score := range scores.Identical {
		if score <= threshold {
			keep(IdenticalRejected,
				Pair{A: int32(sentence), B: int32(sentence), Label: Unlabelled, Original: score, Reversed: score}, threshold-score)
		}
	}
	return worst
}

// WorstCases returns the n cases that score furthest from the label that they should get, the furthest first.
func WorstCases(cases []Case, expected Label, n int) (worst []Case) {
	for _, c := range cases {
		if len(worst) < n || c.Shortfall(expected) > worst[n-1].Shortfall(expected) {
			at := sort.Search(len(worst), func(i int) bool { return worst[i].Shortfall(expected) < c.Shortfall(expected) })
			worst = slices.Insert(worst, at, c)[:min(n, len(worst)+1)]
		}
	}
	return worst
}

// Shortfall rises as the score moves away from the expected label.
func (c Case) Shortfall(expected Label) float64 {
	if expected == Paraphrase {
		return -c.Score
	}
	return c.Score
}
