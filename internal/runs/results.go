package runs

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
)

// ResultTable is one of the paper's tables across all runs: models as columns, "trained → tested" as rows.
type ResultTable struct {
	report.Table
	Columns []string // a model, or one version of it where two versions would share a cell
	Rows    []ResultRow
}

// Further gives the same runs under each table past the paper's that has a main metric.
func (t ResultTable) Further() (tables []ResultTable) {
	var summaries []metrics.Summary
	for _, row := range t.Rows {
		for _, run := range row.Runs {
			if run != nil {
				summaries = append(summaries, run.Summary.Model)
			}
		}
	}
	for _, t.Table = range report.FurtherTables(summaries...) {
		if len(t.MainRows()) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

// ResultRow is one dataset as tested by models that were trained on the same families.
type ResultRow struct {
	Label   string
	Dataset Dataset
	Any     *Run   // has the baseline's figures, and its page can show the baseline's pairs
	Runs    []*Run // one for each column, nil where there is none
}

// Results lays out Tables 1 to 4 from the newest finished run of each of these versions on each of these datasets. An
// empty list stands for all.
func (c *Catalog) Results(ctx context.Context, versionIDs, datasetIDs []string) ([]ResultTable, error) {
	finished, _, err := c.FindRuns(ctx, RunFilter{LatestDone: true, VersionIDs: versionIDs, DatasetIDs: datasetIDs})
	return layOutTables(finished), err
}

// ByDataset groups the rows that differ only in what their models were trained on.
func (t ResultTable) ByDataset() (groups [][]ResultRow) {
	for i, row := range t.Rows {
		if i == 0 || row.Dataset.ID != t.Rows[i-1].Dataset.ID {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], row)
	}
	return groups
}

func layOutTables(latest []Run) (tables []ResultTable) {
	hasModel := map[string]bool{}
	for _, run := range latest {
		hasModel[run.DatasetID] = hasModel[run.DatasetID] || !isBaseline(&run)
	}
	for _, table := range report.PaperTables() {
		var shown []*Run
		for _, run := range latest {
			// Bag of words needs no row where another shows it as the baseline.
			if run.Setting().BelongsIn(table) && (!isBaseline(&run) || !hasModel[run.DatasetID]) {
				shown = append(shown, &run)
			}
		}
		sameKind := !slices.ContainsFunc(shown, func(run *Run) bool { return !run.Setting().SameKind() })
		if table.Number == 1 && len(shown) > 0 && sameKind {
			table.Title = report.SameKindTitle
		}
		tables = append(tables, layOut(table, shown))
	}
	return tables
}

type rowKey struct{ label, datasetID string }

func rowOf(run *Run) rowKey {
	return rowKey{run.Setting().Label(run.Dataset.Label()), run.DatasetID}
}

func isBaseline(run *Run) bool {
	return run.VersionID == BagOfWordsID && run.Origin.Source != threshold.None &&
		run.Threshold == metrics.DefaultThreshold
}

func layOut(table report.Table, shown []*Run) ResultTable {
	slices.SortStableFunc(shown, func(a, b *Run) int {
		return cmp.Or(a.Version.Model.CreatedAt.Compare(b.Version.Model.CreatedAt),
			cmp.Compare(a.Version.Number, b.Version.Number))
	})
	result := ResultTable{Table: table}
	split := modelsToSplit(shown)
	columnOf := map[*Run]int{}
	var previous *Run
	for _, run := range shown {
		if isBaseline(run) {
			continue
		}
		sameModel := previous != nil && previous.Version.ModelID == run.Version.ModelID
		switch {
		case sameModel && previous.VersionID == run.VersionID:
		case sameModel && !split[run.Version.ModelID]:
			result.Columns[len(result.Columns)-1] = run.Version.Model.Name
		default:
			result.Columns = append(result.Columns, run.Version.Label())
		}
		columnOf[run], previous = len(result.Columns)-1, run
	}

	rows := map[rowKey]*ResultRow{}
	for _, run := range shown {
		key := rowOf(run)
		if rows[key] == nil {
			rows[key] = &ResultRow{Label: key.label, Dataset: run.Dataset, Any: run, Runs: make([]*Run, len(result.Columns))}
		}
		if column, ok := columnOf[run]; ok {
			rows[key].Runs[column] = run
		}
	}
	for _, row := range rows {
		result.Rows = append(result.Rows, *row)
	}
	slices.SortFunc(result.Rows, func(a, b ResultRow) int {
		return cmp.Or(a.Dataset.CreatedAt.Compare(b.Dataset.CreatedAt), cmp.Compare(a.Label, b.Label))
	})
	return result
}

// modelsToSplit finds the models that have two versions in one row.
func modelsToSplit(shown []*Run) map[string]bool {
	type cell struct {
		row     rowKey
		modelID string
	}
	taken, split := map[cell]bool{}, map[string]bool{}
	for _, run := range shown {
		key := cell{rowOf(run), run.Version.ModelID}
		split[key.modelID] = split[key.modelID] || taken[key]
		taken[key] = true
	}
	return split
}

// WriteResults exports the tables across all runs.
func WriteResults(w io.Writer, format export.Format, tables []ResultTable) error {
	if format == export.CSV {
		return report.WriteFigures(w, tables[len(tables)-1].columns()) // the last table has every run
	}
	var sheets []export.Sheet
	for _, table := range slices.Concat(tables, tables[len(tables)-1].Further()) {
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
		Repeated: 1, Note: report.SheetNote,
	}
	if t.Number == 1 {
		sheet.Note += " A row without an arrow is of models that do not say what they were trained on."
	}
	sheet.Header = append(sheet.Header, t.Columns...)
	for _, row := range t.Rows {
		for i, figure := range t.MainRows() {
			cells := []string{"", figure.Name, resultCell(row.Any.Summary.Baseline, figure)}
			if i == 0 {
				cells[0] = row.Label
			}
			for _, run := range row.Runs {
				if cells = append(cells, ""); run != nil {
					cells[len(cells)-1] = resultCell(run.Summary.Model, figure) + run.PrecisionNote()
				}
			}
			sheet.Rows = append(sheet.Rows, cells)
		}
		sheet.Rows = append(sheet.Rows, t.settingsRow(row)...)
	}
	return sheet
}

// settingsRow says what a row's figures depend on: each run's threshold or, for ranking, its strangers.
func (t ResultTable) settingsRow(row ResultRow) [][]string {
	name, describe := "Threshold", func(_ *Run, point threshold.Point) string {
		return strings.TrimPrefix(point.String(), "threshold ")
	}
	if t.IsRanking() {
		name, describe = "Strangers", func(run *Run, _ threshold.Point) string {
			return strconv.Itoa(run.Conditions[metrics.Strangers])
		}
	} else if !slices.ContainsFunc(t.MainRows(), func(m *metrics.Metric) bool { return m.NeedsThreshold }) {
		return nil
	}
	cells := []string{"", name, describe(row.Any, threshold.OwnRule())}
	for _, run := range row.Runs {
		if cells = append(cells, ""); run != nil {
			cells[len(cells)-1] = describe(run, run.Point())
		}
	}
	return [][]string{cells}
}

func resultCell(summary metrics.Summary, figure *metrics.Metric) string {
	text := report.Cell(summary, figure.Key)
	if gap := summary.Metrics[figure.GapKey()]; gap != nil {
		text += ", gap " + report.Value(gap)
	}
	return text
}
