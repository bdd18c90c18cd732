package drift

import (
	"math"

	"parascope/internal/metrics"
)

// tally counts the cases of one rate over a whole run.
type tally struct {
	cases, violations int
	sampled           int     // the cases whose fp32 scores are known
	added, hidden     int     // among those
	expected          float64 // the changes expected among the rest
	gaps, moved       float64 // the margins of the violations, and how far rounding moved them, both summed
}

func (t *tally) count(violation bool) {
	if t.cases++; violation {
		t.violations++
	}
}

// compare sets a case against its fp32 self: known, or one guess of several.
func (t *tally) compare(own, fp32 bool, w weight) {
	if w.known {
		t.sampled++
	}
	switch {
	case own == fp32:
	case !w.known:
		t.expected += w.share
	case own:
		t.added++
	default:
		t.hidden++
	}
}

type weight struct {
	share float64
	known bool
}

var known = weight{1, true}

type tallies struct {
	flips, rejected tally
	overIdentical   [2]tally // by label
}

func tallyRun(run metrics.Side, sample []Rescored) *tallies {
	all := &tallies{}
	all.addPairs(run, sample)
	all.addSentences(run, identicalIn(run.Scores, sample))
	return all
}

// identicalIn returns the fp32 score of each of the sample's sentences with itself.
func identicalIn(run metrics.Scores, sample []Rescored) map[int32]float64 {
	identical := make(map[int32]float64, 2*len(sample))
	for _, rescored := range sample {
		pair := run.Pairs[rescored.Pair]
		identical[pair.A], identical[pair.B] = rescored.FP32[identicalA], rescored.FP32[identicalB]
	}
	return identical
}

func (all *tallies) addPairs(run metrics.Side, sample []Rescored) {
	rescored := make(map[int]Scores, len(sample))
	var lenders lenders
	for _, each := range sample {
		rescored[each.Pair] = each.FP32
		lenders.add(ScoresOf(run.Scores, run.Scores.Pairs[each.Pair]), each.FP32)
	}
	lenders.prepare(len(run.Scores.Pairs))
	for i, pair := range run.Scores.Pairs {
		own := ScoresOf(run.Scores, pair)
		all.flips.count(own.flips(run.Threshold))
		if pair.Label != metrics.Unlabelled {
			for order := range identicalA {
				all.overIdentical[pair.Label].count(own.margin(order) > 0)
				all.overIdentical[pair.Label].gaps += max(own.margin(order), 0)
			}
		}
		if fp32, ok := rescored[i]; ok {
			all.comparePair(pair.Label, run.Threshold, own, fp32, known)
			continue
		}
		for guess, w := range lenders.guesses(i, own) {
			all.comparePair(pair.Label, run.Threshold, own, guess, w)
		}
	}
}

func (all *tallies) comparePair(label metrics.Label, threshold float64, own, fp32 Scores, w weight) {
	all.flips.compare(own.flips(threshold), fp32.flips(threshold), w)
	if label == metrics.Unlabelled {
		return
	}
	t := &all.overIdentical[label]
	for order := range identicalA {
		margin, exact := own.margin(order), fp32.margin(order)
		if t.compare(margin > 0, exact > 0, w); margin > 0 {
			t.moved += w.share * math.Abs(margin-exact)
		}
	}
}

// addSentences treats a sentence as a pair with itself, whose four scores are the same.
func (all *tallies) addSentences(run metrics.Side, rescored map[int32]float64) {
	alone := func(score float64) Scores { return Scores{score, score, score, score} }
	var lenders lenders
	for sentence, own := range run.Scores.Identical {
		if fp32, ok := rescored[int32(sentence)]; ok {
			lenders.add(alone(own), alone(fp32))
		}
	}
	lenders.prepare(len(run.Scores.Identical))
	for sentence, own := range run.Scores.Identical {
		rejected := own <= run.Threshold
		all.rejected.count(rejected)
		if fp32, ok := rescored[int32(sentence)]; ok {
			all.rejected.compare(rejected, fp32 <= run.Threshold, known)
			continue
		}
		for guess, w := range lenders.guesses(sentence, alone(own)) {
			all.rejected.compare(rejected, guess[original] <= run.Threshold, w)
		}
	}
}
