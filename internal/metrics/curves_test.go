package metrics

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
)

// figureAt computes a figure as comparisons do, without the intervals that would slow these tests.
func figureAt(scores Scores, key Key, threshold float64) float64 {
	if figure, _ := key.Metric().Measure.figure(newRun(Side{Scores: scores, Threshold: threshold})); figure != nil {
		return figure.Value
	}
	return math.NaN()
}

func checkPoints(t *testing.T, scores Scores, curves Curves) {
	t.Helper()
	if _, err := json.Marshal(curves); err != nil { // as it would be for NaN
		t.Fatal(err)
	}
	check := func(key Key, points ...Point) {
		if len(points) > maxPoints {
			t.Errorf("%s has %d points", key, len(points))
		}
		for _, point := range points {
			if want := figureAt(scores, key, point.Threshold); point.Y != want {
				t.Errorf("%+v, but %s is %g there", point, key, want)
			}
		}
	}
	check(Accuracy, curves.Accuracy...)
	check(ReverseFlips, curves.Flips...)
	check(Recall, curves.ROC...)
	check(Precision, curves.PrecisionRecall...)
	for key, best := range map[Key]*Point{Accuracy: curves.BestAccuracy, F1: curves.BestF1} {
		if best != nil {
			if check(key, *best); best.X != best.Threshold || best.X < 0 || best.X > 1 {
				t.Errorf("the best %s is at %+v", key, best)
			}
		}
	}
	if first, last := curves.Flips[0], curves.Flips[len(curves.Flips)-1]; first.X != 0 || last.X != 1 {
		t.Errorf("flips run from %+v to %+v", first, last)
	}
}

func TestEveryPointIsWhatItsThresholdGives(t *testing.T) {
	eachRandomModel(t, func(scores Scores) { checkPoints(t, scores, NewCurves(scores)) })
	if got := NewCurves(Scores{}); !reflect.DeepEqual(got, Curves{}) {
		t.Errorf("no pairs gave %+v", got)
	}
}

func TestThinnedCurvesKeepTheirShape(t *testing.T) {
	for _, sharpness := range []float64{1, 30} {
		scores := newWorld(1, 10_000, sharpness).model(1).Scores
		curves := NewCurves(scores)
		checkPoints(t, scores, curves)

		area := 0.0
		for i, point := range curves.ROC[1:] {
			area += (point.X - curves.ROC[i].X) * (point.Y + curves.ROC[i].Y) / 2
		}
		want := InPaper().Summarize(Side{Scores: scores, Threshold: DefaultThreshold}).Metrics[AUC].Value
		if math.Abs(area-want) > 0.0005 {
			t.Errorf("sharpness %g: the area is %g, want %g", sharpness, area, want)
		}
		for key, points := range map[Key][]Point{Accuracy: curves.Accuracy, ReverseFlips: curves.Flips} {
			for i, to := range points[1:] {
				from := points[i]
				// A steep line may pass beside a point, so only those wide enough to see are held to it.
				if middle := figureAt(scores, key, (from.X+to.X)/2); to.X-from.X > 0.002 &&
					math.Abs(middle-(from.Y+to.Y)/2) > 0.002 {
					t.Errorf("sharpness %g: %s is %g midway from %+v to %+v", sharpness, key, middle, from, to)
				}
			}
		}
	}
}

func TestTheBestThresholdIsAShortDecimalBetweenScores(t *testing.T) {
	for _, c := range []struct{ negative, positive, want float64 }{
		{0.01, 0.99, 0.5}, {0.712345, 0.738, 0.73}, {0.7, 0.8, 0.75}, {0.99991, 0.99993, 0.99992},
		{0.3, math.Nextafter(0.3, 1), 0.3},
	} {
		curves := NewCurves(Scores{
			Pairs: []Pair{
				{A: 0, B: 0, Label: NotParaphrase, Original: c.negative, Reversed: 0},
				{A: 0, B: 0, Label: Paraphrase, Original: c.positive, Reversed: 0},
			},
			Identical: []float64{1},
		})
		if want := (Point{c.want, 1, c.want}); *curves.BestAccuracy != want || *curves.BestF1 != want {
			t.Errorf("%+v: got %+v and %+v", c, curves.BestAccuracy, curves.BestF1)
		}
	}
}
