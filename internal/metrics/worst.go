package metrics

import (
	"math"
	"slices"
	"sort"
)

// Case is a pair, or a sentence with itself, that shows a fault. A pair that outscores an identical one is
// turned so that the order at fault comes first.
type Case struct {
	Pair
	Severity float64 // the distance between the two scores at odds, or from the threshold
}

// Worst returns up to n cases behind each figure that counts faults, the most severe first.
// Precision lists the false alarms, and Recall the missed paraphrases.
func Worst(scores Scores, threshold float64, n int) map[Key][]Case {
	worst := map[Key][]Case{}
	keep := func(key Key, pair Pair, severity float64) {
		cases := worst[key]
		at := sort.Search(len(cases), func(i int) bool { return cases[i].Severity < severity })
		if at < n && !slices.ContainsFunc(cases, func(kept Case) bool { return kept.Pair == pair }) {
			worst[key] = slices.Insert(cases, at, Case{pair, severity})[:min(n, len(cases)+1)]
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
		case margins[0] > 0 && margins[0] >= margins[1]:
			keep(overIdentical[pair.Label], pair, margins[0])
		case margins[1] > 0:
			keep(overIdentical[pair.Label], Pair{pair.B, pair.A, pair.Label, pair.Reversed, pair.Original}, margins[1])
		}
	}
	for sentence, score := range scores.Identical {
		if score <= threshold {
			keep(IdenticalRejected, Pair{int32(sentence), int32(sentence), Unlabelled, score, score}, threshold-score)
		}
	}
	return worst
}
