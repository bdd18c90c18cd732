package layout

import (
	"slices"
	"strings"

	"parascope/internal/dataset/tabular"
)

// labelStudio is the full JSON export: tasks with their data, and with the results of each annotator.
func labelStudio(t Table) *Shape {
	annotations := t.column("annotations", "completions")
	isData := func(name string) bool { return strings.HasPrefix(name, "data.") }
	if annotations < 0 || t.where(isData) == nil {
		return nil
	}
	shape := &Shape{
		Name:  "Label Studio, by the majority of annotations",
		Spent: t.where(func(name string) bool { return name != "id" && !isData(name) }),
	}
	for _, row := range t.Sample {
		eachResult(row.Cell(annotations), func(control, _ string) {
			if !slices.Contains(shape.Added, control) {
				shape.Added = append(shape.Added, control)
			}
		})
	}
	unseen := shape.Added == nil // the first tasks are still to do
	if unseen {
		shape.Added = []string{"annotation"}
	}
	shape.Labels = t.added(len(shape.Added))
	shape.Rows = appending(func(row tabular.Row) (labels []string) {
		for _, wanted := range shape.Added {
			var answers []string
			eachResult(row.Cell(annotations), func(control, answer string) {
				if unseen || control == wanted {
					answers = append(answers, answer)
				}
			})
			labels = append(labels, consensus(answers))
		}
		return labels
	})
	return shape
}

// eachResult visits the choices and ratings of the annotations that were not skipped.
func eachResult(annotations string, visit func(control, answer string)) {
	for _, annotation := range tabular.ParseList(annotations) {
		results, _ := get(annotation, "result").([]any)
		for _, result := range results {
			for _, kind := range []string{"choices", "rating", "number"} {
				answer := items(tabular.CellOf(get(result, "value", kind)))
				if answer != nil && get(annotation, "was_cancelled") != true {
					visit(tabular.CellOf(get(result, "from_name")), strings.Join(answer, " + "))
				}
			}
		}
	}
}

// labelStudioFlat is the CSV, TSV or JSON_MIN export, with a row for each annotation.
func labelStudioFlat(t Table) *Shape {
	if len(t.all("annotation_id", "annotator", "lead_time")) != 3 {
		return nil
	}
	return &Shape{
		Name:  "Label Studio",
		Spent: t.all("annotation_id", "lead_time", "created_at", "updated_at", "agreement"),
	}
}
