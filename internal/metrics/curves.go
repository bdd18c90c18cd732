package metrics

import (
	"math"
	"slices"
	"strconv"
)

// Point is a point of a curve, with a threshold that gives it.
type Point struct {
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
	Threshold float64 `json:"threshold"`
}

// Curves shows how the figures follow the threshold. What is undefined is nil.
type Curves struct {
	ROC             []Point `json:"roc"`              // false-positive rate and recall, from (0, 0) to (1, 1)
	PrecisionRecall []Point `json:"precision_recall"` // recall and precision, by rising recall
	Flips           []Point `json:"flips"`            // threshold and reverse flips
	Accuracy        []Point `json:"accuracy"`         // threshold and accuracy

	// Calibration is only for scores from 0 to 1.
	Calibration      []CalibrationBin `json:"calibration"`
	CalibrationError *float64         `json:"calibration_error"`

	// BestAccuracy and BestF1 have the threshold as X and the figure that it gives as Y.
	BestAccuracy *Point `json:"best_accuracy"`
	BestF1       *Point `json:"best_f1"`
}

// belowLowest is how far under the scale the point lies that accepts every pair, where some score its very end.
const belowLowest = 0.01

// NewCurves sweeps the threshold over all scores.
func NewCurves(scores Scores) Curves {
	scale := scores.Scale()
	curves := Curves{Flips: flipCurve(scores, scale)}
	positives, negatives := scores.byLabel()
	labelled := len(positives) + len(negatives)
	if labelled == 0 {
		return curves
	}
	if scale == UnitScale {
		curves.Calibration, curves.CalibrationError = calibrate(positives, negatives)
	}

	steps := sweep(positives, negatives, scale)
	accuracy := func(s step) float64 { return ratio(s.first+len(negatives)-s.second, labelled) }
	curves.Accuracy, curves.BestAccuracy = staircase(steps, accuracy), best(steps, accuracy)
	if len(positives) == 0 {
		return curves
	}
	curves.BestF1 = best(steps, func(s step) float64 { return ratio(2*s.first, s.first+s.second+len(positives)) })

	if steps[0].first+steps[0].second < labelled {
		steps = slices.Insert(steps, 0,
			step{scale.Low - belowLowest, scale.Low - belowLowest, len(positives), len(negatives)})
	}
	slices.Reverse(steps)
	curves.PrecisionRecall = trace(steps[1:], func(s step) (x, y float64) { // the first calls nothing a paraphrase
		return ratio(s.first, len(positives)), ratio(s.first, s.first+s.second)
	})
	if len(negatives) > 0 {
		curves.ROC = trace(steps, func(s step) (x, y float64) {
			return ratio(s.second, len(negatives)), ratio(s.first, len(positives))
		})
	}
	return curves
}

// flipCurve counts the pairs whose higher score is above the threshold while their lower one is not.
func flipCurve(scores Scores, scale Scale) []Point {
	paired := scores.Paired()
	if paired == 0 || scores.Lacks(Reversed) {
		return nil
	}
	var higher, lower []float64
	for _, pair := range scores.Pairs {
		if pair.Original != pair.Reversed {
			higher, lower = append(higher, max(pair.Original, pair.Reversed)), append(lower, min(pair.Original, pair.Reversed))
		}
	}
	return staircase(sweep(higher, lower, scale), func(s step) float64 {
		return ratio(s.first-s.second, paired)
	})
}

// step is a range of thresholds that all give the same verdicts, from one score up to just below the next.
type step struct {
	from, to      float64 // both included
	first, second int     // the scores of each list that are above these thresholds
}

// sweep sorts two lists of scores and cuts the thresholds of a scale into steps.
func sweep(first, second []float64, scale Scale) []step {
	slices.Sort(first)
	slices.Sort(second)
	steps := make([]step, 0, len(first)+len(second)+1)
	for from := scale.Low; ; {
		next := math.Inf(1)
		for _, above := range [2]*[]float64{&first, &second} {
			for len(*above) > 0 && !((*above)[0] > from) {
				*above = (*above)[1:]
			}
			if len(*above) > 0 {
				next = min(next, (*above)[0])
			}
		}
		steps = append(steps,
			step{from, max(from, min(scale.High, math.Nextafter(next, math.Inf(-1)))), len(first), len(second)})
		if len(first)+len(second) == 0 {
			return steps
		}
		from = next
	}
}

// threshold returns the number of fewest decimals near the middle of the step, so that it can be read and typed.
func (s step) threshold() float64 {
	middle := s.from + (s.to-s.from)/2
	for decimals := 1; decimals <= 17; decimals++ {
		// On a score itself, the slightest rounding would change that pair's verdict.
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'f', decimals, 64), 64)
		if s.from < rounded && rounded <= s.to {
			return rounded
		}
	}
	return middle
}

// best finds the step with the highest figure, and among equals the one nearest to the default threshold.
func best(steps []step, figure func(step) float64) *Point {
	distance := func(s step) float64 { return max(0, s.from-DefaultThreshold, DefaultThreshold-s.to) }
	top, highest := steps[0], figure(steps[0])
	for _, s := range steps {
		if value := figure(s); value > highest || value == highest && distance(s) < distance(top) {
			top, highest = s, value
		}
	}
	threshold := top.threshold()
	return &Point{threshold, highest, threshold}
}

// staircase draws a figure against the threshold. A step wide enough to see gets both its ends, so it stays flat.
func staircase(steps []step, figure func(step) float64) []Point {
	const visible = 1e-4
	points := make([]Point, 0, len(steps)+int(1/visible))
	for i, s := range steps {
		value := figure(s)
		points = append(points, Point{s.from, value, s.from})
		if s.to-s.from > visible || i == len(steps)-1 && s.to > s.from {
			points = append(points, Point{s.to, value, s.to})
		}
	}
	var kept []Point
	for _, i := range outline(points) {
		kept = append(kept, points[i])
	}
	return kept
}

// trace draws one figure against another.
func trace(steps []step, at func(step) (x, y float64)) []Point {
	points := make([]Point, len(steps))
	for i, s := range steps {
		points[i].X, points[i].Y = at(s)
	}
	var kept []Point
	for _, i := range outline(points) {
		kept = append(kept, Point{points[i].X, points[i].Y, steps[i].threshold()})
	}
	return kept
}
