package explore

import (
	"fmt"
	"math"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

const (
	// fewestToCompare pairs are needed on each side before a difference in shared words counts.
	fewestToCompare = 5
	// clearDifference is in standard errors.
	clearDifference = 3
	// Mistakes whose mean share of words lies beyond these bounds need nothing to be compared with.
	nearlyAllWords, hardlyAnyWords = 80, 20
)

// Mistake is one of the two ways in which a verdict can be wrong, with what the pairs' words say of it.
type Mistake struct {
	Outcome string `json:"outcome"` // the parameter that finds the pairs
	Count   int    `json:"count"`
	Total   int    `json:"total"` // the pairs with that label
	// ByWords says that the mistakes go with the share of words that the two sentences have in common.
	ByWords bool   `json:"by_words"`
	Text    string `json:"text"`
}

// mistakeKinds is indexed by metrics.Label.
var mistakeKinds = [2]struct {
	outcome, verb, noun, rightly, cause string
	// telling says whether a mean share of words would mislead by itself; direction is the sign of a misleading excess.
	telling   func(mean float64) bool
	direction float64
}{
	metrics.NotParaphrase: {
		"false_positive", "accepts", "non-paraphrase", "rejects", "Shared words seem to mislead it",
		func(mean float64) bool { return mean >= nearlyAllWords }, 1,
	},
	metrics.Paraphrase: {
		"false_negative", "misses", "paraphrase", "finds", "Different wording seems to mislead it",
		func(mean float64) bool { return mean < hardlyAnyWords }, -1,
	},
}

// shares sums up the percentages of words in common of some pairs.
type shares struct{ pairs, sum, squares int }

func (s shares) mean() float64 { return float64(s.sum) / float64(s.pairs) }

// squaredError is the variance of the mean.
func (s shares) squaredError() float64 {
	n := float64(s.pairs)
	return max(float64(s.squares)/n-s.mean()*s.mean(), 0) / (n - 1)
}

// Mistakes describes the kinds of wrong verdict that a run has, the commoner first.
func (ix *Index) Mistakes(side metrics.Side) []Mistake {
	var wrong, right [2]shares
	overlap := ix.wording().overlap
	for i, pair := range side.Scores.Pairs {
		if pair.Label == metrics.Unlabelled {
			continue
		}
		group := &wrong[pair.Label]
		if (pair.Original > side.Threshold) == (pair.Label == metrics.Paraphrase) {
			group = &right[pair.Label]
		}
		share := int(overlap[i])
		group.pairs, group.sum, group.squares = group.pairs+1, group.sum+share, group.squares+share*share
	}
	found := []Mistake{}
	for label := range mistakeKinds {
		if wrong[label].pairs > 0 {
			found = append(found, describeMistake(metrics.Label(label), wrong[label], right[label]))
		}
	}
	slices.SortStableFunc(found, func(a, b Mistake) int { return b.Count - a.Count })
	return found
}

func describeMistake(label metrics.Label, wrong, right shares) Mistake {
	kind := mistakeKinds[label]
	m := Mistake{Outcome: kind.outcome, Count: wrong.pairs, Total: wrong.pairs + right.pairs}
	m.Text = fmt.Sprintf("The model %s %s of %s.", kind.verb, prose.Count(m.Count), prose.Plural(m.Total, kind.noun))
	against := ""
	switch {
	case wrong.pairs < fewestToCompare:
	case right.pairs >= fewestToCompare &&
		kind.direction*(wrong.mean()-right.mean()) > clearDifference*math.Sqrt(wrong.squaredError()+right.squaredError()):
		m.ByWords, against = true, fmt.Sprintf(", against %.0f%% in those that it %s", right.mean(), kind.rightly)
	case wrong.pairs > right.pairs: // as on PAWS, where all pairs share their words and so none can differ
		m.ByWords = kind.telling(wrong.mean())
	}
	if m.ByWords {
		m.Text += fmt.Sprintf(" %s: those pairs have %.0f%% of their words in common on average%s.",
			kind.cause, wrong.mean(), against)
	}
	return m
}
