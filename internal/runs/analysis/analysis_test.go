package analysis

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/runs"
)

func TestVersionsAreGroupedBySeed(t *testing.T) {
	var all []runs.Run
	for i, c := range []struct {
		rate, seed string
		accuracy   float64
	}{
		{"1e-5", "1", 0.1}, {"1e-5", "2", 0.82}, {"2e-5", "1", 0.9}, {"1e-5", "3", 0.87}, {"1e-5", "", 0.5},
		{"1e-5", "1", 0.8},
	} {
		version := runs.Version{Number: i + 1, Params: map[string]string{"rate": c.rate}}
		if c.seed != "" {
			version.Params["seed"], version.Params[runs.ParamHeldOutHash] = c.seed, "hash of split "+c.seed
		}
		figures := map[metrics.Key]*metrics.Figure{metrics.Accuracy: {Value: c.accuracy}}
		all = append(all, runs.Run{Version: version, Summary: &runs.Summary{Model: metrics.Summary{Metrics: figures}}})
	}
	groups := groupBySeed(all)
	if len(groups) != 1 || !slices.Equal(groups[0].Versions, []int{2, 4, 6}) || groups[0].Spread[metrics.F1] != nil {
		t.Fatalf("groups = %+v", groups)
	}
	// The deviations from 0.83 are -0.01, 0.04 and -0.03.
	got := groups[0].Spread[metrics.Accuracy]
	if math.Abs(got.Mean-0.83) > 1e-12 || math.Abs(got.Deviation-math.Sqrt(0.0026/2)) > 1e-12 || got.Min != 0.8 ||
		got.Max != 0.87 {
		t.Errorf("spread = %+v", got)
	}
}

func TestFittedSeedsCountWithTheirHeldOutFigures(t *testing.T) {
	var all []runs.Run
	for seed, heldOut := range map[string]float64{"1": 0.7, "2": 0.8} {
		all = append(all, runs.Run{
			Version: runs.Version{Params: map[string]string{"seed": seed}},
			Summary: &runs.Summary{Model: metrics.Summary{
				Metrics: map[metrics.Key]*metrics.Figure{metrics.Accuracy: {Value: 0.9}},
				HeldOut: map[metrics.Key]*metrics.Figure{metrics.Accuracy: {Value: heldOut}},
			}},
		})
	}
	if got := groupBySeed(all)[0].Spread[metrics.Accuracy]; got.Min != 0.7 || got.Max != 0.8 {
		t.Errorf("spread = %+v", got)
	}
}

func TestTrainingLog(t *testing.T) {
	curves, err := parseTrainingLog([]byte(`{"best_metric": Infinity, "log_history": [
		{"epoch": 0.5, "grad_norm": NaN, "learning_rate": 2e-05, "loss": 0.7, "step": 10},
		{"epoch": 1, "eval_f1": 0.8, "eval_loss": 0.5, "eval_runtime": 3, "step": 20},
		{"grad_norm": 1.5, "loss": 0.4, "step": 20},
		{"step": 20, "total_flos": 1e9, "train_loss": 0.55, "train_samples_per_second": 9}]}`))
	want := []Curve{
		{"loss", [][2]float64{{10, 0.7}, {20, 0.4}}}, {"eval_loss", [][2]float64{{20, 0.5}}},
		{"eval_f1", [][2]float64{{20, 0.8}}},
		{"grad_norm", [][2]float64{{20, 1.5}}}, {"learning_rate", [][2]float64{{10, 2e-5}}},
	}
	if err != nil || !reflect.DeepEqual(curves, want) {
		t.Errorf("curves = %v, %v", curves, err)
	}
	if _, err := parseTrainingLog([]byte(`{"log_history": [`)); err == nil {
		t.Error("a truncated log was read")
	}
}
