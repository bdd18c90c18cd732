package runs

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"parascope/internal/metrics/report"
)

func finished(id, model string, number int, trainedOn, data string) Run {
	version := Version{
		ID: fmt.Sprint(model, number), ModelID: model, Model: Model{Name: model}, Number: number, TrainedOn: trainedOn,
	}
	if model == BagOfWordsID {
		version.ID = BagOfWordsID
	}
	version.Model.CreatedAt = time.Unix(int64(model[0]), 0)
	return Run{
		ID: id, VersionID: version.ID, Version: version, Threshold: 0.5, Summary: &Summary{},
		DatasetID: data, Dataset: Dataset{ID: data, Name: data, Family: data},
	}
}

func draw(table ResultTable) (lines []string) {
	line := ""
	for _, column := range table.Columns {
		line += "|" + column
	}
	lines = append(lines, line)
	for _, row := range table.Rows {
		line = row.Label
		for _, run := range row.Runs {
			if line += "|"; run != nil {
				line += run.ID
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestResultsAreLaidOutAsInThePaper(t *testing.T) {
	latest := []Run{
		finished("a", "BERT", 1, "QQP", "QQP"),
		finished("b", "BERT", 1, "QQP", "PAWS"),
		finished("c", "BERT", 2, "MRPC", "MRPC"),
		finished("d", "RoBERTa", 1, "QQP", "QQP"),
		finished("e", "RoBERTa", 2, "QQP", "QQP"),
		finished("shown beside a", BagOfWordsID, 1, "", "QQP"),
		finished("alone", BagOfWordsID, 1, "", "Twitter"),
	}
	tables := layOutTables(latest)
	for number, want := range map[int][]string{
		1: {"|BERT|RoBERTa v1|RoBERTa v2", "MRPC → MRPC|c||", "QQP → QQP|a|d|e", "Twitter|||"},
		2: {"|BERT v1", "QQP → PAWS|b"},
		3: {"|BERT|RoBERTa v1|RoBERTa v2", "MRPC → MRPC|c||", "QQP → PAWS|b||", "QQP → QQP|a|d|e", "Twitter|||"},
	} {
		if got := draw(tables[number-1]); !slices.Equal(got, want) {
			t.Errorf("Table %d = %q, want %q", number, got, want)
		}
	}
	if len(tables) != len(report.PaperTables()) {
		t.Errorf("%d tables", len(tables))
	}
}

func TestProgressCountsOnlyTheWorkSinceResuming(t *testing.T) {
	began := time.Unix(0, 0)
	run := Run{Status: Running, Meter: Meter{
		Total: Amount{5000, 1000}, Resumed: Amount{2000, 300}, Done: Amount{3000, 400},
		ResumedAt: &began, ProgressAt: new(began.Add(10 * time.Second)),
	}}
	now := began.Add(12 * time.Second)
	if got, want := run.Progress(now).String(), "3,000 of 5,000 inputs, 100 a second, about 58 s left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	run.Status = Cancelled
	if got := run.Progress(now); got.String() != "3,000 of 5,000 inputs" || got.Fraction != 0.4 {
		t.Errorf("got %q at %g", got, got.Fraction)
	}
}

func TestARunOfReusedScoresIsComplete(t *testing.T) {
	reused := Amount{Inputs: 755}
	if got := (Meter{Total: reused, Done: reused}).Progress(time.Now()).Fraction; got != 1 {
		t.Errorf("fraction = %g", got)
	}
	if got := (Meter{}).Progress(time.Now()).Fraction; got != 0 {
		t.Errorf("before planning, fraction = %g", got)
	}
}
