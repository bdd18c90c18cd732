package dataset

import (
	"fmt"
	"slices"
)

// Recipe says how to make training data from a dataset. The zero Recipe changes nothing.
type Recipe struct {
	Reversed  bool
	Identical bool
	// TestCases is the most cases to add of each built-in behavioural test.
	TestCases int
	// Split is the share of the pairs to hold out, or 0 for none.
	Split float64
	Seed  uint64
}

// Augmented is what a Recipe gives.
type Augmented struct {
	Training *Dataset
	// HeldOut is nil without a split. Nothing is ever added to it.
	HeldOut *Dataset
	// These count the pairs that were added.
	TestCases, Reversed, Identical int
}

// Added counts all the pairs that were added.
func (a Augmented) Added() int { return a.TestCases + a.Reversed + a.Identical }

// Augment splits the dataset first, if asked to, and then adds pairs to the training side. d is left as it is.
// Every error is about the recipe.
func (d *Dataset) Augment(recipe Recipe) (Augmented, error) {
	if recipe.TestCases < 0 {
		return Augmented{}, fmt.Errorf("the number of test cases must be 0 or more, and %d is not", recipe.TestCases)
	}
	result := Augmented{Training: d}
	if recipe.Split != 0 {
		var err error
		if result.Training, result.HeldOut, err = d.Split(recipe.Split, recipe.Seed); err != nil {
			return Augmented{}, err
		}
	}
	if recipe.TestCases > 0 {
		before := len(result.Training.Pairs)
		result.Training = result.Training.withTestCases(recipe, result.HeldOut)
		result.TestCases = len(result.Training.Pairs) - before
	}
	if !recipe.Reversed && !recipe.Identical {
		return result, nil
	}
	base := result.Training
	grown := base.toGrow()
	if recipe.Reversed {
		result.Reversed = grown.addReversed(base)
	}
	if recipe.Identical {
		result.Identical = grown.addIdentical()
	}
	grown.Warnings = grown.contentWarnings()
	result.Training = grown
	return result, nil
}

// toGrow returns a copy to which sentences and pairs can be appended.
func (d *Dataset) toGrow() *Dataset {
	grown := &Dataset{Sentences: slices.Clip(d.Sentences), Parts: slices.Clone(d.Parts)}
	grown.appendExtra(d)
	grown.Pairs = slices.Clone(d.Pairs)
	return grown
}

// addReversed appends (b, a) for each (a, b) of base, unless base has (b, a) under any label. A pair that is
// listed twice is reversed once, or once for each label if they differ, since neither is known to be the right one.
func (d *Dataset) addReversed(base *Dataset) (added int) {
	const inBase = 1 << 3 // the lower bits are the labels added so far
	seen := make(map[[2]int32]uint8, 2*len(base.Pairs))
	for _, pair := range base.Pairs {
		seen[[2]int32{pair.A, pair.B}] = inBase
	}
	for i, pair := range base.Pairs {
		key, label := [2]int32{pair.B, pair.A}, uint8(1)<<(pair.Label+1)
		if seen[key]&(inBase|label) != 0 {
			continue
		}
		seen[key] |= label
		d.Pairs = append(d.Pairs, Pair{A: pair.B, B: pair.A, Label: pair.Label})
		for c := range d.Extra {
			d.Extra[c].add(base.Extra[c].Value(i))
		}
		added++
	}
	d.addPart("reversed pairs", added)
	return added
}

// addIdentical appends (s, s) as a paraphrase for each sentence that is not yet paired with itself.
func (d *Dataset) addIdentical() (added int) {
	present := make([]bool, len(d.Sentences))
	for _, pair := range d.Pairs {
		present[pair.A] = present[pair.A] || pair.A == pair.B
	}
	for s, there := range present {
		if !there {
			d.Pairs = append(d.Pairs, Pair{A: int32(s), B: int32(s), Label: Paraphrase})
			added++
		}
	}
	d.padExtra()
	d.addPart("identical pairs", added)
	return added
}

func (d *Dataset) addPart(name string, pairs int) {
	if pairs > 0 {
		d.Parts = append(d.Parts, Part{Name: name, Pairs: pairs})
	}
}
