package layout

import (
	"regexp"
	"slices"
	"strings"

	"parascope/internal/dataset/tabular"
)

var (
	// A question's responses are a column of values beside one of statuses, or one column of objects.
	argillaResponses = regexp.MustCompile(`^(.+)\.responses$|^responses\.([^.]+)(?:\.value)?$`)
	// Version 1 names that column as the question, and always has one of suggestions.
	argillaSuggestion = regexp.MustCompile(`^(.+)-suggestion$`)
)

// argilla's labels are its annotators' submitted responses, and never a model's suggestions.
func argilla(t Table) *Shape {
	shape := &Shape{Name: "Argilla, by the majority of submitted responses"}
	var values, statuses []int
	for column, name := range t.Header {
		question := ""
		if match := argillaResponses.FindStringSubmatch(name); match != nil {
			question = match[1] + match[2]
		} else if match := argillaSuggestion.FindStringSubmatch(name); match != nil {
			question = match[1]
			column = max(slices.Index(t.Header, question), slices.Index(t.Header, question+".value"))
		}
		if question == "" || column < 0 || (t.column("_server_id", "external_id") < 0 && !t.mostly(column, isList)) {
			continue
		}
		shape.Added, values = append(shape.Added, question), append(values, column)
		statuses = append(statuses, slices.Index(t.Header, strings.TrimSuffix(t.Header[column], ".value")+".status"))
	}
	if values == nil || (t.column("_server_id", "external_id") < 0 && slices.Max(statuses) < 0) {
		return nil
	}
	shape.Labels = t.added(len(values))
	shape.Spent = slices.Concat(values, t.where(func(name string) bool {
		return name == "status" || name == "_server_id" || strings.Contains(name, "responses") ||
			strings.Contains(name, "suggestion") || strings.HasSuffix(name, ".status") || strings.HasSuffix(name, ".user_id")
	}))
	shape.Rows = appending(func(row tabular.Row) (labels []string) {
		for i, column := range values {
			labels = append(labels, consensus(submitted(row.Cell(column), items(row.Cell(statuses[i])))))
		}
		return labels
	})
	return shape
}

func submitted(responses string, statuses []string) (answers []string) {
	for i, response := range tabular.ParseList(responses) {
		status := tabular.CellOf(get(response, "status"))
		if i < len(statuses) {
			status = statuses[i]
		}
		if object, isObject := response.(map[string]any); isObject {
			response = object["value"]
		}
		if answer := items(tabular.CellOf(response)); answer != nil && (status == "submitted" || status == "") {
			answers = append(answers, strings.Join(answer, " + "))
		}
	}
	return answers
}
