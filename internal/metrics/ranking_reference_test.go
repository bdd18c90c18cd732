package metrics_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// rankedRun is a run as reference/ranking.py writes it.
type rankedRun struct {
	Pairs     [][5]float64
	Identical []float64
	Strangers [][3]float64
	Threshold float64
}

func (r rankedRun) side() metrics.Side {
	scores := metrics.Scores{Identical: r.Identical}
	for _, p := range r.Pairs {
		scores.Pairs = append(scores.Pairs,
			metrics.Pair{A: int32(p[0]), B: int32(p[1]), Label: metrics.Label(p[2]), Original: p[3], Reversed: p[4]})
	}
	var drawn metrics.CaseList
	for _, s := range r.Strangers {
		drawn.Cases = append(drawn.Cases, metrics.Case{A: int32(s[0]), B: int32(s[1]), Score: s[2]})
	}
	drawn.Amount = min(1, len(drawn.Cases)) // the figures do not depend on it
	scores.Cases = map[string]metrics.CaseList{metrics.Strangers: drawn}
	return metrics.Side{Scores: scores, Threshold: r.Threshold}
}

func TestRankingEqualsTrecEvalAndScikitLearn(t *testing.T) {
	file, err := os.ReadFile("testdata/ranking.jsonl")
	testenv.Check(t, err)
	compared := 0
	for line := range bytes.Lines(file) {
		var want struct {
			Name       string
			Run, Other rankedRun
			Metrics    map[metrics.Key]*struct {
				metrics.Figure
				Resampled bool
			}
			Differences map[metrics.Key]metrics.Difference
		}
		testenv.Check(t, json.Unmarshal(line, &want))
		t.Run(want.Name, func(t *testing.T) {
			side := want.Run.side()
			got := metrics.In(metrics.RankingTable).Summarize(side)
			for _, key := range metrics.In(metrics.RankingTable).Keys() {
				if figure := want.Metrics[key]; figure != nil {
					checkFigure(t, key, got.Metrics[key], figure.Figure, figure.Resampled)
				} else if got.Metrics[key] != nil || got.Undefined[key] == "" {
					t.Errorf("%s = %+v with the reason %q, want it undefined", key, got.Metrics[key], got.Undefined[key])
				}
			}
			for key, difference := range want.Differences {
				checkRankingDifference(t, key, metrics.In(metrics.RankingTable).Compare(side, want.Other.side()).Differences[key],
					difference)
				compared++
			}
		})
	}
	if compared != len(metrics.In(metrics.RankingTable).Keys()) {
		t.Errorf("only %d differences were checked", compared)
	}
}

func checkRankingDifference(t *testing.T, key metrics.Key, got *metrics.Difference, want metrics.Difference) {
	t.Helper()
	agrees := math.Abs(got.Value-want.Value) < 1e-12
	if want.Low == nil { // an exact test
		agrees = agrees && math.Abs(got.P-want.P) < 1e-12
	} else { // two bootstraps differ by chance
		slack := 0.1 * (*want.High - *want.Low)
		agrees = agrees && math.Abs(*got.Low-*want.Low) <= slack && math.Abs(*got.High-*want.High) <= slack &&
			math.Abs(got.P-want.P) < 0.003+0.15*math.Sqrt(want.P)
	}
	if !agrees {
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		t.Errorf("the difference in %s = %s, want %s", key, gotJSON, wantJSON)
	}
}
