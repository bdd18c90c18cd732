package evaluator

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// scoredRows gives an "id,score" line for each input, scored by bag of words.
func scoredRows(t *testing.T, data *dataset.Dataset) (rows []string) {
	inputs := newConditions(data, 0).inputs
	for i, score := range must(scorer.BagOfWords().Score(t.Context(), data.Sentences, inputs))(t) {
		rows = append(rows, fmt.Sprint(inputID(data, inputs[i]), ",", score))
	}
	return rows
}

func readRows(t *testing.T, data *dataset.Dataset, text string) (*ExternalScores, error) {
	path := filepath.Join(t.TempDir(), "upload")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return ReadExternalScores(path, tabular.Options{Name: "scores.csv"}, data)
}

func TestUploadedScoresGiveTheSameReport(t *testing.T) {
	b, data := openBench(t, t.TempDir(), nil), chain(12)
	record := must(b.catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "chain"}, "test", data))(t)
	rows := scoredRows(t, data)
	slices.Reverse(rows)
	plain := strings.Join(rows, "\n")
	for name, text := range map[string]string{
		"plain":       "id,score\n" + plain,
		"no header":   plain,
		"spreadsheet": "\ufeffMy scores\r\n\r\nID;Score\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(plain),
	} {
		t.Run(name, func(t *testing.T) {
			request := ExternalRun{DatasetID: record.ID, NewVersion: runs.NewVersion{Name: "hosted"}}
			run := must(b.SubmitScores(t.Context(), request, must(readRows(t, data, text))(t)))(t)
			stored, direct := b.checkSameAsUndisturbed(b.await(run.ID, is(runs.Done)), data, nil)
			if !reflect.DeepEqual(stored.Summary, direct.Summary) || !reflect.DeepEqual(stored.Baseline, direct.Baseline) {
				t.Errorf("stored: %+v\ndirect: %+v", stored, direct)
			}
		})
	}
}

func TestBadScoreRowsAreNamed(t *testing.T) {
	data := chain(4)
	rows := scoredRows(t, data)
	id := func(row int) string { return rows[row][:strings.Index(rows[row], ",")] }
	broken := slices.Concat([]string{"id,score", rows[0], rows[0], id(1) + ",1.2", id(2) + ",NaN", id(3) + ",", "p123,0.5"}, rows[5:])
	_, err := readRows(t, data, strings.Join(broken, "\n"))
	want := strings.Join([]string{
		"scores.csv does not hold one score for each of the 13 inputs. Mend it and send it again:",
		`Not an input of this dataset, 1 row: line 7 ("p123").`,
		"Repeated, 1 row: line 3 (" + id(0) + ", first on line 2).",
		`Not a number from 0 to 1, 3 rows: line 4 ("1.2"), line 5 ("NaN"), line 6 ("").`,
		"Missing, 1 row: " + id(4) + ".",
	}, "\n")
	if err == nil || err.Error() != want {
		t.Errorf("error = %v\nwant %s", err, want)
	}

	for text, want := range map[string]string{
		"id,a,b\n1,2,3\n":                    "one named score",
		"id,probability,similarity\n1,1,1\n": "both probability and similarity",
	} {
		if _, err := readRows(t, data, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", text, err, want)
		}
	}
}
