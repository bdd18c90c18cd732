package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parascope/internal/tabular"
)

// ReadFile reads the pairs of a table file. If the file is ambiguous, the error is a *Question.
func ReadFile(path string, opts Options) (*Dataset, error) {
	reader, err := tabular.Open(path, tabular.Options{
		Name: opts.Name, Sheet: opts.Sheet, Encoding: opts.Encoding, IsHeading: isHeading, Limits: opts.Limits,
	})
	if choice := (*tabular.ChoiceError)(nil); errors.As(err, &choice) {
		return nil, choiceQuestion(strings.TrimSuffix(err.Error(), ": "+choice.Error()), choice)
	}
	if err != nil {
		return nil, err
	}
	defer reader.Close()

	t := newTable(reader)
	chosen, err := t.chooseColumns(opts.Columns)
	if err != nil {
		return nil, err
	}
	b := newBuilder(t, chosen)
	for {
		row, err := t.next()
		if errors.Is(err, io.EOF) {
			return b.finish(opts)
		}
		if err != nil {
			return nil, err
		}
		b.add(row)
	}
}

// builder collects a file's rows. What the labels mean is decided at the end, when all of them are known.
type builder struct {
	table   *table
	columns columnChoice

	data      *Dataset
	sentences *sentenceSet
	labels    labelSet
	origins   []origin // one for each pair
	extra     []int    // the table column of each of data.Extra
	debatable int
}

// origin is the line that a pair came from, and its label's index in the labelSet.
type origin struct{ line, label int32 }

func newBuilder(t *table, columns columnChoice) *builder {
	b := &builder{table: t, columns: columns, sentences: newSentenceSet(), data: &Dataset{Layout: Layout{
		Source: t.Source, Header: t.Header != nil, Columns: t.names,
		Sentence1: t.names[columns.a], Sentence2: t.names[columns.b],
	}}}
	if columns.label != noColumn {
		b.data.Layout.Label = t.names[columns.label]
	}
	for i, name := range t.names {
		if !slices.Contains([]int{columns.a, columns.b, columns.label}, i) && !slices.Contains(t.lists, i) {
			b.extra, b.data.Extra = append(b.extra, i), append(b.data.Extra, Column{Name: name})
		}
	}
	return b
}

func (b *builder) add(row tabular.Row) {
	first, second := trim(row.Cell(b.columns.a)), trim(row.Cell(b.columns.b))
	// Both or neither, so that a sentence that only looks like a literal is kept as written.
	if text1, isLiteral := unwrapBytesLiteral(first); isLiteral {
		if text2, isLiteral := unwrapBytesLiteral(second); isLiteral {
			first, second, b.data.Layout.BytesLiterals = trim(text1), trim(text2), true
			if !utf8.ValidString(first) || !utf8.ValidString(second) {
				row.Problem = "has a b'…' literal that is not valid UTF-8"
			}
		}
	}
	if reason := b.fault(row, first, second); reason != "" {
		b.skip(row.Line, reason, row.Cells...)
		return
	}
	b.data.Pairs = append(b.data.Pairs, Pair{A: b.sentences.add(first), B: b.sentences.add(second)})
	b.origins = append(b.origins, origin{line: int32(row.Line), label: b.labels.add(trim(row.Cell(b.columns.label)))})
	for i, column := range b.extra {
		b.data.Extra[i].add(strings.TrimSpace(row.Cell(column)))
	}
}

// fault says why a row gives no pair, or returns "".
func (b *builder) fault(row tabular.Row, first, second string) string {
	t, c := b.table, b.columns
	switch {
	case row.Problem != "":
		return row.Problem
	case len(row.Cells) < t.Width && !b.mayBeShort(row):
		return fmt.Sprintf("has %s where %d are expected", countOf(len(row.Cells), "field"), t.Width)
	case first == "":
		return "has no sentence in " + b.data.Layout.mention(t.names[c.a])
	case second == "":
		return "has no sentence in " + b.data.Layout.mention(t.names[c.b])
	case t.Header != nil && first == t.names[c.a] && second == t.names[c.b]:
		return "repeats the header"
	}
	return ""
}

// mayBeShort tells a row that leaves out its last, optional fields from one that lost a separator.
func (b *builder) mayBeShort(row tabular.Row) bool {
	c, length := b.columns, len(row.Cells)
	switch {
	case length <= max(c.a, c.b):
		return false
	case length <= c.label:
		return b.table.longestRow <= c.label // the header names a label that no row has
	case c.label > max(c.a, c.b) && trim(row.Cells[c.label]) != "":
		return true // a shifted row will not have a readable label
	}
	return 4*b.table.rowsOfLength[length] >= len(b.table.sample)
}

func (b *builder) skip(line int, reason string, cells ...string) {
	b.data.Skipped = append(b.data.Skipped, Skip{
		File: b.table.Name(), Line: line, Reason: reason, Text: tabular.Excerpt(strings.Join(cells, " | ")),
	})
}

// trim also removes the byte-order marks and NUL padding that exports leave.
func trim(cell string) string {
	if n := len(cell); n > 0 && cell[0] > ' ' && cell[0] < utf8.RuneSelf && cell[n-1] > ' ' && cell[n-1] < utf8.RuneSelf {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\ufeff' })
}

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
	warnings := []string{b.columns.warning, rule.warning, b.encodingWarning()}
	if rows := malformed + len(d.Pairs); malformed*20 > rows {
		warnings = append(warnings, fmt.Sprintf("%s of %d gave no pair; check the list of skipped lines.", countOf(malformed, "row"), rows))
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
		return fmt.Errorf("%s has no usable pair: line %d, for one, %s. Mend the file, or choose other columns", name, first.Line, first.Reason)
	}
	return fmt.Errorf("%s does not read as a table of pairs: %d of its %d rows are unusable. Line %d, for one, %s. Mend the file, or name the columns (--columns) to take the other rows",
		name, len(d.Skipped), len(d.Skipped)+len(d.Pairs), first.Line, first.Reason)
}

// encodingWarning shows how an accent came out, since some encodings cannot be told from Windows-1252.
func (b *builder) encodingWarning() string {
	if b.table.Source.Encoding != tabular.Windows1252 {
		return ""
	}
	for _, sentence := range b.data.Sentences {
		for word := range strings.FieldsSeq(sentence) {
			if utf8.RuneCountInString(word) < len(word) {
				return fmt.Sprintf("the text is not UTF-8 and was read as Windows-1252. If %q looks wrong, save the file as UTF-8.", tabular.Excerpt(word))
			}
		}
	}
	return ""
}
