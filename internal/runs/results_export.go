package runs

import (
	"io"

	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// WriteResults exports the tables across all runs.
func WriteResults(w io.Writer, format export.Format, tables []ResultTable) error {
	if format == export.CSV {
		return report.WriteFigures(w, tables[len(tables)-1].columns()) // the last table has every run
	}
	var sheets []export.Sheet
	for _, table := range tables {
		if len(table.Rows) > 0 {
			sheets = append(sheets, table.sheet())
		}
	}
	return export.WriteSheets(w, format, sheets...)
}

func (t ResultTable) columns() (columns []report.Column) {
	for _, row := range t.Rows {
		columns = append(columns, row.Any.BaselineColumn(row.Label))
		for _, run := range row.Runs {
			if run != nil {
				columns = append(columns, run.Column(run.Label(), row.Label))
			}
		}
	}
	return columns
}

func (t ResultTable) sheet() export.Sheet {
	sheet := export.Sheet{
		Title: t.Caption(), Header: []string{"Trained → tested", "Figure", bagOfWordsName}, TextColumns: 2,
		Note: report.SheetNote,
	}
	if t.Number == 1 {
		sheet.Note += " A row without an arrow is of models that do not say what they were trained on."
	}
	for _, column := range t.Columns {
		sheet.Header = append(sheet.Header, column.Name)
	}
	for _, row := range t.Rows {
		for i, figure := range t.MainRows() {
			cells := []string{"", figure.Name, resultCell(row.Any.Summary.Baseline, figure)}
			if i == 0 {
				cells[0] = row.Label
			}
			for _, run := range row.Runs {
				if cells = append(cells, ""); run != nil {
					cells[len(cells)-1] = resultCell(run.Summary.Model, figure) + run.PrecisionNote() +
						report.ThresholdNote(run.Threshold)
				}
			}
			sheet.Rows = append(sheet.Rows, cells)
		}
	}
	return sheet
}

func resultCell(summary metrics.Summary, figure *metrics.Metric) string {
	text := report.WithInterval(summary.Metrics[figure.Key])
	if gap := summary.Metrics[figure.GapKey()]; gap != nil {
		text += ", gap " + report.Value(gap)
	}
	return text
}
