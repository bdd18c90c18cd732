package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// AUC returns the chance that a positive outscores a negative, a tie counting half, with DeLong's interval.
// Both slices must hold a score, and both get sorted. ok is false when the scores give no estimate of the
// variance: a class has one case, or the classes do not overlap.
func AUC(positives, negatives []float64) (auc float64, interval Interval, ok bool) {
	slices.Sort(positives)
	slices.Sort(negatives)
	auc, positiveVariance := stat.MeanVariance(placements(positives, negatives), nil)
	negativeVariance := stat.Variance(placements(negatives, positives), nil)
	variance := positiveVariance/float64(len(positives)) + negativeVariance/float64(len(negatives))
	if math.IsNaN(variance) || variance <= 0 {
		return auc, Interval{}, false
	}
	half := z95 * math.Sqrt(variance)
	return auc, Interval{max(0, auc-half), min(1, auc+half)}, true
}

// placements gives, for each sorted score, the share of the sorted others below it, ties counting half.
func placements(scores, others []float64) []float64 {
	shares := make([]float64, len(scores))
	below, atMost := 0, 0
	for i, score := range scores {
		for below < len(others) && others[below] < score {
			below++
		}
		for atMost < len(others) && others[atMost] <= score {
			atMost++
		}
		shares[i] = float64(below+atMost) / float64(2*len(others))
	}
	return shares
}
