package main

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/metrics/drift"
	"parascope/internal/metrics/report"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer/neural/cpu"
	"parascope/internal/testenv"
)

func needInt8(t *testing.T) {
	t.Helper()
	if err := cpu.Check(); err != nil {
		testenv.Unavailable(t, "int8: %v", err)
	}
}

// evalIn returns a report as it is printed, and each pair's exported scores.
func evalIn(t *testing.T, folder, precision string, flags ...string) (text string, scores []report.Example) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "scores.jsonl")
	text = command(t, 0, "",
		append([]string{
			"eval", "--model", folder, "--data", samplePairs, "--device", "cpu", "--precision", precision, "--json",
			"--scores", file,
		}, flags...)...)
	lines, err := os.ReadFile(file)
	check(t, err)
	for line := range strings.Lines(string(lines)) {
		if marked := strings.Contains(line, `"precision":"int8"`); marked != (precision == "int8") {
			t.Fatalf("in %s: %s", precision, line)
		}
		scores = append(scores, report.Example{})
		check(t, json.Unmarshal([]byte(line), &scores[len(scores)-1]))
	}
	return text, scores
}

func TestEvalInInt8ReportsItsTrueDistanceFromFP32(t *testing.T) {
	needInt8(t)
	folder, dir := modeltest.Tiny(t, "bert-cross"), t.TempDir()
	_, exact := evalIn(t, folder, "fp32")
	threshold := exact[0].Original // so that some scores lie close to it
	page := filepath.Join(dir, "report.html")
	text, rounded := evalIn(t, folder, "int8", "--html", page, "--threshold",
		strconv.FormatFloat(float64(threshold), 'g', -1, 64))
	var result report.Report
	check(t, json.Unmarshal([]byte(text), &result))

	var (
		furthest float64
		agreeing int
	)
	for _, i := range drift.Choose(result.Dataset.Pairs, result.Dataset.Sentences) {
		a, b := rounded[i], exact[i]
		furthest = max(furthest, math.Abs(float64(a.Identical1-b.Identical1)), math.Abs(float64(a.Identical2-b.Identical2)))
		for _, both := range [][2]metrics.Score{{a.Original, b.Original}, {a.Reversed, b.Reversed}} {
			if furthest = max(furthest, math.Abs(float64(both[0]-both[1]))); (both[0] > threshold) == (both[1] > threshold) {
				agreeing++
			}
		}
	}
	if got := result.Recheck; furthest == 0 || got.Drift.Max != furthest || *got.Agreement.Count != agreeing ||
		got.Sample != nil {
		t.Errorf("reported a drift of %g and %d verdicts alike; whole runs give %g and %d",
			got.Drift.Max, *got.Agreement.Count, furthest, agreeing)
	}
	wantInFile(t, page, "int8 against fp32")
	saved := filepath.Join(dir, "report.json")
	check(t, os.WriteFile(saved, []byte(text), 0o600))
	command(t, 0, "report.json (int8)", "gate", "--report", saved, "--rule", "accuracy >= 0")
	command(t, 0, "was scored again in fp32", "eval", "--model", folder, "--data", samplePairs, "--precision", "int8")
}

func TestEvalRefusesAPrecisionThatCannotBe(t *testing.T) {
	for want, flags := range map[string][]string{
		"has no weights to round": {"--model", "bow", "--precision", "int8"},
		"are computed elsewhere":  {"--model", "scores:none.csv", "--precision", "fp16"},
		"an ONNX export runs as":  {"--model", modeltest.Tiny(t, "onnx-cross"), "--precision", "int8"},
		"fp16 is only for":        {"--model", "any", "--precision", "fp16", "--device", "cpu"},
		"int8 is only for":        {"--model", "any", "--precision", "int8", "--device", "cuda:1"},
	} {
		command(t, 2, want, append([]string{"eval", "--data", samplePairs}, flags...)...)
	}
}

func TestAServerWhoseDefaultIsInt8(t *testing.T) {
	needInt8(t)
	s := serveForCommands(t, t.TempDir(), "--precision", "int8")
	folder, export := modeltest.Tiny(t, "bert-cross"), modeltest.Tiny(t, "onnx-cross")
	rounded := pushJSON(t, folder, "--name", "mine", "--dataset", "Sample").Runs[0]

	var served, evaluated report.Report
	check(t, json.Unmarshal([]byte(fetchText(t, s.url+"/api/v1/runs/"+rounded.ID)), &served))
	text, _ := evalIn(t, folder, "int8")
	check(t, json.Unmarshal([]byte(text), &evaluated))
	if served.Recheck == nil || served.Recheck.Drift.Max == 0 || served.Recheck.Pairs != evaluated.Recheck.Pairs ||
		!reflect.DeepEqual(served.Metrics, evaluated.Metrics) {
		t.Errorf("the server gives %+v, and eval %+v", served.Recheck, evaluated.Recheck)
	}

	newest := []string{"gate", "--model", "mine", "--dataset", "Sample", "--rule", "accuracy >= 0"}
	command(t, 2, "take its run in int8 with --precision int8", newest...)
	command(t, 0, "mine v1 on Sample, with", "push", folder, "--name", "mine", "--dataset", "Sample",
		"--precision", "fp32")
	command(t, 0, "mine v1 (int8) on Sample, with", "push", folder, "--name", "mine", "--dataset", "Sample",
		"--precision", "int8")
	command(t, 0, "mine v1 on Sample", newest...)
	command(t, 0, "mine v1 (int8) on Sample", append(newest, "--precision", "int8")...)

	command(t, 2, "an ONNX export runs as", "push", export, "--dataset", "Sample", "--precision", "int8")
	command(t, 0, "theirs v1 on Sample, with", "push", export, "--name", "theirs", "--dataset", "Sample")
}

func fetchText(t *testing.T, address string) string {
	t.Helper()
	response, err := http.Get(address)
	check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return string(text)
}
