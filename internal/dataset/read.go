package dataset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"parascope/internal/tabular"
)

// ReadFile reads the pairs of a table file. If the file is ambiguous, the error is a *Question.
func ReadFile(path string, opts Options) (*Dataset, error) {
	name := cmp.Or(opts.Name, filepath.Base(path))
	t, err := tabular.ReadTable(path, tabular.Options{Name: name, Limits: opts.Limits})
	if err != nil {
		return nil, err
	}
	a, b := t.Column("sentence1", "question1", "#1 String"), t.Column("sentence2", "question2", "#2 String")
	label := t.Column("label", "quality", "is_duplicate")
	if a < 0 || b < 0 {
		return nil, fmt.Errorf("%s has no columns named sentence1 and sentence2", name)
	}
	d := &Dataset{Layout: Layout{Source: t.Source, Header: true, Columns: t.Header, Sentence1: t.Header[a], Sentence2: t.Header[b]}}
	sentences := newSentenceSet()
	for _, row := range t.Rows {
		pair := Pair{A: sentences.add(strings.TrimSpace(row.Cell(a))), B: sentences.add(strings.TrimSpace(row.Cell(b))), Label: Unlabelled}
		if value, err := tabular.ParseNumber(row.Cell(label)); err == nil && (value == 0 || value == 1) {
			pair.Label = Label(value)
		}
		d.Pairs = append(d.Pairs, pair)
	}
	d.Sentences, d.Parts = sentences.sentences, []Part{{Name: name, Pairs: len(d.Pairs)}}
	d.Warnings = d.contentWarnings()
	return d, nil
}
