package stats

import (
	"cmp"
	"math"
	"slices"
)

// Placements says how one model ranks each case against the other class, which is all that DeLong's test needs.
type Placements struct {
	AUC float64
	// For each case, in the order given: twice the cases of the other class that it is rightly ordered with,
	// a tie counting half. Whole numbers keep equal rankings exactly equal.
	positives, negatives []int32
}

// NewPlacements ranks the scores of two classes, neither of them empty.
func NewPlacements(positives, negatives []float64) Placements {
	type scored struct {
		score float64
		index int // the negatives follow the positives
	}
	all := make([]scored, 0, len(positives)+len(negatives))
	for _, class := range [][]float64{positives, negatives} {
		for _, score := range class {
			all = append(all, scored{score, len(all)})
		}
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Compare(a.score, b.score) })

	doubled, sum := make([]int32, len(all)), 0
	positivesAbove, negativesBelow := len(positives), 0
	for len(all) > 0 {
		tied, tiedPositives := 0, 0
		for ; tied < len(all) && cmp.Compare(all[tied].score, all[0].score) == 0; tied++ {
			if all[tied].index < len(positives) {
				tiedPositives++
			}
		}
		positivesAbove -= tiedPositives
		ofPositive, ofNegative := 2*negativesBelow+tied-tiedPositives, 2*positivesAbove+tiedPositives
		for _, each := range all[:tied] {
			if each.index < len(positives) {
				doubled[each.index] = int32(ofPositive)
			} else {
				doubled[each.index] = int32(ofNegative)
			}
		}
		sum += tiedPositives * ofPositive
		negativesBelow += tied - tiedPositives
		all = all[tied:]
	}
	auc := float64(sum) / (2 * float64(len(positives)) * float64(len(negatives)))
	return Placements{auc, doubled[:len(positives)], doubled[len(positives):]}
}

// DeLong tests other's AUC minus base's, on the same cases in the same order. The standard error is never taken
// below what one case of the smaller class can move an AUC, since few or equally ranked cases show no spread.
func DeLong(base, other Placements) Test {
	positives, negatives := len(base.positives), len(base.negatives)
	variance := varianceOfMeanChange(base.positives, other.positives, negatives) +
		varianceOfMeanChange(base.negatives, other.negatives, positives)
	return NormalTest(other.AUC-base.AUC, max(math.Sqrt(variance), 1/float64(min(positives, negatives))))
}

// NormalTest tests a difference of two fractions by the normal curve.
func NormalTest(change, standardError float64) Test {
	half := z95 * standardError
	return Test{Interval{max(-1, change-half), min(1, change+half)}, normalP(change / standardError)}
}

func varianceOfMeanChange(base, other []int32, rivals int) float64 {
	if len(base) < 2 {
		return 0
	}
	var sum, squares float64
	for i := range base {
		change := float64(other[i] - base[i])
		sum += change
		squares += change * change
	}
	n, scale := float64(len(base)), 2*float64(rivals)
	return max(0, squares-sum*sum/n) / (n - 1) / n / (scale * scale)
}
