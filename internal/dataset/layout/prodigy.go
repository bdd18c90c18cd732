package layout

import (
	"cmp"
	"slices"
	"strings"

	"parascope/internal/dataset/tabular"
)

// prodigy's label is the question that was put, and its answer the verdict. A choice task lists what was chosen.
func prodigy(t Table) *Shape {
	answer, label, chosen, options := t.column("answer"), t.column("label"), t.column("accept"), t.column("options")
	isAnswer := func(cell string) bool {
		return slices.Contains([]string{"accept", "reject", "ignore"}, strings.ToLower(cell))
	}
	if !t.mostly(answer, isAnswer) {
		return nil
	}
	verdict := func(row tabular.Row) string {
		said, asked := strings.ToLower(strings.TrimSpace(row.Cell(answer))), strings.TrimSpace(row.Cell(label))
		switch choices := items(row.Cell(chosen)); {
		case said == "accept" && len(choices) > 0:
			for _, option := range tabular.ParseList(row.Cell(options)) {
				if at := slices.Index(choices, tabular.CellOf(get(option, "id"))); at >= 0 {
					choices[at] = cmp.Or(tabular.CellOf(get(option, "text")), choices[at])
				}
			}
			return strings.Join(choices, " + ")
		case said == "ignore" || said == "" || row.Cell(chosen)+row.Cell(options) != "":
			return NoLabel
		case said == "accept":
			return cmp.Or(asked, "yes")
		case said == "reject" && asked == "":
			return "no"
		case said == "reject":
			return "not " + asked
		}
		return said
	}
	return &Shape{
		Name: "Prodigy", Added: []string{"verdict"}, Labels: t.added(1),
		Spent: t.all("answer", "label", "accept", "options", "html", "tokens", "spans"),
		Rows:  appending(func(row tabular.Row) []string { return []string{verdict(row)} }),
	}
}
