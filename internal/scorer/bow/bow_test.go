package bow

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func score(a, b string) float64 {
	return New([]string{a, b}).Score(0, 1)
}

// reference/bow_scores.py writes the file.
func TestScoresEqualScikitLearnToTheBit(t *testing.T) {
	file, err := os.Open("testdata/sklearn.jsonl")
	testenv.Check(t, err)
	defer file.Close()
	var sentences []string
	var want []float64
	for decoder := json.NewDecoder(file); decoder.More(); {
		var pair struct {
			A, B  string
			Score float64
		}
		testenv.Check(t, decoder.Decode(&pair))
		sentences, want = append(sentences, pair.A, pair.B), append(want, pair.Score)
	}
	if len(want) < 400 {
		t.Fatalf("only %d reference pairs", len(want))
	}
	model := New(sentences)
	for i := range int32(len(want)) {
		if got := model.Score(2*i, 2*i+1); got != want[i] {
			t.Errorf("%q, %q: got %v, want %v", sentences[2*i], sentences[2*i+1], got, want[i])
		}
	}
}

func TestScoreByHand(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{"dog bites man", "man bites dog", 3.0 / 5},
		{"The Dog!", "the dog", 1},
		{"red a car", "red car", 1}, // a single letter is no word, so the bigram spans it
		{"?", "?", 1},
		{"?", "!", 0},
		{"a", "some words", 0},
	} {
		if got := score(c.a, c.b); got != c.want {
			t.Errorf("%q, %q: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

func TestScoreIsSymmetricAndIndependentOfOtherSentences(t *testing.T) {
	sentence := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"aa", "bb", "AA", "ΟΣ", "c", "é!", "\xff"})),
		func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		a, b := sentence.Draw(t, "a"), sentence.Draw(t, "b")
		model := New([]string{sentence.Draw(t, "other"), a, b})
		got := model.Score(1, 2)
		if got != model.Score(2, 1) || got != score(a, b) || got < 0 || got > 1 || model.Score(1, 1) != 1 {
			t.Fatalf("scores %v, reversed %v, alone %v", got, model.Score(2, 1), score(a, b))
		}
	})
}

func TestBothWaysOfCountingAgree(t *testing.T) {
	words := rapid.SliceOfN(rapid.Int32Range(0, 4), 0, 50)
	rapid.Check(t, func(t *rapid.T) {
		a, b := words.Draw(t, "a"), words.Draw(t, "b")
		if dot(a, b) != dotByCounting(a, b) {
			t.Fatalf("comparing gives %d, counting %d", dot(a, b), dotByCounting(a, b))
		}
	})
}
