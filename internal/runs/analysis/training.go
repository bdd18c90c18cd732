package analysis

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/store"
)

const (
	maxTrainingLog = 32 << 20
	maxCurves      = 12
	maxCurvePoints = 500
)

// Curve is one quantity that transformers' Trainer logged.
type Curve struct {
	Name   string       `json:"name"`
	Points [][2]float64 `json:"points"` // step and value
}

var (
	// Python writes these where JSON has no number, as it does once a loss has diverged.
	notANumber = regexp.MustCompile(`:\s*(NaN|-?Infinity)\b`)
	// Entries that count or time the training, and say nothing of how it went.
	bookkeeping = regexp.MustCompile(`^(step|epoch|total_flos|train_loss|num_.*)$|(runtime|per_second|_time)$`)
)

// Training reads the curves of a version's trainer_state.json, and gives none if it has no such file.
func (a *Analyst) Training(ctx context.Context, version *runs.Version) ([]Curve, error) {
	if !version.Scorer().HasWeights {
		return []Curve{}, nil
	}
	text, err := a.catalog.ReadTrainingLog(ctx, version, maxTrainingLog)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []Curve{}, nil
	case errors.Is(err, store.ErrTooLarge):
		return nil, fault.Invalid.Errorf("trainer_state.json is over %d MiB, so its curves are not drawn", maxTrainingLog>>20)
	case err != nil:
		return nil, err
	}
	return parseTrainingLog(text)
}

func parseTrainingLog(text []byte) ([]Curve, error) {
	var state struct {
		History []map[string]any `json:"log_history"`
	}
	if err := json.Unmarshal(notANumber.ReplaceAll(text, []byte(":null")), &state); err != nil {
		return nil, fault.Invalid.Errorf("trainer_state.json cannot be read, so its curves are not drawn: %w", err)
	}
	points := map[string][][2]float64{}
	for _, entry := range state.History {
		step, hasStep := entry["step"].(float64)
		for name, logged := range entry {
			if value, isNumber := logged.(float64); hasStep && isNumber {
				points[name] = append(points[name], [2]float64{step, value})
			}
		}
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(points)), bookkeeping.MatchString)
	slices.SortStableFunc(names, func(a, b string) int { return curveOrder(a) - curveOrder(b) })
	curves := []Curve{}
	for _, name := range names[:min(len(names), maxCurves)] {
		curves = append(curves, Curve{name, thin(points[name])})
	}
	return curves, nil
}

// curveOrder puts the losses first, and then what was measured on held-out data.
func curveOrder(name string) int {
	switch {
	case name == "loss":
		return 0
	case strings.HasSuffix(name, "loss"):
		return 1
	case strings.HasPrefix(name, "eval_"):
		return 2
	}
	return 3
}

// thin keeps evenly spaced points, the first and the last among them.
func thin(points [][2]float64) [][2]float64 {
	if len(points) <= maxCurvePoints {
		return points
	}
	kept := make([][2]float64, maxCurvePoints)
	for i := range kept {
		kept[i] = points[i*(len(points)-1)/(maxCurvePoints-1)]
	}
	return kept
}
