package metrics_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// pairedCase is one line of a file that reference/paired.py writes.
type pairedCase struct {
	Name        string
	Sides       []expected
	Differences map[metrics.Key]*struct {
		metrics.Difference
		ResampledP    bool `json:"resampled_p"`
		ResampledEnds bool `json:"resampled_ends"`
	}
	Ranks  map[metrics.Key][]metrics.Rank
	Curves struct {
		ROC              [][2]float64
		PrecisionRecall  [][2]float64 `json:"precision_recall"`
		Calibration      []metrics.CalibrationBin
		CalibrationError *float64 `json:"calibration_error"`
		BestAccuracy     *float64 `json:"best_accuracy"`
		BestF1           *float64 `json:"best_f1"`
	}
}

func eachPairedCase(t *testing.T, name string, check func(t *testing.T, sides []metrics.Side, want pairedCase)) {
	file, err := os.ReadFile("testdata/" + name)
	testenv.Check(t, err)
	for line := range bytes.Lines(file) {
		var want pairedCase
		testenv.Check(t, json.Unmarshal(line, &want))
		t.Run(want.Name, func(t *testing.T) {
			var sides []metrics.Side
			for _, side := range want.Sides {
				sides = append(sides, metrics.Side{Scores: side.scores(t), Threshold: side.Threshold})
			}
			check(t, sides, want)
		})
	}
}

func within(a, b *float64, slack float64) bool {
	return a == nil && b == nil || a != nil && b != nil && math.Abs(*a-*b) <= slack
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestComparisonsEqualPythons(t *testing.T) {
	eachPairedCase(t, "comparisons.jsonl", func(t *testing.T, sides []metrics.Side, expected pairedCase) {
		comparison := metrics.InPaper().Compare(sides[0], sides[1])
		for _, key := range metrics.InPaper().Keys() {
			got, want := comparison.Differences[key], expected.Differences[key]
			if got == nil || want == nil {
				if got != nil || want != nil {
					t.Errorf("%s = %s, want %s", key, asJSON(got), asJSON(want))
				}
				continue
			}
			pSlack, endSlack := 1e-8*want.P, 1e-9
			if want.ResampledP { // four standard errors of 2,000 draws, and their smallest p
				pSlack = 8*math.Sqrt(want.P/2*(1-want.P/2)/2000) + 0.001
			}
			if want.ResampledEnds { // with few cases, an end moves in steps of a whole case
				endSlack = max(0.1*(*want.High-*want.Low), 1/float64(len(sides[0].Scores.Pairs)))
			}
			if !within(&got.Value, &want.Value, 1e-12) || !within(&got.P, &want.P, pSlack) ||
				!within(got.Low, want.Low, endSlack) || !within(got.High, want.High, endSlack) ||
				!reflect.DeepEqual(got.Fixed, want.Fixed) || !reflect.DeepEqual(got.Broken, want.Broken) {
				t.Errorf("%s = %s, want %s", key, asJSON(got), asJSON(want))
			}
		}
	})
}

func TestLeaderboardsEqualPythons(t *testing.T) {
	eachPairedCase(t, "leaderboards.jsonl", func(t *testing.T, sides []metrics.Side, expected pairedCase) {
		for key, want := range expected.Ranks {
			if got := metrics.Leaderboard(sides, key); !slices.Equal(got, want) {
				t.Errorf("%s: %v, want %v", key, got, want)
			}
		}
	})
}

func TestCurvesEqualPythons(t *testing.T) {
	eachPairedCase(t, "curves.jsonl", func(t *testing.T, sides []metrics.Side, expected pairedCase) {
		got, want := metrics.NewCurves(sides[0].Scores), expected.Curves
		samePoint := func(a metrics.Point, b [2]float64) bool { return math.Abs(a.X-b[0])+math.Abs(a.Y-b[1]) < 1e-12 }
		if !slices.EqualFunc(got.ROC, want.ROC, samePoint) {
			t.Errorf("ROC = %v, want %v", got.ROC, want.ROC)
		}
		if !slices.EqualFunc(got.PrecisionRecall, want.PrecisionRecall, samePoint) {
			t.Errorf("precision and recall = %v, want %v", got.PrecisionRecall, want.PrecisionRecall)
		}
		sameBin := func(a, b metrics.CalibrationBin) bool {
			return within(&a.MeanScore, &b.MeanScore, 1e-12) && *a.Share.Count == *b.Share.Count &&
				a.Share.Total == b.Share.Total &&
				within(a.Share.Low, b.Share.Low, 1e-12) && within(a.Share.High, b.Share.High, 1e-12)
		}
		if !slices.EqualFunc(got.Calibration, want.Calibration, sameBin) ||
			!within(got.CalibrationError, want.CalibrationError, 1e-12) {
			t.Errorf("calibration = %s with the error %s, want %s",
				asJSON(got.Calibration), asJSON(got.CalibrationError), asJSON(want))
		}
		sameBest := func(a *metrics.Point, b *float64) bool {
			return a == nil && b == nil || a != nil && within(&a.Y, b, 1e-12)
		}
		if !sameBest(got.BestAccuracy, want.BestAccuracy) || !sameBest(got.BestF1, want.BestF1) {
			t.Errorf("the best are %v and %v, want %s and %s",
				got.BestAccuracy, got.BestF1, asJSON(want.BestAccuracy), asJSON(want.BestF1))
		}
	})
}
