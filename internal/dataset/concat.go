package dataset

import "slices"

// Concat returns the pairs of all the parts, in order. The parts are left as they are.
// Extra columns are matched by name, and are empty for the pairs of a part that lacks them.
func Concat(parts ...*Dataset) *Dataset {
	if len(parts) == 1 {
		same := *parts[0]
		return &same
	}
	joined := &Dataset{}
	sentences := newSentenceSet()
	for _, part := range parts {
		indexes := make([]int32, len(part.Sentences))
		for i, sentence := range part.Sentences {
			indexes[i] = sentences.add(sentence)
		}
		joined.appendExtra(part)
		for _, pair := range part.Pairs {
			joined.Pairs = append(joined.Pairs, Pair{A: indexes[pair.A], B: indexes[pair.B], Label: pair.Label})
		}
		joined.Parts = append(joined.Parts, part.Parts...)
		joined.Skipped = append(joined.Skipped, part.Skipped...)
		joined.Warnings = append(joined.Warnings, part.readingWarnings()...)
	}
	joined.padExtra()
	joined.Sentences = sentences.sentences
	joined.Warnings = append(joined.Warnings, joined.contentWarnings()...)
	return joined
}

// appendExtra adds the extra values of a part whose pairs are about to be appended.
func (d *Dataset) appendExtra(part *Dataset) {
	for _, column := range part.Extra {
		at := slices.IndexFunc(d.Extra, func(c Column) bool { return c.Name == column.Name && len(c.ends) <= len(d.Pairs) })
		if at < 0 {
			at = len(d.Extra)
			d.Extra = append(d.Extra, Column{Name: column.Name})
		}
		d.Extra[at].padTo(len(d.Pairs))
		for pair := range part.Pairs {
			d.Extra[at].add(column.Value(pair))
		}
	}
}

// padExtra gives the pairs that have no extra values empty ones.
func (d *Dataset) padExtra() {
	for c := range d.Extra {
		d.Extra[c].padTo(len(d.Pairs))
	}
}

// readingWarnings returns the warnings about the file itself, which name it. Those about the
// pairs may not hold for a concatenation: two files of one class each can make a balanced whole.
func (d *Dataset) readingWarnings() []string {
	aboutContent := d.contentWarnings()
	return slices.DeleteFunc(slices.Clone(d.Warnings), func(w string) bool { return slices.Contains(aboutContent, w) })
}
