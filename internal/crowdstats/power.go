package crowdstats

import (
	"math"

	"parascope/internal/base/stats"
)

// Detectable is the smallest rise and the smallest fall that would earn a mark four times in five, taking the
// paraphrases as independent. Either is nil when no difference in that direction would.
type Detectable struct {
	Rise *float64 `json:"rise"`
	Fall *float64 `json:"fall"`
}

// level is what the smallest p of a row must be below, once Holm has adjusted for so many tests.
func level(tests int) float64 { return stats.Alpha / float64(max(tests, 1)) }

// DetectableShare is for a share, such as Correct, in a row of so many tests.
func DetectableShare(baseline float64, baselineN, n, tests int) Detectable {
	return Detectable{
		optional(stats.DetectableShare(baseline, 1, baselineN, n, level(tests))),
		optional(stats.DetectableShare(baseline, 0, baselineN, n, level(tests))),
	}
}

func detectableDistinct(baseline float64, baselineN, n, tests int) Detectable {
	return Detectable{
		optional(stats.DetectableDistinct(baseline, 1, baselineN, n, level(tests))),
		optional(stats.DetectableDistinct(baseline, 0, baselineN, n, level(tests))),
	}
}

// detectableMean is for a mean, such as PINC, of values with that standard deviation.
func detectableMean(deviation float64, baselineN, n, tests int) Detectable {
	effect, ok := stats.DetectableEffect(baselineN, n, level(tests))
	size := optional(effect*deviation, ok && deviation > 0)
	return Detectable{size, size}
}

func detectablePINC(base, other stats.Moments, tests int) Detectable {
	squares := float64(base.N-1)*base.Variance + float64(other.N-1)*other.Variance
	found := detectableMean(math.Sqrt(squares/float64(max(1, base.N+other.N-2))), base.N, other.N, tests)
	if found.Rise != nil && base.Mean+*found.Rise > 1 {
		found.Rise = nil
	}
	if found.Fall != nil && base.Mean-*found.Fall < 0 {
		found.Fall = nil
	}
	return found
}

// detectableMedian is approximate: it finds how many values must cross the median for Mood's test to notice, and
// measures the stretch of the observed values that holds that many.
func detectableMedian(base, other []float64, tests int) Detectable {
	share, ok := stats.DetectableShare(0.5, 1, len(base), len(other), level(tests))
	pooled := stats.Pool(base, other)
	shift := stats.Quantile(pooled, 0.5+share/2) - stats.Quantile(pooled, 0.5-share/2)
	size := optional(shift, ok && shift > 0)
	return Detectable{size, size}
}
