package evaluator

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/dataset/tabular"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/bow"
)

// scoredRows gives an "id,score" line for each input, scored by bag of words.
func scoredRows(t *testing.T, data *dataset.Dataset) (rows []string) {
	var listed strings.Builder
	check(t, WriteInputs(&listed, export.CSV, condition.NewSuite(data, nil)))
	for _, row := range must(csv.NewReader(strings.NewReader(listed.String())).ReadAll())(t)[1:] {
		rows = append(rows, fmt.Sprint(row[0], ",", bow.New(row[1:3]).Score(0, 1)))
	}
	return rows
}

func (b bench) upload(data *dataset.Dataset, text string) (*runs.Run, error) {
	record := must(b.catalog.CreateDataset(b.t.Context(), runs.DatasetDetails{Name: "chain"}, "test", data))(b.t)
	file := scorer.Source{Location: filepath.Join(b.t.TempDir(), "upload"), Table: tabular.Options{Name: "scores.csv"}}
	check(b.t, os.WriteFile(file.Location, []byte(text), 0o600))
	upload := Upload{File: file, DatasetID: record.ID, NewVersion: runs.NewVersion{Name: "hosted"}}
	upload.Settings.Threshold = new(0.5)
	return b.SubmitScores(b.t.Context(), upload, data)
}

func TestUploadedScoresGiveTheSameReport(t *testing.T) {
	b, data := openBench(t, t.TempDir(), nil), chain(12)
	rows := scoredRows(t, data)
	slices.Reverse(rows)
	plain := strings.Join(rows, "\n")
	for name, text := range map[string]string{
		"plain":     "id,score\n" + plain,
		"no header": plain,
		"spreadsheet": "\ufeffMy scores\r\n\r\nID;Score\r\n" +
			strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(plain),
	} {
		t.Run(name, func(t *testing.T) {
			run := must(b.upload(data, text))(t)
			stored, direct := b.checkSameAsUndisturbed(b.await(run.ID, is(runs.Done)), data, nil)
			if !reflect.DeepEqual(stored.Summary, direct.Summary) || !reflect.DeepEqual(stored.Baseline, direct.Baseline) {
				t.Errorf("stored: %+v\ndirect: %+v", stored, direct)
			}
		})
	}
}

func TestBadScoreRowsAreNamed(t *testing.T) {
	b, data := openBench(t, t.TempDir(), nil), chain(4)
	rows := scoredRows(t, data)
	id := func(row int) string { return rows[row][:strings.Index(rows[row], ",")] }
	broken := slices.Concat([]string{
		"id,score", id(0) + ",1", id(0) + ",0", id(1) + ",high", id(2) + ",NaN", id(3) + ",", "p123,0.5",
	}, rows[5:])
	_, err := b.upload(data, strings.Join(broken, "\n"))
	want := strings.Join([]string{
		"scores.csv does not hold one score for each input. Mend it and send it again:",
		`Not an input of this dataset, 1 row: line 7 ("p123").`,
		"Repeated with another score, 1 row: line 3 (0, but 1 on line 2).",
		`Neither a number nor true or false, 2 rows: line 4 ("high"), line 5 ("NaN").`,
	}, "\n")
	if err == nil || err.Error() != want {
		t.Errorf("error = %v\nwant %s", err, want)
	}

	for text, want := range map[string]string{
		"id,a,b\n1,2,3\n": "a filled column named score",
		"id,score\n" + strings.Join(rows[1:], "\n"): "Missing, 1 row: " + id(0),
		"id,probability,similarity\n1,1,1\n":        "both probability and similarity",
	} {
		if _, err := b.upload(data, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", text, err, want)
		}
	}
}
