package audit

import (
	"math"

	"parascope/internal/base/stats"
	"parascope/internal/metrics"
)

// testAUC gives the AUC with DeLong's interval, and the two-sided p of the Mann–Whitney test, which unlike DeLong's
// also holds where the classes do not overlap. Both variances are multiplied by copies. The slices get sorted.
func testAUC(positives, negatives []float64, copies float64) (*metrics.Figure, *float64) {
	auc, interval, hasSpread := stats.AUC(positives, negatives)
	m, n := float64(len(positives)), float64(len(negatives))
	figure := &metrics.Figure{Value: auc, Total: len(positives) + len(negatives)}
	if hasSpread {
		half := max(auc-interval.Low, interval.High-auc) * math.Sqrt(copies) // one end may have been cut at 0 or 1
		figure.Low, figure.High = new(max(0, auc-half)), new(min(1, auc+half))
	}
	ties, distinct := tieTerm(positives, negatives)
	if distinct == 1 {
		return figure, new(1.0)
	}
	variance := copies * (m + n + 1 - ties/((m+n)*(m+n-1))) / (12 * m * n)
	return figure, new(math.Erfc(math.Abs(auc-0.5) / math.Sqrt(2*variance)))
}

// tieTerm sums t³ - t over the groups of t equal values in two sorted slices together.
func tieTerm(a, b []float64) (sum float64, groups int) {
	for ; len(a)+len(b) > 0; groups++ {
		if len(a) == 0 || (len(b) > 0 && b[0] < a[0]) {
			a, b = b, a
		}
		lowest, tied := a[0], 0.0
		for ; len(a) > 0 && a[0] == lowest; tied++ {
			a = a[1:]
		}
		for ; len(b) > 0 && b[0] == lowest; tied++ {
			b = b[1:]
		}
		sum += tied*tied*tied - tied
	}
	return sum, groups
}
