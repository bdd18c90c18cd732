package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

// ReadFile reads the pairs of a table file. If the file is ambiguous, the error is a *Question.
func ReadFile(path string, opts Options) (*Dataset, error) {
	reader, err := tabular.Open(path, tabular.Options{
		Name: opts.Name, Sheet: opts.Sheet, Encoding: opts.Encoding, IsHeading: isHeading, Limits: opts.Limits,
	})
	if choice, ok := errors.AsType[*tabular.ChoiceError](err); ok {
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

// maxExtraColumns keeps a table with a column for each dimension of an embedding from filling memory.
const maxExtraColumns = 100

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
	b := &builder{
		table: t, columns: columns, sentences: newSentenceSet(), labels: labelSet{indexes: map[string]int32{}},
		data: &Dataset{Layout: Layout{
			Source: t.Source, Header: t.Header != nil, Columns: t.names,
			Sentence1: t.names[columns.a], Sentence2: t.names[columns.b],
		}},
	}
	if columns.label != noColumn {
		b.data.Layout.Label = t.names[columns.label]
	}
	for i, name := range t.names {
		if !slices.Contains([]int{columns.a, columns.b, columns.label}, i) && !slices.Contains(t.lists, i) &&
			len(b.extra) < maxExtraColumns {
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
		return fmt.Sprintf("has %s where %d are expected", prose.Plural(len(row.Cells), "field"), t.Width)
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
		File: b.table.Name(), Line: line, Reason: reason, Text: prose.Excerpt(strings.Join(cells, " | ")),
	})
}

// trim also removes the byte-order marks and NUL padding that exports leave.
func trim(cell string) string {
	if n := len(cell); n > 0 && cell[0] > ' ' && cell[0] < utf8.RuneSelf && cell[n-1] > ' ' && cell[n-1] < utf8.RuneSelf {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\ufeff' })
}
