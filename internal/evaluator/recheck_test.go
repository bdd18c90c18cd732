package evaluator

import (
	"context"
	"encoding/json"
	"errors"
	"hash/fnv"
	"slices"
	"strings"
	"sync"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/scorer"
	"parascope/internal/scorer/bow"
	"parascope/internal/scorer/neural"
)

// rounder stands in for a symmetric model. In fp32 it scores every other pair 0.7, the rest 0.3, and identical pairs
// 0.9; in int8 each input is off by up to 0.01.
type rounder struct {
	failInFP32 error

	mu             sync.Mutex
	open, mostOpen int
	scored         map[string]int // inputs, by precision
}

type rounded struct {
	scorer.Scorer
	*rounder
	precision string
}

func (r *rounder) start(_ context.Context, config scorer.Config) (scorer.Scorer, error) {
	if config.Precision == scorer.PrecisionFP32 && r.failInFP32 != nil {
		return nil, r.failInFP32
	}
	r.open++
	r.mostOpen = max(r.mostOpen, r.open)
	return rounded{bow.Scorer(), r, config.Precision}, nil
}

func (r rounded) Info() scorer.Info {
	return scorer.Info{Device: scorer.DeviceCPU, Precision: r.precision}
}

func (r rounded) Close() error {
	r.open--
	return nil
}

func (r rounded) Score(_ context.Context, sentences []string, inputs []scorer.Input) (scores []float64, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scored[r.precision] += len(inputs)
	hash := func(text string) uint32 {
		sum := fnv.New32a()
		_, _ = sum.Write([]byte(text))
		return sum.Sum32() >> 8
	}
	for _, input := range inputs {
		a, b := sentences[input.A], sentences[input.B]
		score := 0.3 + 0.4*float64((hash(a)^hash(b))%2)
		if a == b {
			score = 0.9
		}
		if r.precision == scorer.PrecisionInt8 {
			score += (float64(hash(a+b)%2001) - 1000) / 1e5
		}
		scores = append(scores, score)
	}
	return scores, nil
}

func (r *rounder) evaluate(
	t *testing.T, data *dataset.Dataset, precision string, at float64,
) (*report.Report, metrics.Scores) {
	t.Helper()
	r.scored = map[string]int{}
	result := must(Evaluate(t.Context(), Task{
		Data: data, Kind: neural.Kind, Model: &scorer.Model{Start: r.start},
		Threshold: threshold.Plan{Settled: new(threshold.At(at))}, Scoring: scorer.Config{Precision: precision},
	}))(t)
	return result.Report, result.Scores
}

func warns(r *report.Report, text string) bool {
	return slices.ContainsFunc(r.Warnings, func(warning string) bool { return strings.Contains(warning, text) })
}

func TestARunInInt8IsCheckedOnASmallSampleWithOneModelInMemory(t *testing.T) {
	var engines rounder
	result, _ := engines.evaluate(t, chain(8000), scorer.PrecisionInt8, 0.5)
	if engines.mostOpen != 1 || engines.open != 0 {
		t.Errorf("%d scorers were open at once, and %d are left", engines.mostOpen, engines.open)
	}
	if own, sample := engines.scored["int8"], engines.scored["fp32"]; own != 24_001 || sample < 550 || sample > own/40 {
		t.Errorf("%d inputs were scored in int8, and %d in fp32", own, sample)
	}
	// A drift above 0.01 would mean that the sample's scores were set against those of other pairs.
	if got := result.Recheck; got.Pairs != 150 || got.Drift.Max > 0.0101 || got.Drift.Max < 0.009 ||
		got.Agreement.Value != 1 {
		t.Errorf("got %+v", got.Result)
	}
	if warnings := result.PrecisionWarnings(); len(warnings) > 0 {
		t.Errorf("warned %q", warnings)
	}
	if times := result.Provenance.Timings; times.RecheckSeconds <= 0 ||
		times.TotalSeconds != times.LoadSeconds+times.ScoreSeconds+times.RecheckSeconds {
		t.Errorf("timings: %+v", times)
	}
}

func TestAStoredRecheckFollowsTheThreshold(t *testing.T) {
	var engines rounder
	data := chain(500)
	usual, scores := engines.evaluate(t, data, scorer.PrecisionInt8, 0.5)
	var stored report.Report
	check(t, json.Unmarshal(must(json.Marshal(usual))(t), &stored))

	// At 0.7 rounding decides half of the verdicts.
	moved := stored.AtThreshold(data, scores, threshold.At(0.7))
	fresh, _ := engines.evaluate(t, data, scorer.PrecisionInt8, 0.7)
	if got, want := must(json.Marshal(moved.Recheck))(t),
		must(json.Marshal(fresh.Recheck))(t); string(got) != string(want) || !slices.Equal(moved.Warnings, fresh.Warnings) {
		t.Errorf("moved: %s %q\nfresh: %s %q", got, moved.Warnings, want, fresh.Warnings)
	}
	for _, shown := range []*report.Report{moved, moved.Shared(false)} {
		if !warns(shown, "Within the noise of int8: reverse flips") || !warns(shown, "Too few verdicts agree") {
			t.Errorf("at 0.7: %q", shown.Warnings)
		}
	}
	if flips := moved.Findings()[1].Text; !strings.HasSuffix(flips, "That is within the noise of int8.") {
		t.Error(flips)
	}
	if back := moved.AtThreshold(data, scores, threshold.At(0.5)); !slices.Equal(back.Warnings, usual.Warnings) ||
		warns(&stored, "int8") {
		t.Errorf("back at 0.5: %q, and stored: %q", back.Warnings, stored.Warnings)
	}
}

func TestARunOutlivesItsRecheck(t *testing.T) {
	engines := rounder{failInFP32: errors.New("/models/big needs more memory")}
	result, _ := engines.evaluate(t, chain(20), scorer.PrecisionInt8, 0.5)
	if result.Recheck != nil || !warns(result, "needs more memory") || !warns(result, "was not checked against fp32") {
		t.Errorf("%+v, %q", result.Recheck, result.Warnings)
	}
	if shared := result.Shared(true); warns(shared, "/models/big") || !warns(shared, "was not checked against fp32") {
		t.Errorf("shared: %q", shared.Warnings)
	}
}

func TestARunInFP32IsNotRechecked(t *testing.T) {
	var engines rounder
	result, _ := engines.evaluate(t, chain(20), scorer.PrecisionFP32, 0.5)
	if text := string(must(json.Marshal(result))(t)); engines.scored["fp32"] != 61 || strings.Contains(text, "recheck") {
		t.Errorf("%d inputs were scored: %s", engines.scored["fp32"], text)
	}
}
