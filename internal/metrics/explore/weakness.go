package explore

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

const (
	maxWeaknesses = 5
	// falseAlarmRate bounds the chance of naming any weakness of a model that has none.
	falseAlarmRate = 0.05
)

// Weakness is a slice on which a figure is worse than on the other pairs, beyond chance.
type Weakness struct {
	Key metrics.Key `json:"key"`
	// Filter and Outcome are the slice and outcome parameters that find the pairs at fault.
	Filter  string `json:"filter"`
	Outcome string `json:"outcome"`
	Text    string `json:"text"`
}

// check is a figure that is tried on every slice.
type check struct {
	key      metrics.Key
	outcome  string
	sentence string
	figure   func(tally) *metrics.Figure
	// faults counts whole pairs, since those are independent and their orders are not.
	faults func(tally) (faulty, pairs int)
}

var checks = []check{
	{
		metrics.Accuracy, wrongOutcome, "Accuracy is %s%% on pairs %s, against %s%% on the rest.",
		tally.accuracy, func(t tally) (int, int) { return t.wrong, t.labelled().pairs() },
	},
	{
		metrics.ReverseFlips, string(metrics.ReverseFlips),
		"The verdict flips on %s%% of pairs %s, against %s%% of the rest.",
		tally.flipRate, func(t tally) (int, int) { return t.flips, t.pairs },
	},
	overIdenticalCheck(metrics.ParaphraseOverIdentical, metrics.Paraphrase, "paraphrase"),
	overIdenticalCheck(metrics.NonParaphraseOverIdentical, metrics.NotParaphrase, "non-paraphrase"),
}

func overIdenticalCheck(key metrics.Key, label metrics.Label, noun string) check {
	return check{
		key, string(key),
		"A " + noun + " outscores the sentence itself in %s%% of comparisons on pairs %s, against %s%% on the rest.",
		func(t tally) *metrics.Figure { return t.byLabel[label].rate() },
		func(t tally) (int, int) { v := t.byLabel[label]; return v[1] + v[2], v.pairs() },
	}
}

// weaknessSearch compares slices with the rest of the dataset, and keeps count of the tests made.
type weaknessSearch struct {
	whole    tally
	tests    int
	suspects []suspect
}

type suspect struct {
	Weakness
	tally tally
	p     float64
	// shortfall is the distance from the near end of the slice's interval to the figure on the rest,
	// which keeps a handful of pairs from outranking a large slice that is nearly as bad.
	shortfall float64
}

func (s *weaknessSearch) try(g grouping, value int, inside tally) {
	outside := s.whole.without(inside)
	for _, c := range checks {
		faulty, pairs := c.faults(inside)
		allFaulty, allPairs := c.faults(s.whole)
		if pairs == 0 || pairs == allPairs || allFaulty == 0 {
			continue
		}
		s.tests++
		own, rest := c.figure(inside), c.figure(outside)
		excess, shortfall := own.Value-rest.Value, *own.Low-rest.Value
		if c.key == metrics.Accuracy {
			excess, shortfall = -excess, rest.Value-*own.High
		}
		if excess <= 0 || faulty*allPairs <= allFaulty*pairs {
			continue
		}
		text := fmt.Sprintf(c.sentence, report.Value(own), describeSlice(g.key, g.values[value]), report.Value(rest))
		s.suspects = append(s.suspects, suspect{
			Weakness{c.key, g.filter(value), c.outcome, text}, inside, fisherTail(faulty, pairs, allFaulty, allPairs), shortfall,
		})
	}
}

// worst keeps the suspects that survive Bonferroni's correction. Where two facets cut out the same
// pairs, it names the first.
func (s *weaknessSearch) worst() []Weakness {
	slices.SortStableFunc(s.suspects, func(a, b suspect) int { return cmp.Compare(b.shortfall, a.shortfall) })
	worst := []Weakness{}
	for i, next := range s.suspects {
		repeats := func(earlier suspect) bool { return earlier.Key == next.Key && earlier.tally == next.tally }
		if len(worst) < maxWeaknesses && next.p*float64(s.tests) < falseAlarmRate &&
			!slices.ContainsFunc(s.suspects[:i], repeats) {
			worst = append(worst, next.Weakness)
		}
	}
	return worst
}

// fisherTail is Fisher's one-sided exact test: the chance that this many pairs, drawn at random from all,
// hold at least this many faulty ones. The count must be above its expectation, where the terms only shrink.
func fisherTail(faulty, pairs, allFaulty, allPairs int) float64 {
	k, drawn, bad, good := float64(faulty), float64(pairs), float64(allFaulty), float64(allPairs-allFaulty)
	term := math.Exp(combin.LogGeneralizedBinomial(bad, k) + combin.LogGeneralizedBinomial(good, drawn-k) -
		combin.LogGeneralizedBinomial(bad+good, drawn))
	sum := 0.0
	for ; sum+term > sum; k++ {
		sum += term
		term *= (bad - k) * (drawn - k) / ((k + 1) * (good - drawn + k + 1))
	}
	return sum
}
