package uploaded

import (
	"regexp"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

var (
	scoreHeadings = []string{
		"score",
		"scores",
		"probability",
		"prob",
		"similarity",
		"cosine",
		"logit",
		"prediction",
		"predicted",
		"pred",
		"verdict",
	}
	textHeading  = regexp.MustCompile(`^(sentence|question|text|sent|s|q)[_ ]?[12ab]$`)
	secondOfPair = regexp.MustCompile(`(?i)(2|[_ ]b)$`)
	ownID        = regexp.MustCompile(`(?i)^p[0-9a-f]{16}$`)
)

type scoreFile struct {
	name string
	*tabular.Table
	scoreColumn int
	idColumn    int // -1 where rows are matched by their text
}

func readScores(path string, opts tabular.Options) (*scoreFile, error) {
	opts.IsHeading = func(cell string) bool {
		cell = strings.ToLower(strings.TrimSpace(cell))
		return cell == "id" || slices.Contains(scoreHeadings, cell) || textHeading.MatchString(cell)
	}
	table, err := tabular.ReadTable(path, opts)
	if err != nil {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	f := &scoreFile{name: opts.Name, Table: table, idColumn: table.Column("id")}
	if table.Header == nil {
		f.idColumn = 0
	}
	if !f.anyCell(f.idColumn, ownID.MatchString) { // the user's own ids mean nothing here
		f.idColumn = -1
	}
	f.scoreColumn, err = f.findScores()
	return f, err
}

func (f *scoreFile) anyCell(column int, test func(string) bool) bool {
	return column >= 0 &&
		slices.ContainsFunc(f.Rows, func(row tabular.Row) bool { return test(strings.TrimSpace(row.Cell(column))) })
}

func (f *scoreFile) findScores() (int, error) {
	if f.Header == nil && len(f.Rows) > 0 {
		if cells := len(f.Rows[0].Cells); cells == 2 && f.idColumn == 0 || cells == 3 && f.idColumn < 0 {
			return cells - 1, nil
		}
	}
	// The list of inputs comes with an empty score column, and people add their own beside it.
	filled := slices.DeleteFunc(slices.Clone(scoreHeadings), func(heading string) bool {
		return !f.anyCell(f.Column(heading), func(cell string) bool { return cell != "" })
	})
	switch {
	case len(filled) == 0:
		return 0, fault.Invalid.Errorf("%s needs a filled column named score, beside the two sentences or the ids "+
			"from the list of inputs", f.name)
	case len(filled) > 1 && filled[0] != "score":
		return 0, fault.Invalid.Errorf("%s has both %s and %s: rename the one to use to score", f.name, filled[0], filled[1])
	}
	return f.Column(filled[0]), nil
}

// findSentences takes the two columns that hold the dataset's sentences, whatever they are called. It goes by their
// headings only for their order.
func (f *scoreFile) findSentences(known map[string]int32) (first, second int, err error) {
	matches := map[int]int{}
	for _, row := range f.Rows {
		for column, cell := range row.Cells {
			if _, found := known[textKey(cell)]; found && column != f.scoreColumn {
				matches[column]++
			}
		}
	}
	most := 0
	for _, count := range matches {
		most = max(most, count)
	}
	var columns []int
	for column, count := range matches {
		if 2*count >= most {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	switch {
	case len(columns) < 2:
		return 0, 0, fault.Invalid.Errorf("%s has neither two columns with this dataset's sentences, nor a column named id "+
			"with the ids from its list of inputs: is it of another dataset?", f.name)
	case len(columns) > 2:
		return 0, 0, fault.Invalid.Errorf("%s has %s with this dataset's sentences: keep only the two that were scored",
			f.name, prose.Plural(len(columns), "column"))
	}
	isSecond := func(column int) bool { return column < len(f.Header) && secondOfPair.MatchString(f.Header[column]) }
	if isSecond(columns[0]) && !isSecond(columns[1]) {
		slices.Reverse(columns)
	}
	return columns[0], columns[1], nil
}
