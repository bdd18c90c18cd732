package layout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"parascope/internal/dataset/tabular"
)

var (
	positiveName = regexp.MustCompile(`^pos(itives?)?(_?(\d+|text|sentence))?$`)
	negativeName = regexp.MustCompile(`^(hard_?)?neg(atives?)?(_?(\d+|text|sentence))?$`)
)

// triplets are a text with those that match it and those that do not, singly or in lists, as sentence-transformers,
// BGE and SimCSE train on.
func triplets(t Table) *Shape {
	anchor := t.column("anchor", "query", "sent0", "question", "sentence", "text", "anchor_text", "original")
	positives, negatives := t.where(positiveName.MatchString), t.where(negativeName.MatchString)
	if anchor == t.column("sent0") {
		positives = t.all("sent1")
	}
	isText := func(cell string) bool {
		return strings.ContainsFunc(cell, unicode.IsLetter) &&
			!slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(cell))
	}
	if anchor < 0 || positives == nil || !t.mostly(positives[0], isText) ||
		(negatives == nil && t.column("label", "score") >= 0) {
		return nil
	}
	return &Shape{
		Name: "triplets", Added: []string{"candidate", "is_positive"},
		Sentences: []int{anchor, len(t.Header)}, Labels: []int{len(t.Header) + 1},
		Spent: slices.Concat(positives, negatives, t.all("pos_scores", "neg_scores", "label")),
		Rows: func(row tabular.Row) (pairs []tabular.Row) {
			add := func(columns []int, label string) {
				for _, column := range columns {
					for _, text := range items(row.Cell(column)) {
						pairs = append(pairs, with(row, text, label))
					}
				}
			}
			add(positives, "1")
			if add(negatives, "0"); pairs == nil {
				return []tabular.Row{with(row, "", "")}
			}
			return pairs
		},
	}
}
