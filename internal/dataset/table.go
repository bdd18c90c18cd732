package dataset

import (
	"fmt"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/dataset/layout"
	"parascope/internal/dataset/tabular"
)

// table is an open file in its layout, with what its first rows show about each column.
type table struct {
	*tabular.Reader
	shape layout.Shape
	// headings are the column names, or "". names are the same made distinct and never empty.
	headings, names []string
	sample          []tabular.Row
	profiles        []profile
	// rowsOfLength and longestRow count the fields of the rows in the sample.
	rowsOfLength map[int]int
	longestRow   int
}

func newTable(reader *tabular.Reader) *table {
	t := &table{Reader: reader, headings: make([]string, reader.Width), rowsOfLength: make(map[int]int)}
	copy(t.headings, reader.Header)
	sound := slices.DeleteFunc(slices.Clone(reader.Sample), func(row tabular.Row) bool { return row.Problem != "" })
	t.shape = layout.Find(layout.Table{Format: reader.Source.Format, Header: reader.Header, Sample: sound})
	t.headings = append(t.headings, t.shape.Added...)
	for _, row := range sound {
		t.rowsOfLength[len(row.Cells)]++
		t.longestRow = max(t.longestRow, len(row.Cells))
		t.eachPair(row, func(pair tabular.Row) {
			if len(t.sample) < tabular.SampleRows {
				t.sample = append(t.sample, pair)
			}
		})
	}
	taken := make(map[string]bool)
	for column, heading := range t.headings {
		name := heading
		if name == "" {
			name = fmt.Sprintf("column %d", column+1)
		}
		for taken[name] {
			name = fmt.Sprintf("%s (column %d)", name, column+1)
		}
		taken[name] = true
		t.names, t.profiles = append(t.names, name), append(t.profiles, profileColumn(t.sample, column))
	}
	return t
}

// eachPair visits the flat rows that the layout makes of one of the file's.
func (t *table) eachPair(row tabular.Row, visit func(tabular.Row)) {
	if t.shape.Rows == nil || row.Problem != "" || slices.Equal(row.Cells, t.Header) {
		visit(row)
		return
	}
	if missing := t.Width - len(row.Cells); missing > 0 {
		if 4*t.rowsOfLength[len(row.Cells)] < len(t.Sample) {
			row.Problem = t.tooShort(row)
			visit(row)
			return
		}
		row.Cells = slices.Concat(row.Cells, make([]string, missing))
	}
	for _, pair := range t.shape.Rows(row) {
		visit(pair)
	}
}

func (t *table) tooShort(row tabular.Row) string {
	return fmt.Sprintf("has %s where %d are expected", prose.Plural(len(row.Cells), "field"), t.Width)
}

// where returns the columns that pass a test, except those that the layout has spent.
func (t *table) where(test func(column int) bool) []int {
	var columns []int
	for column := range t.names {
		if !slices.Contains(t.shape.Spent, column) && test(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (t *table) namesOf(columns ...int) []string {
	var names []string
	for _, column := range columns {
		if column != noColumn {
			names = append(names, t.names[column])
		}
	}
	return names
}
