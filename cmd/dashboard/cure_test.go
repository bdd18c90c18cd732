package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/server/api"
)

// writeSwayedScores scores a dataset's inputs as a model would that favours one order, and doubts a
// sentence with itself.
func writeSwayedScores(t *testing.T, data, path string) {
	inputs := filepath.Join(t.TempDir(), "inputs.jsonl")
	command(t, 0, "", "inputs", "--data", data, "--out", inputs)
	lines, err := os.ReadFile(inputs)
	check(t, err)
	scores := "id,score\n"
	for line := range strings.Lines(string(lines)) {
		var input struct{ ID, Sentence1, Sentence2 string }
		check(t, json.Unmarshal([]byte(line), &input))
		scores += fmt.Sprintf("%s,%.1f\n", input.ID, 0.4+0.3*float64(strings.Compare(input.Sentence1, input.Sentence2)))
	}
	check(t, os.WriteFile(path, []byte(scores), 0o600))
}

func TestBrowserGoesFromViolationsToAnAugmentedDownload(t *testing.T) {
	b, s, folder := openBrowser(t), serve(t, t.TempDir()), t.TempDir()
	sample, err := os.ReadFile(samplePairs)
	check(t, err)
	rows := slices.Collect(strings.Lines(string(sample)))
	train, test := rows[0]+strings.Join(rows[1:151], ""), rows[0]+strings.Join(rows[141:], "") // ten pairs are in both
	trainFile, testFile, scores := filepath.Join(folder, "train.tsv"), filepath.Join(folder, "test.tsv"),
		filepath.Join(folder, "scores.csv")
	check(t, os.WriteFile(trainFile, []byte(train), 0o600))
	check(t, os.WriteFile(testFile, []byte(test), 0o600))
	writeSwayedScores(t, testFile, scores)
	s.uploadPairs("Train", train)
	s.uploadPairs("Test", test)
	var stored api.DatasetList
	s.getJSON("/datasets", &stored)
	testID, trainID := stored.Datasets[0].ID, stored.Datasets[1].ID

	b.open(s.url + "/datasets/" + testID + "/scores")
	b.choose("[name=file]", scores)
	b.fill("[name=name]", "Swayed")
	b.click("#upload")
	b.see("#cures", "Train on each pair in both orders")
	runURL := b.eval("location.href")
	b.click("#cure-reversed")
	b.see(".note:not([hidden])", "Its training set is not known")
	if ticked := b.eval(`[...document.querySelectorAll("input:checked")].map((box) => box.name)`); ticked != "reversed" {
		t.Errorf("without a training set, the form ticks %s", ticked)
	}

	b.open(runURL)
	b.click(`.tabs a[href$="/audit"]`)
	b.see("#findings", "does not say which dataset")
	b.fill("#training-set", trainID)
	b.click("#name-training-set")
	b.see("#flips", "Repeats in the training set")
	b.open(runURL)
	b.see("#overlap.warning", "10 of 60 pairs (16.67%)")
	var run api.RunAnswer
	s.getJSON(b.eval("location.pathname"), &run)
	if !slices.Contains(run.Warnings, run.TrainingSet.Finding) || len(run.Cures) != 2 {
		t.Errorf("the API warns of %q, and offers %v", run.Warnings, run.Cures)
	}

	b.click("#cure-both")
	b.see("h1", "Augment")
	b.click("#make")
	b.see("h1", "Train + reversed + identical")
	b.see("#origin", "Added 150 reversed pairs")
	got := b.eval(`(() => {
		const request = new XMLHttpRequest();
		request.open("GET", document.querySelector('#origin a[download][href$="jsonl"]').href, false);
		request.send();
		return request.responseText;
	})()`)
	wantFile := filepath.Join(folder, "want.jsonl")
	command(t, 0, "Wrote", "augment", "--data", trainFile, "--reversed", "--identical", "--out", wantFile)
	if want, err := os.ReadFile(wantFile); err != nil || got != string(want) {
		t.Errorf("the download has %d bytes, and the command's file %d: %v", len(got), len(want), err)
	}
}
