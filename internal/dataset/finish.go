package dataset

import (
	"fmt"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

// finish labels the collected pairs, and asks before it lets many rows go, or takes many placeholders for text.
func (b *builder) finish() (*Dataset, error) {
	d := b.data
	d.Sentences = b.sentences.sentences
	if len(d.Pairs) == 0 {
		return nil, b.tooFewPairs()
	}
	rule, err := b.labelRule()
	if err != nil {
		return nil, err
	}
	b.applyLabels(rule)
	if len(d.Pairs) == 0 {
		return nil, b.tooFewPairs()
	}
	if rule.classes {
		d.Layout.Values = b.labels.counts(func(v labelValue) string { return meanings[rule.verdicts[v.index]] })
	}
	lost, rows := len(d.Skipped)-b.excused, len(d.Skipped)+len(d.Pairs)
	if tabular.IsLargeLoss(lost, rows) && !b.opts.SkipBadRows {
		return nil, b.askSkips(lost, rows)
	}
	if pairs, examples := d.placeholders(); tabular.IsLargeLoss(pairs, rows) && b.opts.Placeholders == "" {
		text := fmt.Sprintf("In %s of %s, a sentence is only %s. Are those gaps, to be skipped, or text to be kept?",
			prose.Count(pairs), prose.Plural(rows, "row"), quoteList(examples))
		q := b.askAboutPairs(QuestionPlaceholders, text, "Use --placeholders skip or --placeholders keep.")
		q.Values = d.Layout.Values
		return nil, q
	}

	d.Layout.LabelRule = rule.description
	d.Parts = []Part{{Name: b.table.Name(), Pairs: len(d.Pairs)}}
	d.Extra = slices.DeleteFunc(d.Extra, func(c Column) bool { return len(c.text) == 0 })
	if len(d.Extra) == 0 {
		d.Extra = nil
	}
	if tabular.IsLargeLoss(lost, rows) {
		d.Warnings = []string{fmt.Sprintf("%s: %s of %d gave no pair; check the list of skipped lines.",
			b.table.Name(), prose.Plural(lost, "row"), rows)}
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
			b.excused++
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
	return fmt.Errorf("%s has no usable pair: line %d, for one, %s. Mend the file, or choose other columns",
		name, first.Line, first.Reason)
}

func (b *builder) askSkips(lost, rows int) *Question {
	skipped := b.data.Skipped[:min(len(b.data.Skipped), maxListedValues)]
	q := b.askAboutPairs(QuestionSkips, fmt.Sprintf("%s of its %s cannot be read and would be skipped. "+
		"Line %d, for one, %s. Go on without them?",
		prose.Count(lost), prose.Plural(rows, "row"), skipped[0].Line, skipped[0].Reason),
		"Mend the file, or use --skip-bad-rows, which lists them.")
	q.Skipped, q.Values = skipped, b.data.Layout.Values
	return q
}
