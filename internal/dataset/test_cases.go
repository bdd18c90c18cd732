package dataset

import (
	"math/rand/v2"
	"slices"

	"parascope/internal/condition/edits"
)

// withTestCases returns a copy with cases of the behavioural tests, made from its own sentences. It leaves out a case
// that is there already under any label, and one whose edit gives a held-out sentence, as a swap of roles can.
func (d *Dataset) withTestCases(recipe Recipe, heldOut *Dataset) *Dataset {
	grown := &Dataset{Sentences: slices.Clone(d.Sentences), Parts: slices.Clone(d.Parts)}
	grown.appendExtra(d)
	grown.Pairs = slices.Clone(d.Pairs)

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
		label, left := NotParaphrase, recipe.TestCases
		if edit.Harmless {
			label = Paraphrase
		}
		for i := 0; i < len(order) && left > 0; i++ {
			a := int32(order[i])
			text, ok := edit.Apply(d.Sentences[a])
			b, known := index[text]
			if !ok || known && (b == held || listed[unordered(a, b)]) {
				continue
			}
			if !known {
				b = int32(len(grown.Sentences))
				index[text], grown.Sentences = b, append(grown.Sentences, text)
			}
			listed[unordered(a, b)] = true
			grown.Pairs, left = append(grown.Pairs, Pair{A: a, B: b, Label: label}), left-1
		}
	}
	for c := range grown.Extra {
		grown.Extra[c].padTo(len(grown.Pairs))
	}
	grown.addPart("test cases", len(grown.Pairs)-len(d.Pairs))
	grown.Warnings = grown.contentWarnings()
	return grown
}
