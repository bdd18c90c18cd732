package uploaded

import (
	"cmp"
	"errors"
	"io"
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

// scoreFile reads its rows again when it needs them, since they take many times the memory of their scores.
type scoreFile struct {
	name, path  string
	opts        tabular.Options
	header      []string // nil if the first row is data
	count       int      // of rows, once they have all been read
	err         error    // that ended a reading
	scoreColumn int
	idColumn    int // -1 where rows are matched by their text
}

// column returns the place of a heading, in any letter case, or -1.
func (f *scoreFile) column(heading string) int {
	return slices.IndexFunc(f.header, func(own string) bool { return strings.EqualFold(own, heading) })
}

func readScores(path string, opts tabular.Options) (*scoreFile, error) {
	opts.IsHeading = func(cell string) bool {
		cell = strings.ToLower(strings.TrimSpace(cell))
		return cell == "id" || slices.Contains(scoreHeadings, cell) || textHeading.MatchString(cell)
	}
	reader, err := tabular.Open(path, opts)
	if err != nil {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	defer reader.Close()
	f := &scoreFile{name: opts.Name, path: path, opts: opts, header: reader.Header}
	if f.idColumn = f.column("id"); f.header == nil {
		f.idColumn = 0
	}
	found := f.survey(reader)
	if !found.ownIDs { // the user's own ids mean nothing here
		f.idColumn = -1
	}
	f.scoreColumn, err = f.findScores(found)
	return f, cmp.Or(f.err, err)
}

func (f *scoreFile) rows(yield func(tabular.Row) bool) {
	reader, err := tabular.Open(f.path, f.opts)
	if err != nil {
		f.err = fault.Invalid.Errorf("%w", err)
		return
	}
	defer reader.Close()
	f.read(reader, yield)
}

func (f *scoreFile) read(reader *tabular.Reader, yield func(tabular.Row) bool) {
	for f.count = 0; ; {
		row, err := reader.Next()
		if err != nil && !errors.Is(err, io.EOF) {
			f.err = fault.Invalid.Errorf("%w", err)
		}
		if err != nil {
			return
		}
		if f.count++; !yield(row) {
			return
		}
	}
}

// surveyed is what a file's rows say of its columns.
type surveyed struct {
	cells  int // of the first row
	ownIDs bool
	empty  []string // those of scoreHeadings that it has, with no value under them
}

// survey stops as soon as it knows all that, which is usually at the first row.
func (f *scoreFile) survey(reader *tabular.Reader) (s surveyed) {
	s.empty = slices.DeleteFunc(slices.Clone(scoreHeadings), func(heading string) bool { return f.column(heading) < 0 })
	f.read(reader, func(row tabular.Row) bool {
		cell := func(column int) string { return strings.TrimSpace(row.Cell(column)) }
		s.cells = cmp.Or(s.cells, len(row.Cells))
		s.ownIDs = s.ownIDs || f.idColumn >= 0 && ownID.MatchString(cell(f.idColumn))
		s.empty = slices.DeleteFunc(s.empty, func(heading string) bool { return cell(f.column(heading)) != "" })
		return len(s.empty) > 0 || f.idColumn >= 0 && !s.ownIDs
	})
	return s
}

func (f *scoreFile) findScores(s surveyed) (int, error) {
	if f.header == nil && (s.cells == 2 && f.idColumn == 0 || s.cells == 3 && f.idColumn < 0) {
		return s.cells - 1, nil
	}
	// The list of inputs comes with an empty score column, and people add their own beside it.
	filled := slices.DeleteFunc(slices.Clone(scoreHeadings), func(heading string) bool {
		return f.column(heading) < 0 || slices.Contains(s.empty, heading)
	})
	switch {
	case len(filled) == 0:
		return 0, fault.Invalid.Errorf("%s needs a filled column named score, beside the two sentences or the ids "+
			"from the list of inputs", f.name)
	case len(filled) > 1 && filled[0] != "score":
		return 0, fault.Invalid.Errorf("%s has both %s and %s: rename the one to use to score", f.name, filled[0], filled[1])
	}
	return f.column(filled[0]), nil
}

// findSentences takes the two columns that hold the dataset's sentences, whatever they are called. It goes by their
// headings only for their order.
func (f *scoreFile) findSentences(known map[string]int32) (first, second int, err error) {
	matches := map[int]int{}
	for row := range f.rows {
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
	isSecond := func(column int) bool { return column < len(f.header) && secondOfPair.MatchString(f.header[column]) }
	if isSecond(columns[0]) && !isSecond(columns[1]) {
		slices.Reverse(columns)
	}
	return columns[0], columns[1], nil
}
