package metrics

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// eachRandomModel calls check on small seeded models, whose coarse scores make ties and empty classes common.
func eachRandomModel(t *testing.T, check func(scores Scores)) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		score := func() float64 { return float64(random.IntN(11)) / 10 }
		var scores Scores
		for range 1 + random.IntN(8) {
			scores.Identical = append(scores.Identical, score())
		}
		for range 1 + random.IntN(20) {
			n := int32(len(scores.Identical))
			scores.Pairs = append(
				scores.Pairs,
				Pair{
					A:        random.Int32N(n),
					B:        random.Int32N(n),
					Label:    Label(random.IntN(3) - 1),
					Original: score(),
					Reversed: score(),
				},
			)
		}
		if check(scores); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func TestEveryFigureIsAFractionOrHasAReason(t *testing.T) {
	eachRandomModel(t, func(scores Scores) {
		summary := InPaper().Summarize(Side{Scores: scores, Threshold: DefaultThreshold})
		if _, err := json.Marshal(summary); err != nil { // as it would be for NaN
			t.Error(err)
		}
		for key, figure := range summary.Metrics {
			switch {
			case (figure == nil) != (summary.Undefined[key] != ""):
				t.Errorf("%s = %v with the reason %q", key, figure, summary.Undefined[key])
			case figure == nil || figure.Low == nil:
			case *figure.Low < 0 || *figure.Low > figure.Value+1e-12 || figure.Value > *figure.High+1e-12 || *figure.High > 1:
				t.Errorf("%s = %g in [%g, %g]", key, figure.Value, *figure.Low, *figure.High)
			case figure.Count != nil && *figure.Low == *figure.High:
				t.Errorf("%s claims to be exactly %g", key, figure.Value)
			}
		}
		if !reflect.DeepEqual(summary, InPaper().Summarize(Side{Scores: scores, Threshold: DefaultThreshold})) {
			t.Error("the same scores gave other intervals")
		}
	})
}

func TestTables3And4IgnoreWhichSentenceComesFirst(t *testing.T) {
	eachRandomModel(t, func(scores Scores) {
		turned := Scores{Identical: scores.Identical}
		for _, p := range scores.Pairs {
			turned.Pairs = append(turned.Pairs, Pair{A: p.B, B: p.A, Label: p.Label, Original: p.Reversed, Reversed: p.Original})
		}
		before, after := InPaper().Summarize(Side{Scores: scores, Threshold: DefaultThreshold}),
			InPaper().Summarize(Side{Scores: turned, Threshold: DefaultThreshold})
		for _, key := range []Key{
			ReverseFlips, IdenticalRejected, ParaphraseOverIdentical, ParaphraseOverIdenticalGap, NonParaphraseOverIdentical,
		} {
			if !reflect.DeepEqual(before.Metrics[key], after.Metrics[key]) {
				t.Errorf("%s went from %+v to %+v", key, before.Metrics[key], after.Metrics[key])
			}
		}
	})
}

func TestWorstCasesAreTheTopOfAllCases(t *testing.T) {
	eachRandomModel(t, func(scores Scores) {
		summary := InPaper().Summarize(Side{Scores: scores, Threshold: DefaultThreshold})
		all, top := Worst(scores, DefaultThreshold, 1000), Worst(scores, DefaultThreshold, 2)
		for _, key := range []Key{ReverseFlips, IdenticalRejected, ParaphraseOverIdentical, NonParaphraseOverIdentical} {
			if figure := summary.Metrics[key]; (figure != nil && *figure.Count > 0) != (len(all[key]) > 0) {
				t.Errorf("%s = %+v, with %d cases", key, figure, len(all[key]))
			}
			if !slices.Equal(top[key], all[key][:min(2, len(all[key]))]) {
				t.Errorf("the top of %s is %v, but all are %v", key, top[key], all[key])
			}
		}
		for _, worst := range all[ParaphraseOverIdentical] {
			if worst.Original-scores.Identical[worst.A] != worst.Severity || worst.Severity <= 0 {
				t.Errorf("%+v does not have the order at fault first", worst)
			}
		}
	})
}

func TestWithinTolerance(t *testing.T) {
	scores := Scores{
		Identical: []float64{0.9, 0.9, 0.49999, 0.2},
		Pairs: []Pair{
			{
				A:        0,
				B:        1,
				Label:    Paraphrase,
				Original: 0.90001,
				Reversed: 0.95,
			}, // one doubtful violation of Table 4, and one clear
			{A: 0, B: 1, Label: Unlabelled, Original: 0.50001, Reversed: 0.49999}, // a doubtful flip
			{A: 0, B: 1, Label: NotParaphrase, Original: 0.7, Reversed: 0.3},      // a clear flip
		},
	}
	if got := WithinTolerance(scores, 0.5, 1e-4); got != 3 {
		t.Errorf("got %d, want a violation, a flip and a rejection", got)
	}
}
