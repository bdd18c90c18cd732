package report

import (
	"io"

	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
)

// WriteScores writes each pair with its four scores, marked with the run's precision.
func WriteScores(
	w io.Writer, format export.Format, data *dataset.Dataset, scores metrics.Scores, precision string,
) error {
	table := newMarkedTable(w, format, precision, "sentence1", "sentence2", "label", "original", "reversed", "identical1",
		"identical2")
	for _, pair := range scores.Pairs {
		row := NewExample(data, scores, pair)
		table.Row(row.Sentence1, row.Sentence2, row.Label, pair.Original, row.Reversed.Number(),
			row.Identical1.Number(), row.Identical2.Number())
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
	table := export.NewTable(w, format, "sentence1", "sentence2", "label")
	for _, pair := range data.Pairs {
		table.Row(data.Sentences[pair.A], data.Sentences[pair.B], exportedLabel(metrics.Label(pair.Label)))
	}
	return table.Close()
}

func exportedLabel(label metrics.Label) *int {
	if label == metrics.Unlabelled {
		return nil
	}
	return new(int(label))
}
