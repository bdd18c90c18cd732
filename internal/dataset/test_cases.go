package dataset

import (
	"math/rand/v2"

	"parascope/internal/condition/edits"
)

// withTestCases returns a copy with cases of the behavioural tests, made from its own sentences. It leaves out a case
// that is there already under any label, and one whose edit gives a held-out sentence, as a swap of roles can.
func (d *Dataset) withTestCases(recipe Recipe, heldOut *Dataset) *Dataset {
	grown := d.toGrow()

	const held = -1
	index := make(map[string]int32, len(d.Sentences))
	if heldOut != nil {
		for _, text := range heldOut.Sentences {
			index[text] = held
		}
	}
	for s, text := range d.Sentences {
		index[text] = int32(s)
	}
	listed := make(map[[2]int32]bool, len(d.Pairs))
	unordered := func(a, b int32) [2]int32 { return [2]int32{min(a, b), max(a, b)} }
	for _, pair := range d.Pairs {
		listed[unordered(pair.A, pair.B)] = true
	}

	english := edits.IsEnglish(d.Sentences)
	order := rand.New(rand.NewPCG(recipe.Seed, 1)).Perm(len(d.Sentences))
	for _, edit := range edits.All {
		if edit.NeedsEnglish && !english {
			continue
		}
		label := NotParaphrase
		if edit.Harmless {
			label = Paraphrase
		}
		edits.Offer(edit, d.Sentences, order, recipe.TestCases, func(a int32, text string) bool {
			b, known := index[text]
			if known && (b == held || listed[unordered(a, b)]) {
				return false
			}
			if !known {
				b = int32(len(grown.Sentences))
				index[text], grown.Sentences = b, append(grown.Sentences, text)
			}
			listed[unordered(a, b)] = true
			grown.Pairs = append(grown.Pairs, Pair{A: a, B: b, Label: label})
			return true
		})
	}
	grown.padExtra()
	grown.addPart("test cases", len(grown.Pairs)-len(d.Pairs))
	grown.Warnings = grown.contentWarnings()
	return grown
}
