package dataset

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/dataset/tabular"
)

// table is an open file, with what its first rows show about each column.
type table struct {
	*tabular.Reader
	// headings are the file's own column names, or "". names are the same made distinct and never empty.
	headings, names []string
	sample          []tabular.Row
	profiles        []profile
	// rowsOfLength and longestRow count the fields of the rows in the sample.
	rowsOfLength map[int]int
	longestRow   int
	// lists are columns that hold both sentences as a list. Each adds two columns at the end of the table.
	lists []int
}

func newTable(reader *tabular.Reader) *table {
	t := &table{Reader: reader, headings: make([]string, reader.Width), rowsOfLength: make(map[int]int)}
	copy(t.headings, reader.Header)
	t.sample = slices.DeleteFunc(slices.Clone(reader.Sample), func(row tabular.Row) bool { return row.Problem != "" })
	for column, heading := range t.headings {
		if heading != "" && t.holdsTwoTexts(column) {
			t.lists, t.headings = append(t.lists, column), append(t.headings, heading+".1", heading+".2")
		}
	}
	for i, row := range t.sample {
		t.sample[i] = t.withListsSplit(row)
		t.rowsOfLength[len(row.Cells)]++
		t.longestRow = max(t.longestRow, len(row.Cells))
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

func (t *table) next() (tabular.Row, error) {
	row, err := t.Next()
	return t.withListsSplit(row), err
}

func twoTexts(cell string) (texts []string, found bool) {
	found = strings.HasPrefix(cell, "[") && json.Unmarshal([]byte(cell), &texts) == nil && len(texts) == 2
	return texts, found
}

func (t *table) holdsTwoTexts(column int) bool {
	matches := 0
	for _, row := range t.sample {
		if texts, found := twoTexts(row.Cell(column)); found && slices.ContainsFunc(texts, isProse) {
			matches++
		}
	}
	return 2*matches > len(t.sample)
}

func (t *table) withListsSplit(row tabular.Row) tabular.Row {
	if t.lists == nil || row.Problem != "" {
		return row
	}
	cells := make([]string, t.Width, len(t.headings))
	copy(cells, row.Cells)
	for _, column := range t.lists {
		texts, found := twoTexts(row.Cell(column))
		if !found {
			texts = []string{"", ""}
		}
		cells = append(cells, texts...)
	}
	row.Cells = cells
	return row
}

// where returns the columns that pass a test.
func (t *table) where(test func(column int) bool) []int {
	var columns []int
	for column := range t.names {
		if test(column) {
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
