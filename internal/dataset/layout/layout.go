// Package layout knows the files of particular tools and corpora by their columns, and turns their rows into flat ones
// that each hold a pair. A layout is one function in a file of its own, listed in layouts.
package layout

import (
	"slices"
	"strings"

	"parascope/internal/dataset/tabular"
)

// NoLabel is the label of a pair that its annotators left open.
const NoLabel = "unlabelled"

// Labelled names a column of yes and no, by which a download says that its empty labels are no class.
const Labelled = "is_labelled"

// Table is the start of a file.
type Table struct {
	Format tabular.Format
	Header []string
	Sample []tabular.Row
}

// Shape says how to read a table. Columns are numbered from 0, with the added ones after the file's own.
type Shape struct {
	// Name completes "Read as JSON (…)".
	Name string
	// Added names the columns that Rows appends.
	Added []string
	// Rows turns a row into one for each pair. It is nil if the rows are flat already.
	Rows func(tabular.Row) []tabular.Row
	// Sentences are the two columns of text, and Labels those that may hold the label. Where the layout leaves them
	// to the file's author, they are nil.
	Sentences, Labels []int
	// Spent columns are the layout's bookkeeping, or have gone into the added ones.
	Spent []int
	// Scale is set where a label of -1 is a grade, and not the mark of a missing one.
	Scale bool
}

var layouts = []func(Table) *Shape{
	aligned, labelStudio, labelStudioFlat, argilla, prodigy, columnLists, own, triplets, paraPhraser, etpc, semRel,
	listOfTwo,
}

// Find returns the shape of the first layout that the table has, or the zero Shape.
func Find(t Table) Shape {
	for _, layout := range layouts {
		if shape := layout(t); shape != nil {
			return *shape
		}
	}
	return Shape{}
}

// where returns the columns whose names, in lower case and with underscores for spaces, pass a test.
func (t Table) where(test func(name string) bool) (columns []int) {
	for i, name := range t.Header {
		if test(strings.ReplaceAll(strings.ToLower(name), " ", "_")) {
			columns = append(columns, i)
		}
	}
	return columns
}

// column returns the column that has the first of the names, or -1.
func (t Table) column(names ...string) int {
	for _, wanted := range names {
		if found := t.all(wanted); found != nil {
			return found[0]
		}
	}
	return -1
}

// all returns the columns that have any of the names.
func (t Table) all(names ...string) []int {
	return t.where(func(name string) bool { return slices.Contains(names, name) })
}

// mostly reports whether most of a column's first cells that are not empty pass a test.
func (t Table) mostly(column int, test func(cell string) bool) bool {
	lead := 0
	for _, row := range t.Sample {
		switch cell := strings.TrimSpace(row.Cell(column)); {
		case cell == "":
		case test(cell):
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}

// added returns the columns of the first few added names.
func (t Table) added(count int) (columns []int) {
	for i := range count {
		columns = append(columns, len(t.Header)+i)
	}
	return columns
}

// with returns a copy of the row with more cells.
func with(row tabular.Row, cells ...string) tabular.Row {
	row.Cells = slices.Concat(row.Cells, cells)
	return row
}

// appending makes the Rows of a layout that has one pair in each row.
func appending(cells func(tabular.Row) []string) func(tabular.Row) []tabular.Row {
	return func(row tabular.Row) []tabular.Row { return []tabular.Row{with(row, cells(row)...)} }
}

// items returns the items of a list, or else the cell alone, or nothing for an empty one.
func items(cell string) []string {
	if list, isList := tabular.ListCells(cell); isList || strings.TrimSpace(cell) == "" {
		return list
	}
	return []string{cell}
}

// get follows keys into a parsed object, and returns nil if one is absent.
func get(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// own is how Parascope's downloads start, whatever columns of the user's follow.
func own(t Table) *Shape {
	if len(t.Header) < 3 || !slices.Equal(t.Header[:3], []string{"sentence1", "sentence2", "label"}) {
		return nil
	}
	shape := &Shape{Sentences: []int{0, 1}, Labels: []int{2}, Spent: t.all(Labelled)}
	if shape.Spent != nil {
		shape.Rows = func(row tabular.Row) []tabular.Row {
			if row = with(row); row.Cell(shape.Spent[0]) == "no" && row.Cell(2) == "" {
				row.Cells[2] = NoLabel
			}
			return []tabular.Row{row}
		}
	}
	return shape
}

func aligned(t Table) *Shape {
	if t.Format != tabular.Aligned {
		return nil
	}
	return &Shape{Sentences: []int{0, 1}, Labels: []int{2}[:len(t.Header)-2]}
}

// consensus returns the answer that over half of the annotators gave, or NoLabel.
func consensus(answers []string) string {
	counts := map[string]int{}
	for _, answer := range answers {
		if counts[answer]++; 2*counts[answer] > len(answers) {
			return answer
		}
	}
	return NoLabel
}
