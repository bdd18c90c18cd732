package audit

import (
	"cmp"
	"fmt"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
)

// The kinds of example, besides the key of each signal.
const (
	KindRepeats         = "repeats"
	KindDuplicates      = "duplicates"
	KindReversed        = "reversed"
	KindSelfPairs       = "self_pairs"
	KindConflicts       = "conflicts"
	KindSharedPairs     = "shared_pairs"
	KindContradicted    = "contradicted"
	KindSharedSentences = "shared_sentences"
)

var kinds = []string{
	KindRepeats, KindDuplicates, KindReversed, KindSelfPairs, KindConflicts, KindSharedPairs, KindContradicted,
	KindSharedSentences,
}

// Query asks for the pairs behind a figure of the audit.
type Query struct {
	Kind     string `query:"kind" required:"true" doc:"A signal's key, repeats, duplicates, reversed, self_pairs or conflicts; with against, shared_pairs, contradicted or shared_sentences"`
	Band     string `query:"band" doc:"For a signal: only this band"`
	Position int    `query:"position" doc:"For repeats: 1 or 2"`
	Sentence int    `query:"sentence" doc:"For repeats: only the sentence of this number"`
}

// Selection is the rows that a query asks for, in the order to show them.
type Selection struct {
	Title string
	Rows  []int
	audit *Audit
	match *Match
}

// Example is a row with what the audit knows of it.
type Example struct {
	Pair           int    `json:"pair"` // its place in the dataset, from 1
	Sentence1      string `json:"sentence1"`
	Sentence2      string `json:"sentence2"`
	Label          *int   `json:"label"`
	Frequency1     int    `json:"frequency1"`
	Frequency2     int    `json:"frequency2"`
	SharedPartners int    `json:"shared_partners"`
	// Shared says which sentences are in the other dataset, if one is named.
	Shared []bool `json:"shared,omitempty"`
}

// LabelValue returns the label as a dataset has it.
func (e Example) LabelValue() dataset.Label {
	if e.Label == nil {
		return dataset.Unlabelled
	}
	return dataset.Label(*e.Label)
}

// Page returns some of the examples.
func (s Selection) Page(offset, limit int) []Example {
	a, examples := s.audit, []Example{}
	for _, row := range s.Rows[min(offset, len(s.Rows)):min(offset+limit, len(s.Rows))] {
		pair := a.data.Pairs[row]
		example := Example{
			Pair: row + 1, Sentence1: a.data.Sentences[pair.A], Sentence2: a.data.Sentences[pair.B],
			Frequency1: int(a.frequency[pair.A]), Frequency2: int(a.frequency[pair.B]),
			SharedPartners: int(sharedPartners(a, row)),
		}
		if pair.Label != dataset.Unlabelled {
			example.Label = new(int(pair.Label))
		}
		if s.match != nil {
			example.Shared = []bool{s.match.indexInOther[pair.A] >= 0, s.match.indexInOther[pair.B] >= 0}
		}
		examples = append(examples, example)
	}
	return examples
}

// Select finds examples. match, which may be nil, is that of this audit with another.
func (a *Audit) Select(q Query, match *Match) (s Selection, err error) {
	s.audit, s.match = a, match
	switch q.Kind {
	case KindRepeats:
		s.Title, s.Rows, err = a.repeatedRows(q)
	case KindDuplicates:
		s.Title, s.Rows = "Pairs listed more than once in one order",
			a.rowsOfLinks(func(l *link) bool { return max(l.forward, l.backward) > 1 })
	case KindReversed:
		s.Title, s.Rows = "Pairs listed in both orders",
			a.rowsOfLinks(func(l *link) bool { return min(l.forward, l.backward) > 0 })
	case KindSelfPairs:
		s.Title, s.Rows = "Pairs of a sentence with itself", a.rowsOfLinks(func(l *link) bool { return l.low == l.high })
	case KindConflicts:
		s.Title, s.Rows = "Pairs listed with both labels", a.rowsOfLinks((*link).conflicting)
	case KindSharedPairs, KindContradicted, KindSharedSentences:
		if match == nil {
			return s, fault.Invalid.Errorf("%s needs a dataset to compare with: name it as against", q.Kind)
		}
		s.Title, s.Rows = match.sharedRows(q.Kind)
	default:
		s.Title, s.Rows, err = a.signalRows(q)
	}
	return s, err
}

