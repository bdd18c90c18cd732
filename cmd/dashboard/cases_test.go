package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/metrics/report"
	"parascope/internal/testenv"
)

func TestTheFilesOfOtherToolsAreReadRightOrAskedAbout(t *testing.T) {
	// What the question must name, and the flags that answer it.
	questions := map[string][]string{
		"01-negated-pairs.csv":     {`"is_incorrect"`, "--positive=0"},
		"03-several-inputs.csv":    {`"QUESTION1" and "SEN1"`, "--column=prompt=SEN1"},
		"10-paraphraser.xml":       {`"class" are "-1", "0", "1"`, "--positive=0,1", "--negative=-1"},
		"12-czech.csv":             {"Which encoding", "--encoding=windows-1250"},
		"12-turkish.csv":           {"Which encoding", "--encoding=windows-1254"},
		"14-labels-minus-one.csv":  {`"1", "-1"`, "--positive=1", "--negative=-1"},
		"14-labels-plus-minus.csv": {`"+", "-"`, "--positive=+", "--negative=-"},
		"14-labels-none.csv":       {`"paraphrase", "none"`, "--positive=paraphrase", "--negative=none"},
		"14-labels-tick.csv":       {`"1", "(empty)"`, "--positive=1", "--negative=(empty)"},
	}
	commands := map[string][]string{
		"eval": {"eval", "--model", "bow", "--json", "--data"}, "crowd": {"crowd", "analyze", "--json"},
	}
	var cases []struct {
		Files, Flags []string
		Command      string
		MayAsk       bool           `json:"may_ask"`
		Text         string         `json:"expect_text"`
		Expect       map[string]any // by their path in the output
	}
	listed, err := os.ReadFile(testenv.SharedCase(t, "expected.json"))
	check(t, err)
	check(t, json.Unmarshal(listed, &cases))
	for _, c := range cases {
		t.Run(c.Files[0], func(t *testing.T) {
			args := slices.Clone(c.Flags)
			for _, file := range slices.Backward(c.Files) {
				args = slices.Insert(args, 0, testenv.SharedCase(t, file))
			}
			if question := questions[c.Files[0]]; question != nil && c.MayAsk {
				command(t, 2, question[0], slices.Concat(commands[c.Command], args)...)
				args = append(args, question[1:]...)
			}
			if c.Text != "" {
				command(t, 0, c.Text, append([]string{"augment", "--data"}, args...)...)
			}
			var output any
			check(t, json.Unmarshal([]byte(command(t, 0, "", slices.Concat(commands[c.Command], args)...)), &output))
			for path, want := range c.Expect {
				got := valueAt(output, path)
				x, isNumber := got.(float64)
				if y, _ := want.(float64); got != want && (!isNumber || math.Abs(x-y) > 1e-12) {
					t.Errorf("%s is %v, want %v", path, got, want)
				}
			}
		})
	}
	command(t, 2, "2 of its 5 rows", append(commands["eval"], testenv.SharedCase(t, "15-skipped-rows.csv"))...)

	formulas, written := testenv.SharedCase(t, "16-formulas.csv"), filepath.Join(t.TempDir(), "written.csv")
	command(t, 0, "", "augment", "--data", formulas, "--out", written)
	var before report.Report
	check(t, json.Unmarshal([]byte(command(t, 0, "", append(commands["eval"], formulas)...)), &before))
	command(t, 0, `"dataset_hash": "`+before.Provenance.DatasetHash, append(commands["eval"], written)...)
}

// valueAt follows a path such as "conditions.0.workers" through decoded JSON.
func valueAt(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		if place, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[place]
		} else {
			value = value.(map[string]any)[key]
		}
	}
	return value
}
