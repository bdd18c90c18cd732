package report

import (
	"io"

	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
)

// WriteScores writes each pair with its four scores and the user's columns, marked with the run's precision.
func WriteScores(
	w io.Writer, format export.Format, data *dataset.Dataset, scores metrics.Scores, precision string,
) error {
	header := []string{"sentence1", "sentence2", "label", "original", "reversed", "identical1", "identical2"}
	var mark []any
	if Reduced(precision) != "" {
		header, mark = append(header, "precision"), []any{precision}
	}
	table := export.NewTable(w, format, data.WithExtraNames(header...)...)
	for i, pair := range scores.Pairs {
		row := NewExample(data, scores, pair)
		cells := []any{
			row.Sentence1, row.Sentence2, row.Label, pair.Original, row.Reversed.Number(), row.Identical1.Number(),
			row.Identical2.Number(),
		}
		table.Row(data.WithExtraValues(i, append(cells, mark...)...)...)
	}
	return table.Close()
}

// markedTable ends each row with the precision, if that is int8 or fp16, so that the mark survives a change of the
// file's name.
type markedTable struct {
	export.Table
	mark []any
}

func newMarkedTable(w io.Writer, format export.Format, precision string, header ...string) markedTable {
	if Reduced(precision) == "" {
		return markedTable{Table: export.NewTable(w, format, header...)}
	}
	return markedTable{export.NewTable(w, format, append(header, "precision")...), []any{precision}}
}

func (t markedTable) Row(cells ...any) { t.Table.Row(append(cells, t.mark...)...) }

// WritePairs writes a dataset's pairs in a form that reads back as the same dataset.
func WritePairs(w io.Writer, format export.Format, data *dataset.Dataset) error {
	data = data.Unambiguous()
	table := export.NewTable(w, format, data.WithExtraNames("sentence1", "sentence2", "label")...)
	for i, pair := range data.Pairs {
		label := exportedLabel(metrics.Label(pair.Label))
		table.Row(data.WithExtraValues(i, data.Sentences[pair.A], data.Sentences[pair.B], label)...)
	}
	return table.Close()
}

func exportedLabel(label metrics.Label) *int {
	if label == metrics.Unlabelled {
		return nil
	}
	return new(int(label))
}
