package metrics

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var trials = flag.Int("trials", 100, "the trials of each simulation")

// world makes models of one dataset. They share its pairs' difficulty, and each adds noise of its own.
type world struct {
	random     *rand.Rand
	pairs      []Pair
	difficulty []float64
	sharpness  float64 // a high one piles the scores up at 0 and 1
}

func newWorld(seed, pairs int, sharpness float64) world {
	w := world{random: rand.New(rand.NewPCG(uint64(seed), uint64(pairs))), sharpness: sharpness}
	for i := range int32(pairs) {
		w.pairs = append(w.pairs, Pair{A: 2 * i, B: 2*i + 1, Label: Label(w.random.IntN(2))})
		w.difficulty = append(w.difficulty, w.random.NormFloat64())
	}
	return w
}

// model is more often right, and more consistent, the more skill it has.
func (w world) model(skill float64) Side {
	score := func(logit float64) float64 { return 1 / (1 + math.Exp(-w.sharpness*logit)) }
	scores := Scores{Pairs: slices.Clone(w.pairs)}
	for i := range scores.Pairs {
		pair := &scores.Pairs[i]
		logit := skill*float64(2*pair.Label-1) + w.difficulty[i] + 0.7*w.random.NormFloat64()
		pair.Original, pair.Reversed = score(logit+0.5*w.random.NormFloat64()), score(logit+0.5*w.random.NormFloat64())
		scores.Identical = append(scores.Identical, score(2*skill+w.random.NormFloat64()),
			score(2*skill+w.random.NormFloat64()))
	}
	return Side{Scores: scores, Threshold: DefaultThreshold}
}

func TestEqualModelsAreSeldomCalledDifferent(t *testing.T) {
	for _, c := range []struct {
		pairs     int
		sharpness float64
	}{{20, 1}, {100, 1}, {1000, 5}} {
		different, missed, intervals := 0, map[Key]int{}, map[Key]int{}
		for trial := range *trials {
			w := newWorld(trial, c.pairs, c.sharpness)
			found := false
			for key, difference := range InPaper().Compare(w.model(1), w.model(1)).Differences {
				if difference != nil && difference.Low != nil {
					found = found || difference.Verdict != NoClearDifference
					intervals[key]++
					missed[key] += one(*difference.Low > 0 || *difference.High < 0)
				}
			}
			different += one(found)
		}
		t.Logf("%+v: different in %.1f%% of trials; intervals that missed zero: %v", c, 100*ratio(different, *trials), missed)
		if tooMany(different, *trials, 0.05) {
			t.Errorf("%+v: called different in %d of %d trials", c, different, *trials)
		}
		for key, count := range missed {
			if tooMany(count, intervals[key], 0.05) {
				t.Errorf("%+v: %d of %d intervals of %s missed zero", c, count, intervals[key], key)
			}
		}
	}
}

// tooMany says whether a count lies more than three standard errors above this share of the trials.
func tooMany(count, trials int, share float64) bool {
	return float64(count) > share*float64(trials)+3*math.Sqrt(share*(1-share)*float64(trials))
}

func TestAClearlyBetterModelIsFound(t *testing.T) {
	found, trials := map[Key]int{}, *trials/5
	for trial := range trials {
		w := newWorld(trial, 500, 1)
		for key, difference := range InPaper().Compare(w.model(1), w.model(1.6)).Differences {
			found[key] += one(difference != nil && difference.Verdict == Better)
		}
	}
	t.Logf("called better in %d trials: %v", trials, found)
	for _, key := range []Key{Accuracy, F1, AUC, IdenticalRejected} {
		if ratio(found[key], trials) < 0.85 {
			t.Errorf("%s was called better in %d of %d trials", key, found[key], trials)
		}
	}
}

// A gate that allowed exactly the true loss should pass by luck in 2.5% of trials, one tail of the interval.
func TestARealLossIsSeldomRuledOut(t *testing.T) {
	population := newWorld(0, 100_000, 1)
	truth := InPaper().Compare(population.model(1), population.model(0.7)).Differences
	for _, pairs := range []int{30, 300} {
		ruledOut := map[Key]int{}
		for trial := range *trials {
			w := newWorld(trial, pairs, 1)
			for key, d := range InPaper().Compare(w.model(1), w.model(0.7)).Differences {
				if d != nil && d.Low != nil && key.HigherIsBetter() {
					ruledOut[key] += one(*d.Low > truth[key].Value)
				} else if d != nil && d.High != nil {
					ruledOut[key] += one(*d.High < truth[key].Value)
				}
			}
		}
		t.Logf("%d pairs: ruled out in %d trials: %v", pairs, *trials, ruledOut)
		for key, count := range ruledOut {
			if tooMany(count, *trials, 0.025) {
				t.Errorf("%d pairs: the loss in %s was ruled out in %d of %d trials", pairs, key, count, *trials)
			}
		}
	}
}

var rankedKeys = []Key{
	Accuracy, F1, AUC, ReverseFlips, IdenticalRejected, ParaphraseOverIdentical, NonParaphraseOverIdentical,
}

func TestALeaderboardSeldomSeparatesEqualModels(t *testing.T) {
	for _, pairs := range []int{30, 1000} {
		separated := map[Key]int{}
		for trial := range *trials {
			w := newWorld(trial, pairs, 1)
			sides := make([]Side, 8)
			for i := range sides {
				sides[i] = w.model(1)
			}
			for _, key := range rankedKeys {
				separated[key] += one(slices.ContainsFunc(Leaderboard(sides, key), func(rank Rank) bool { return rank.Best > 1 }))
			}
		}
		t.Logf("%d pairs: separated in %d trials: %v", pairs, *trials, separated)
		for key, count := range separated {
			if tooMany(count, *trials, 0.05) {
				t.Errorf("%d pairs: %s separated equal models in %d of %d trials", pairs, key, count, *trials)
			}
		}
	}
}

func TestALeaderboardOfTwentyFindsTheBest(t *testing.T) {
	w := newWorld(1, 3000, 1)
	sides := make([]Side, 20)
	for i := range sides {
		sides[i] = w.model(0.5 + 2*float64(one(i == 7)))
	}
	for _, key := range rankedKeys {
		if ranks := Leaderboard(sides, key); ranks[0] != (Rank{Index: 7, Rank: 1, Best: 1, Worst: 1}) || ranks[1].Best != 2 {
			t.Errorf("%s: %v", key, ranks)
		}
	}
}
