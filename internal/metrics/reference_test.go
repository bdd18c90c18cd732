package metrics_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// expected is one line of the file that reference/metrics.py writes.
type expected struct {
	Name      string
	Threshold float64
	Input     struct {
		A, B                          []int32
		Label                         []metrics.Label
		Original, Reversed, Identical []float64
	}
	PyTorchOnMRPC string `json:"pytorch_on_mrpc"`
	Metrics       map[metrics.Key]*struct {
		metrics.Figure
		Resampled bool
	}
	Confusion       metrics.Confusion
	Margins, Scores map[metrics.SeriesKey][]int
}

func TestTablesEqualPythons(t *testing.T) {
	file, err := os.ReadFile("testdata/expected.jsonl")
	testenv.Check(t, err)
	for line := range bytes.Lines(file) {
		var want expected
		testenv.Check(t, json.Unmarshal(line, &want))
		t.Run(want.Name, func(t *testing.T) {
			scores := want.scores(t)
			got := metrics.InPaper().Summarize(metrics.Side{Scores: scores, Threshold: want.Threshold})
			if len(got.Metrics) != len(want.Metrics) || got.Confusion != want.Confusion {
				t.Errorf("%d figures and %+v, want %d and %+v", len(got.Metrics), got.Confusion, len(want.Metrics), want.Confusion)
			}
			for key, figure := range want.Metrics {
				if figure == nil {
					if got.Metrics[key] != nil || got.Undefined[key] == "" {
						t.Errorf("%s = %+v with the reason %q, want it undefined", key, got.Metrics[key], got.Undefined[key])
					}
					continue
				}
				checkFigure(t, key, got.Metrics[key], figure.Figure, figure.Resampled)
			}
			checkHistogram(t, metrics.MarginHistogram(scores), want.Margins)
			checkHistogram(t, metrics.ScoreHistogram(scores), want.Scores)
		})
	}
}

func checkFigure(t *testing.T, key metrics.Key, got *metrics.Figure, want metrics.Figure, resampled bool) {
	t.Helper()
	endSlack := 1e-12
	if resampled { // two bootstraps differ by chance
		endSlack = 0.1 * (*want.High - *want.Low)
	}
	near := func(a, b *float64, slack float64) bool {
		return (a == nil && b == nil) || (a != nil && b != nil && math.Abs(*a-*b) <= slack)
	}
	if got == nil || !near(&got.Value, &want.Value, 1e-12) || !near(got.Low, want.Low, endSlack) ||
		!near(got.High, want.High, endSlack) ||
		got.Total != want.Total || !reflect.DeepEqual(got.Count, want.Count) {
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		t.Errorf("%s = %s, want %s", key, gotJSON, wantJSON)
	}
}

func checkHistogram(t *testing.T, histogram metrics.Histogram, want map[metrics.SeriesKey][]int) {
	t.Helper()
	got := map[metrics.SeriesKey][]int{}
	for _, series := range histogram.Series {
		got[series.Key] = series.Counts
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("histogram = %v, want %v", got, want)
	}
}

func (e expected) scores(t *testing.T) metrics.Scores {
	in := e.Input
	if e.PyTorchOnMRPC != "" {
		data, err := dataset.ReadFile(testenv.SharedFile(t, "mrpc/msr_paraphrase_test.txt"), dataset.Options{})
		testenv.Check(t, err)
		for _, pair := range data.Pairs {
			in.A, in.B, in.Label = append(in.A, pair.A), append(in.B, pair.B), append(in.Label, metrics.Label(pair.Label))
		}
		all, n := readNumbers(t, filepath.Join("..", "scorer", "neural", "testdata", e.PyTorchOnMRPC)), len(data.Pairs)
		in.Original, in.Reversed, in.Identical = all[:n], all[n:2*n], all[2*n:]
	}
	scores := metrics.Scores{Identical: in.Identical}
	for i := range in.A {
		scores.Pairs = append(scores.Pairs,
			metrics.Pair{A: in.A[i], B: in.B[i], Label: in.Label[i], Original: in.Original[i], Reversed: in.Reversed[i]})
	}
	return scores
}

func readNumbers(t *testing.T, path string) (numbers []float64) {
	text, err := os.ReadFile(path)
	testenv.Check(t, err)
	for field := range strings.FieldsSeq(string(text)) {
		number, err := strconv.ParseFloat(field, 64)
		testenv.Check(t, err)
		numbers = append(numbers, number)
	}
	return numbers
}
