package dataset

import (
	"fmt"
	"slices"

	"parascope/internal/base/prose"
)

// finish labels the collected pairs, and adds what the user should know about the file.
func (b *builder) finish(opts Options) (*Dataset, error) {
	d := b.data
	d.Sentences = b.sentences.sentences
	if len(d.Pairs) == 0 {
		return nil, b.tooFewPairs()
	}
	rule, err := b.labelRule(opts)
	if err != nil {
		return nil, err
	}
	b.applyLabels(rule)
	malformed := len(d.Skipped) - b.debatable
	if len(d.Pairs) == 0 || (malformed > max(len(d.Pairs), 4) && len(opts.Columns) == 0) {
		return nil, b.tooFewPairs()
	}

	d.Layout.LabelRule = rule.description
	d.Parts = []Part{{Name: b.table.Name(), Pairs: len(d.Pairs)}}
	d.Extra = slices.DeleteFunc(d.Extra, func(c Column) bool { return len(c.text) == 0 })
	if len(d.Extra) == 0 {
		d.Extra = nil
	}
	warnings := []string{b.columns.warning, rule.warning}
	if rows := malformed + len(d.Pairs); malformed*20 > rows {
		warnings = append(warnings,
			fmt.Sprintf("%s of %d gave no pair; check the list of skipped lines.", prose.Plural(malformed, "row"), rows))
	}
	for _, warning := range warnings {
		if warning != "" {
			d.Warnings = append(d.Warnings, b.table.Name()+": "+warning)
		}
	}
	d.Warnings = append(d.Warnings, d.contentWarnings()...)
	return d, nil
}

// applyLabels labels the pairs, and drops those whose label is debatable or unreadable.
func (b *builder) applyLabels(rule labelRule) {
	d := b.data
	dropped := make([]bool, len(d.Pairs))
	for i, from := range b.origins {
		verdict := rule.verdicts[from.label]
		d.Pairs[i].Label = verdict.label
		if verdict.skip == "" {
			continue
		}
		dropped[i] = true
		b.skip(int(from.line), verdict.skip, d.Sentences[d.Pairs[i].A], d.Sentences[d.Pairs[i].B])
		if verdict.debatable {
			b.debatable++
		}
	}
	if slices.Contains(dropped, true) {
		d.drop(dropped)
		slices.SortStableFunc(d.Skipped, func(x, y Skip) int { return x.Line - y.Line })
	}
}

// drop removes the marked pairs, with the sentences that only they use.
func (d *Dataset) drop(dropped []bool) {
	var sentences []string
	numbers := make([]int32, len(d.Sentences)) // the new index plus 1
	renumber := func(old int32) int32 {
		if numbers[old] == 0 {
			sentences = append(sentences, d.Sentences[old])
			numbers[old] = int32(len(sentences))
		}
		return numbers[old] - 1
	}
	pairs, extra := d.Pairs[:0], make([]Column, len(d.Extra))
	for i, pair := range d.Pairs {
		if dropped[i] {
			continue
		}
		pairs = append(pairs, Pair{A: renumber(pair.A), B: renumber(pair.B), Label: pair.Label})
		for c := range extra {
			extra[c].Name = d.Extra[c].Name
			extra[c].add(d.Extra[c].Value(i))
		}
	}
	d.Sentences, d.Pairs, d.Extra = sentences, pairs, extra
}

func (b *builder) tooFewPairs() error {
	d, name := b.data, b.table.Name()
	if len(d.Skipped) == 0 {
		return fmt.Errorf("%s has a header but no rows; check the export that made it", name)
	}
	first := d.Skipped[0]
	if len(d.Pairs) == 0 {
		return fmt.Errorf("%s has no usable pair: line %d, for one, %s. Mend the file, or choose other columns",
			name, first.Line, first.Reason)
	}
	return fmt.Errorf("%s does not read as a table of pairs: %d of its %d rows are unusable. Line %d, for one, %s. "+
		"Mend the file, or name the columns (--columns) to take the other rows",
		name, len(d.Skipped), len(d.Skipped)+len(d.Pairs), first.Line, first.Reason)
}
