package design

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/studydata"
)

// Usable returns the sentences of a corpus that can be prompts, tidied and in order.
// It leaves out those that are empty, too long, or repeats.
func Usable(corpus []Prompt) []Prompt {
	usable, seen := []Prompt{}, map[string]bool{"": true}
	for _, prompt := range corpus {
		prompt = Prompt{Line(prompt.Text), Line(prompt.Answer)}
		if folded := studydata.Fold(prompt.Text); !seen[folded] && utf8.RuneCountInString(prompt.Text) <= MaxSentence {
			seen[folded], usable = true, append(usable, prompt)
		}
	}
	return usable
}

// Words returns the length of the prompt, counting what stands between spaces.
func (p Prompt) Words() int { return len(strings.Fields(p.Text)) }

// Sample draws n prompts whose lengths follow those of the corpus, or returns all if there are no more.
//
// It lines the corpus up by length, equal lengths in random order, and steps evenly along it from a random start.
// So every sentence is as likely as any other, and the share of the sample up to any length is
// within 1/n of the corpus's.
func Sample(corpus []Prompt, n int, seed uint64) []Prompt {
	if n >= len(corpus) {
		return corpus
	}
	random := rand.New(rand.NewPCG(seed, 0))
	lengths := make([]int, len(corpus))
	for i, prompt := range corpus {
		lengths[i] = prompt.Words()
	}
	order := random.Perm(len(corpus))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lengths[a], lengths[b]) })

	start, sample := random.IntN(len(corpus)), make([]Prompt, n)
	for i := range sample {
		sample[i] = corpus[order[(start+i*len(corpus))/n]]
	}
	return sample
}

// Draw takes a sample of a corpus's usable sentences, or all of them if size is 0, and gives an account of what it did.
// The source names the corpus.
func Draw(corpus []Prompt, source string, size int, seed uint64) (prompts []Prompt, account string, err error) {
	usable := Usable(corpus)
	if len(usable) == 0 {
		return nil, "", fault.Invalid.Errorf("%s holds no sentence of up to %d characters: give one a line",
			source, MaxSentence)
	}
	prompts, account = usable, "All of "+source+"."
	if 0 < size && size < len(usable) {
		prompts = Sample(usable, size, seed)
		account = fmt.Sprintf("Drawn with the seed %d from the %s of %s, which have %.1f words on average.",
			seed, prose.Plural(len(usable), "sentence"), source, Domain{Prompts: usable}.MeanWords())
	}
	if len(prompts) > MaxPrompts {
		return nil, "", fault.Invalid.Errorf("%s holds %s: give the size of a sample, up to %s",
			source, prose.Plural(len(usable), "sentence"), prose.Count(MaxPrompts))
	}
	if dropped := len(corpus) - len(usable); dropped > 0 {
		account += fmt.Sprintf(" Left out, as repeats or over %s characters: %s.",
			prose.Count(MaxSentence), prose.Count(dropped))
	}
	return prompts, account, nil
}

// MeanWords returns the mean length of the domain's prompts, of which there must be one.
func (d Domain) MeanWords() float64 {
	words := 0
	for _, prompt := range d.Prompts {
		words += prompt.Words()
	}
	return float64(words) / float64(len(d.Prompts))
}
