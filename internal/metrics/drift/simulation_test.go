package drift

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"parascope/internal/metrics"
)

var trials = flag.Int("trials", 20, "simulated runs for each case")

// simulated is a model's logits for a pair with this label, in the order of Scores.
type simulated func(r *rand.Rand, label metrics.Label) Scores

// flawless is symmetric, and puts each sentence with itself far above any pair.
func flawless(r *rand.Rand, label metrics.Label) Scores {
	logit := min(5, 4*float64(label)-2+2*r.NormFloat64())
	return Scores{logit, logit, 8, 8}
}

// saturated gives a sure paraphrase the very score of an identical pair, which is a tie and no violation.
func saturated(r *rand.Rand, label metrics.Label) Scores {
	s := flawless(r, label)
	return Scores{min(s[0], 3), min(s[1], 3), 3, 3}
}

// hesitant accepts every identical pair, but many only just.
func hesitant(r *rand.Rand, _ metrics.Label) Scores {
	return Scores{-4, -4, 0.001 + r.ExpFloat64(), 0.001 + r.ExpFloat64()}
}

// faulty has all the faults, as the paper's BERT does: it flips about 7% of pairs.
func faulty(r *rand.Rand, label metrics.Label) Scores {
	s := flawless(r, label)
	return Scores{s[0] + 0.5*r.NormFloat64(), s[1] + 0.5*r.NormFloat64(), 3 + 1.5*r.NormFloat64(), 3 + 1.5*r.NormFloat64()}
}

// rounding says how a logit becomes a score, and how far off it is for a standard normal amount.
type rounding struct{ score, offset func(float64) float64 }

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

func linear(logit float64) float64 { return max(0, min(1, 0.5+logit/17)) }

var roundings = map[string]rounding{
	"of logits":            {sigmoid, func(normal float64) float64 { return 0.03 * normal }},
	"biased":               {sigmoid, func(normal float64) float64 { return 0.02*normal - 0.02 }},
	"with outliers":        {sigmoid, func(normal float64) float64 { return 0.01 * normal * normal * normal }},
	"of a regression head": {linear, func(normal float64) float64 { return 0.03 * normal }},
}

// simulate returns a run, the same run in fp32, and its sample.
func simulate(seed, pairs int, model simulated, round rounding) (run, exact metrics.Scores, sample []Rescored) {
	r := rand.New(rand.NewPCG(uint64(seed), uint64(pairs)))
	for i := range int32(pairs) {
		label := metrics.Label(i % 2)
		logits := model(r, label)
		add := func(to *metrics.Scores, offset func() float64) {
			score := func(i int) float64 { return round.score(logits[i] + offset()) }
			to.Pairs = append(to.Pairs, metrics.Pair{A: 2 * i, B: 2*i + 1, Label: label, Original: score(0), Reversed: score(1)})
			to.Identical = append(to.Identical, score(2), score(3))
		}
		add(&run, func() float64 { return round.offset(r.NormFloat64()) })
		add(&exact, func() float64 { return 0 })
	}
	return run, exact, sampleOf(exact)
}

func sampleOf(exact metrics.Scores) (sample []Rescored) {
	for _, i := range Choose(len(exact.Pairs), len(exact.Identical)) {
		sample = append(sample, Rescored{i, ScoresOf(exact, exact.Pairs[i])})
	}
	return sample
}

// hasViolations needs no intervals, which would take most of a simulation's time.
func hasViolations(scores metrics.Scores, key metrics.Key) bool {
	return len(metrics.Worst(scores, 0.5, 1)[key]) > 0
}

func eachSetting(t *testing.T, test func(t *testing.T, pairs int, round rounding)) {
	for name, round := range roundings {
		for _, pairs := range []int{400, 2000} {
			t.Run(fmt.Sprint(name, " on ", pairs), func(t *testing.T) {
				t.Parallel()
				test(t, pairs, round)
			})
		}
	}
}

func TestViolationsThatAreOnlyRoundingAreWarnedOf(t *testing.T) {
	models := map[metrics.Key]simulated{
		metrics.ReverseFlips: flawless, metrics.IdenticalRejected: hesitant, metrics.ParaphraseOverIdentical: saturated,
	}
	eachSetting(t, func(t *testing.T, pairs int, round rounding) {
		for key, model := range models {
			var misleading, warned int
			for seed := range *trials {
				run, _, sample := simulate(seed, pairs, model, round)
				if !hasViolations(run, key) {
					continue
				}
				if misleading++; Measure(metrics.Side{Scores: run, Threshold: 0.5}, sample).Figures[key].WithinNoise {
					warned++
				}
			}
			t.Logf("%s: warned of %d of %d", key, warned, misleading)
			if misleading == 0 || float64(warned) < 0.9*float64(misleading) {
				t.Errorf("%s: rounding made violations in %d runs, and %d were warned of", key, misleading, warned)
			}
		}
	})
}

func TestRealViolationsAreLeftAlone(t *testing.T) {
	eachSetting(t, func(t *testing.T, pairs int, round rounding) {
		warned := map[metrics.Key]int{}
		for seed := range *trials {
			run, _, sample := simulate(seed, pairs, faulty, round)
			for _, key := range Measure(metrics.Side{Scores: run, Threshold: 0.5}, sample).WithinNoise() {
				warned[key]++
			}
		}
		t.Logf("of %d: %v", *trials, warned)
		for _, key := range []metrics.Key{
			metrics.ReverseFlips, metrics.IdenticalRejected, metrics.ParaphraseOverIdentical, metrics.ParaphraseOverIdenticalGap,
		} {
			if warned[key] > *trials/20 {
				t.Errorf("%s: warned in %d of %d runs", key, warned[key], *trials)
			}
		}
	})
}

func TestNoiseIsNearTheShareOfCasesThatTrulyChanged(t *testing.T) {
	for name, round := range roundings {
		const pairs = 40_000
		run, exact, sample := simulate(1, pairs, faulty, round)
		changed := 0
		for i, pair := range run.Pairs {
			if ScoresOf(run, pair).flips(0.5) != ScoresOf(exact, exact.Pairs[i]).flips(0.5) {
				changed++
			}
		}
		estimate := Measure(metrics.Side{Scores: run, Threshold: 0.5}, sample).Figures[metrics.ReverseFlips].Noise * pairs
		t.Logf("%s: estimated %.0f, truly %d", name, estimate, changed)
		if ratio := estimate / float64(changed); ratio < 0.6 || ratio > 1.6 {
			t.Errorf("%s: %.0f pairs were expected to change, and %d did", name, estimate, changed)
		}
	}
}

func BenchmarkMeasure(b *testing.B) {
	run, _, sample := simulate(1, 400_000, faulty, roundings["of logits"])
	for b.Loop() {
		Measure(metrics.Side{Scores: run, Threshold: 0.5}, sample)
	}
}
