package layout

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"parascope/internal/dataset/tabular"
)

func isList(cell string) bool { return tabular.ParseList(cell) != nil }

// columnLists are MTEB's pairs: a row holds a list for each column.
func columnLists(t Table) *Shape {
	first, second := t.column("sentence1", "sent1", "text1"), t.column("sentence2", "sent2", "text2")
	if !t.mostly(first, isList) || !t.mostly(second, isList) {
		return nil
	}
	return &Shape{Name: "a list for each column", Rows: func(row tabular.Row) []tabular.Row {
		rows := make([]tabular.Row, max(1, len(items(row.Cell(first)))))
		for i := range rows {
			rows[i] = with(row)
		}
		for column, cell := range row.Cells {
			list, isList := tabular.ListCells(cell)
			for i := 0; isList && i < len(rows); i++ {
				if rows[i].Cells[column] = ""; len(list) == len(rows) {
					rows[i].Cells[column] = list[i]
				} else {
					rows[i].Problem = fmt.Sprintf("has %d values in %q for %d sentences", len(list), t.Header[column], len(rows))
				}
			}
		}
		return rows
	}}
}

// listOfTwo has both sentences in one list, as Quora's questions on Hugging Face.
func listOfTwo(t Table) *Shape {
	shape := &Shape{Name: "both sentences in a list"}
	for column, name := range t.Header {
		if name != "" && t.mostly(column, func(cell string) bool {
			list, _ := tabular.ListCells(cell)
			return len(list) == 2 && !tabular.IsNested(list[0]) && strings.ContainsFunc(list[0], unicode.IsLetter)
		}) {
			shape.Spent, shape.Added = append(shape.Spent, column), append(shape.Added, name+".1", name+".2")
		}
	}
	if shape.Spent == nil {
		return nil
	}
	shape.Rows = appending(func(row tabular.Row) (cells []string) {
		for _, column := range shape.Spent {
			cells = slices.Concat(cells, two(items(row.Cell(column))))
		}
		return cells
	})
	return shape
}

// two returns the texts if they are a pair, and else two empty cells.
func two(texts []string) []string {
	if len(texts) != 2 {
		return []string{"", ""}
	}
	return texts
}
