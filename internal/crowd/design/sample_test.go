package design

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func corpusOf(lengths ...int) (corpus []Prompt) {
	for i, words := range lengths {
		corpus = append(corpus, Prompt{Text: fmt.Sprint(i, strings.Repeat(" word", words-1))})
	}
	return corpus
}

func TestASamplesLengthsFollowTheCorpus(t *testing.T) {
	shareUpTo := func(prompts []Prompt, words int) float64 {
		longer := slices.DeleteFunc(slices.Clone(prompts), func(p Prompt) bool { return p.Words() <= words })
		return 1 - float64(len(longer))/float64(len(prompts))
	}
	rapid.Check(t, func(t *rapid.T) {
		corpus := corpusOf(rapid.SliceOfN(rapid.IntRange(1, 30), 1, 300).Draw(t, "lengths")...)
		n, seed := rapid.IntRange(1, len(corpus)).Draw(t, "n"), rapid.Uint64().Draw(t, "seed")
		sample := Sample(corpus, n, seed)
		if len(Usable(sample)) != n || !slices.Equal(sample, Sample(corpus, n, seed)) {
			t.Fatalf("drew %v", sample)
		}
		for words := range 31 {
			if gap := math.Abs(shareUpTo(sample, words) - shareUpTo(corpus, words)); gap >= 1/float64(n) {
				t.Fatalf("the shares up to %d words differ by %v", words, gap)
			}
		}
	})
}

func TestEverySentenceIsAsLikelyAsAnyOther(t *testing.T) {
	corpus, drawn := corpusOf(1, 1, 1, 1, 2, 3, 3, 9, 20, 20), map[Prompt]int{}
	for seed := range uint64(10_000) {
		for _, prompt := range Sample(corpus, 3, seed) {
			drawn[prompt]++
		}
	}
	for _, prompt := range corpus {
		if count := drawn[prompt]; count < 2800 || count > 3200 { // over four standard deviations
			t.Errorf("%q was drawn %d times in 10,000", prompt.Text, count)
		}
	}
}

func TestUsableLeavesOutWhatCannotBeAPrompt(t *testing.T) {
	got := Usable([]Prompt{
		{Text: "\ufeff Is it\u00a0far? ", Answer: " \x1b[32mno\x1b[0m "}, {Text: "is it FAR?"}, {Text: "\t"},
		{Text: strings.Repeat("x", 1001)},
	})
	if !slices.Equal(got, []Prompt{{"Is it far?", "no"}}) {
		t.Errorf("got %q", got)
	}
}
