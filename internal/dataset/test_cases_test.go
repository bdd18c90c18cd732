package dataset

import (
	"slices"
	"testing"

	"parascope/internal/testenv"
)

func TestTestCasesComeFromTheTrainingSideAndRepeatNothing(t *testing.T) {
	data := &Dataset{
		Sentences: []string{"The shop was closed.", "The shop was closed", "The shop was not closed.", "It took 3 days."},
		Pairs:     []Pair{{0, 1, NotParaphrase}, {2, 3, NotParaphrase}},
	}
	trainedOnTheFirst := false
	for seed := range uint64(8) {
		result, err := data.Augment(Recipe{TestCases: 9, Split: 0.5, Seed: seed})
		testenv.Check(t, err)
		for _, text := range result.HeldOut.Sentences {
			if slices.Contains(result.Training.Sentences, text) {
				t.Errorf("with seed %d, %q is on both sides", seed, text)
			}
		}
		if result.Training.Sentences[0] != data.Sentences[0] {
			continue
		}
		trainedOnTheFirst = true
		// The first sentence's negation is held out, and the two final marks are a pair already.
		want := []textPair{
			{"The shop was closed.", "The shop was closed", NotParaphrase},
			{"The shop was closed.", "the shop was closed.", Paraphrase},
			{"The shop was closed", "the shop was closed", Paraphrase},
			{"The shop was closed", "The shop was not closed", NotParaphrase},
		}
		got := textPairs(result.Training)
		missing := slices.ContainsFunc(want, func(pair textPair) bool { return !slices.Contains(got, pair) })
		if missing || len(got) != len(want) || result.TestCases != 3 {
			t.Errorf("with seed %d, added %d: %v", seed, result.TestCases, got)
		}
	}
	if !trainedOnTheFirst {
		t.Error("no seed trained on the first pair")
	}
	// Case, punctuation, contraction, number form, negation and number apply.
	if result, _ := data.Augment(Recipe{TestCases: 1}); result.TestCases != 6 || len(data.Pairs) != 2 {
		t.Errorf("one case of each test gave %v", textPairs(result.Training))
	}
}
