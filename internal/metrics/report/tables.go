package report

import (
	"slices"
	"strings"

	"parascope/internal/metrics"
)

// Table is one of the paper's four tables, or that of ranking.
type Table struct {
	Number int
	Title  string
	Rows   []Row
}

// Row is a figure as a table presents it.
type Row struct {
	Key        metrics.Key
	Name       string
	Definition string
	// Column marks the figures that have a column in the paper's tables. A gap shares its rate's.
	Column bool
}

// GapKey returns the key that the gap of this figure has, if it has one.
func (r Row) GapKey() metrics.Key { return r.Key + "_gap" }

// PaperColumns returns the figures that the paper's own table has a column for.
func (t Table) PaperColumns() []Row {
	return slices.DeleteFunc(slices.Clone(t.Rows), func(row Row) bool { return !row.Column })
}

var classification = []Row{
	{metrics.Accuracy, "Accuracy", "Share of labelled pairs, in their original order, on which the verdict is right.", true},
	{metrics.F1, "F1", "Harmonic mean of precision and recall for the paraphrase class.", true},
	{metrics.Precision, "Precision", "Share of the pairs called paraphrases that are.", false},
	{metrics.Recall, "Recall", "Share of the paraphrases that are called so.", false},
	{metrics.AUC, "AUC", "Chance that a paraphrase outscores a non-paraphrase; 50 is a coin toss.", false},
}

// Tables lists Tables 1 to 4.
var Tables = []Table{
	{1, "Tested on the kind of data it was trained on", classification},
	{2, "Tested on other data", classification},
	{3, "Reversed and identical pairs", []Row{
		{metrics.ReverseFlips, "Reverse flips", "Share of all pairs whose verdict changes when the sentences swap places.", true},
		{metrics.IdenticalRejected, "Identical rejected", "Share of distinct sentences not called a paraphrase of themselves.", true},
	}},
	{4, "Pairs that outscore the identical pair", []Row{
		{metrics.ParaphraseOverIdentical, "Paraphrase > identical", "Share of paraphrases (s, s′), taken in both orders, that score above (s, s).", true},
		{metrics.ParaphraseOverIdenticalGap, "Paraphrase gap", "Mean of f(s, s′) − f(s, s) over those violations.", false},
		{metrics.NonParaphraseOverIdentical, "Non-paraphrase > identical", "Share of non-paraphrases (s, s′), taken in both orders, that score above (s, s).", true},
		{metrics.NonParaphraseOverIdenticalGap, "Non-paraphrase gap", "Mean of f(s, s′) − f(s, s) over those violations.", false},
	}},
}

// RowOf returns how the tables present a figure, or a zero Row for an unknown key.
func RowOf(key metrics.Key) Row {
	for _, rows := range [][]Row{classification, Tables[2].Rows, Tables[3].Rows, rankingRows} {
		if at := slices.IndexFunc(rows, func(row Row) bool { return row.Key == key }); at >= 0 {
			return rows[at]
		}
	}
	return Row{}
}

// Setting is the kinds of data that a model was trained and tested on.
type Setting struct {
	TrainedOn []string // empty when the model does not say
	TestedOn  []string
}

// NewSetting reads two lists of families, such as "QQP + PAWS".
func NewSetting(trainedOn, testedOn string) Setting {
	return Setting{Families(trainedOn), Families(testedOn)}
}

// Transfer says whether some of the test data is of a family that the model was not trained on.
func (s Setting) Transfer() bool {
	return len(s.TrainedOn) > 0 && slices.ContainsFunc(s.TestedOn, func(family string) bool {
		return !hasFamily(s.TrainedOn, family)
	})
}

// Tables returns the tables that a run belongs in: 1 or 2, then 3 and 4.
func (s Setting) Tables() []Table {
	if s.Transfer() {
		return Tables[1:]
	}
	return []Table{Tables[0], Tables[2], Tables[3]}
}

// Label names the setting as the paper does, "QQP → PAWS", given the name of the test data.
func (s Setting) Label(tested string) string {
	if len(s.TrainedOn) == 0 {
		return tested
	}
	return JoinFamilies(s.TrainedOn...) + " → " + tested
}

// Families splits a list written with + or commas, dropping repeats in any letter case.
func Families(list string) []string {
	var families []string
	for family := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '+' || r == ',' }) {
		if family = strings.Join(strings.Fields(family), " "); family != "" && !hasFamily(families, family) {
			families = append(families, family)
		}
	}
	return families
}

// JoinFamilies writes families, or lists of them, as one tidy list.
func JoinFamilies(lists ...string) string {
	return strings.Join(Families(strings.Join(lists, "+")), " + ")
}

func hasFamily(families []string, family string) bool {
	return slices.ContainsFunc(families, func(other string) bool { return strings.EqualFold(other, family) })
}
