package drift

import (
	"cmp"
	"iter"
	"slices"

	"parascope/internal/base/stats"
)

const (
	// neighbours is how many of the sample's pairs lend their drift to each other pair.
	neighbours = 32
	// enoughGuesses settles a sum over a run, so a larger run takes fewer for each pair.
	enoughGuesses = 400_000
	// largestRatio keeps the odds of scores next to 0 and 1 from overflowing.
	largestRatio = 1e12
)

// lenders carries the sample's drift over to the pairs that were not rescored. A drift is a ratio of odds, since
// rounding moves a logit about equally far whether the score is near 0.5 or piled up at an end. The four drifts of
// a pair are lent together, since they are not independent, and to pairs with much the same score.
type lenders struct {
	all  []lender
	step int // between the neighbours that are asked
}

type lender struct {
	score float64
	ratio Scores // of the odds in fp32 to the run's own
}

func (s Scores) mean() float64 { return (s[original] + s[reversed]) / 2 }

func (l *lenders) add(own, fp32 Scores) {
	next := lender{score: own.mean(), ratio: Scores{1, 1, 1, 1}}
	for i := range own {
		if min(own[i], fp32[i]) > 0 && max(own[i], fp32[i]) < 1 { // a clamped score has no odds
			next.ratio[i] = min(max(fp32[i]/own[i]*((1-own[i])/(1-fp32[i])), 1/largestRatio), largestRatio)
		}
	}
	l.all = append(l.all, next)
}

func (l *lenders) prepare(borrowers int) {
	slices.SortStableFunc(l.all, func(a, b lender) int { return cmp.Compare(a.score, b.score) })
	for l.step = 1; l.step < neighbours && borrowers*neighbours/l.step > enoughGuesses; {
		l.step *= 2
	}
}

// guesses yields what the fp32 scores of the pair with this index could be, with shares that sum to 1.
func (l *lenders) guesses(index int, own Scores) iter.Seq2[Scores, weight] {
	return func(yield func(Scores, weight) bool) {
		at, _ := slices.BinarySearchFunc(l.all, own.mean(), func(each lender, score float64) int {
			return cmp.Compare(each.score, score)
		})
		first := max(0, min(at-neighbours/2, len(l.all)-neighbours))
		near := l.all[first:min(first+neighbours, len(l.all))]
		for i := int(stats.Mix(uint64(index)) % uint64(l.step)); i < len(near); i += l.step {
			if !yield(near[i].undo(own), weight{share: float64(l.step) / float64(len(near))}) {
				return
			}
		}
	}
}

// undo takes the lender's drift off a pair's scores. Scores that are equal to the bit are those of equal inputs
// or of a symmetric model, so they stay equal.
func (l lender) undo(own Scores) (guess Scores) {
	for i, score := range own {
		ratio := l.ratio[slices.Index(own[:], score)]
		if guess[i] = score; ratio != 1 {
			guess[i] = ratio * score / (ratio*score + (1 - score))
		}
	}
	return guess
}