func (a *Audit) rowsWhere(test func(row int, pair dataset.Pair) bool) (rows []int) {
	for row, pair := range a.data.Pairs {
		if test(row, pair) {
			rows = append(rows, row)
		}
	}
	return rows
}

// rowsOfLinks keeps the rows of one pair together.
func (a *Audit) rowsOfLinks(test func(*link) bool) []int {
	g := a.links()
	rows := a.rowsWhere(func(row int, _ dataset.Pair) bool { return test(g.of(row)) })
	return sortRows(rows, func(row int) int64 { return int64(g.ofRow[row]) })
}

// sortRows orders rows by a key, and by their place among equals.
func sortRows(rows []int, key func(row int) int64) []int {
	slices.SortFunc(rows, func(x, y int) int { return cmp.Or(cmp.Compare(key(x), key(y)), x-y) })
	return rows
}

func (a *Audit) repeatedRows(q Query) (string, []int, error) {
	if q.Position != 1 && q.Position != 2 {
		return "", nil, fault.Invalid.Errorf("the position of a sentence is 1 or 2, not %d", q.Position)
	}
	if q.Sentence < 0 || q.Sentence > len(a.data.Sentences) {
		return "", nil, fault.Invalid.Errorf("there is no sentence %d: they are numbered from 1 to %d",
			q.Sentence, len(a.data.Sentences))
	}
	at := func(row int) int32 { return sentenceAt(a.data.Pairs[row], q.Position-1) }
	if q.Sentence > 0 {
		rows := a.rowsWhere(func(row int, _ dataset.Pair) bool { return int(at(row)) == q.Sentence-1 })
		return fmt.Sprintf("Pairs that have the same sentence %d", q.Position), rows, nil
	}
	times := make([]int64, len(a.data.Sentences))
	for row := range a.data.Pairs {
		times[at(row)]++
	}
	rows := a.rowsWhere(func(row int, _ dataset.Pair) bool { return times[at(row)] > 1 })
	return fmt.Sprintf("Pairs whose sentence %d repeats in that position", q.Position),
		sortRows(rows, func(row int) int64 { return -times[at(row)]<<32 + int64(at(row)) }), nil
}

func (m *Match) sharedRows(kind string) (string, []int) {
	title, test := "Pairs with a shared sentence", m.touches
	switch kind {
	case KindSharedPairs:
		title, test = "Shared pairs", func(pair dataset.Pair) bool { return m.linkInOther(pair) != nil }
	case KindContradicted:
		title, test = "Shared pairs with the opposite label", m.contradicts
	}
	return title, m.own.rowsWhere(func(_ int, pair dataset.Pair) bool { return test(pair) })
}

// signalRows lists the highest counts first.
func (a *Audit) signalRows(q Query) (string, []int, error) {
	at := slices.IndexFunc(counts, func(c count) bool { return c.key == q.Kind })
	if at < 0 {
		all := slices.Clone(kinds)
		for _, c := range counts {
			all = append(all, c.key)
		}
		return "", nil, fault.Invalid.Errorf("there are no examples of the kind %.60q: choose one of %q", q.Kind, all)
	}
	within, err := inBand(q.Band)
	if err != nil {
		return "", nil, err
	}
	c := counts[at]
	rows := slices.DeleteFunc(a.measuredRows(), func(row int) bool { return !within(c.of(a, row)) })
	return c.name + ": " + cmp.Or(q.Band, "highest first"),
		sortRows(rows, func(row int) int64 { return -int64(c.of(a, row)) }), nil
}
