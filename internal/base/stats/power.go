package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Power is the chance of finding a difference that counts as detectable.
const Power = 0.8

// DetectableShare returns how far another share must lie from base, in the direction of limit (0 or 1), for
// ChiSquare to find it with that Power at the level alpha. ok is false when even the limit is too near.
func DetectableShare(base, limit float64, baseN, otherN int, alpha float64) (distance float64, ok bool) {
	return detectableShare(base, limit, baseN, otherN, alpha, func(float64) float64 { return math.Inf(1) })
}

// DetectableDistinct is DetectableShare for the share of distinct texts, under a shuffle that can part a
// text from its copy.
func DetectableDistinct(base, limit float64, baseN, otherN int, alpha float64) (distance float64, ok bool) {
	return detectableShare(base, limit, baseN, otherN, alpha, func(other float64) float64 {
		// With a and b pairs of equal texts within the sides, up to 2√(ab) lie across. A shuffle parts half of all pairs.
		roots := math.Sqrt((1-base)*float64(baseN)) + math.Sqrt((1-other)*float64(otherN))
		return math.Sqrt2 * roots / float64(baseN+otherN)
	})
}

// detectableShare takes a bound on the difference's standard deviation by chance alone, given the other share.
func detectableShare(
	base, limit float64, baseN, otherN int, alpha float64, bound func(other float64) float64,
) (float64, bool) {
	if baseN == 0 || otherN == 0 || base == limit {
		return 0, false
	}
	m, n, z := float64(baseN), float64(otherN), distuv.UnitNormal.Quantile(1-alpha/2)
	return leastWithPower(math.Abs(limit-base), func(distance float64) float64 {
		other := min(1, max(0, base+math.Copysign(distance, limit-base)))
		pooled := (m*base + n*other) / (m + n)
		critical := z * min(math.Sqrt(pooled*(1-pooled)*(1/m+1/n)), bound(other))
		spread := math.Sqrt(base*(1-base)/m + other*(1-other)/n)
		return distuv.UnitNormal.CDF((distance-critical)/spread) + distuv.UnitNormal.CDF((-distance-critical)/spread)
	})
}

// DetectableEffect returns the difference of two means, in standard deviations, that a t-test finds with that Power
// at the level alpha. It needs two values a side.
func DetectableEffect(baseN, otherN int, alpha float64) (effect float64, ok bool) {
	if baseN < 2 || otherN < 2 {
		return 0, false
	}
	freedom := float64(baseN + otherN - 2)
	critical := students(freedom).Quantile(1 - alpha/2)
	shift, ok := leastWithPower(2*critical+2, func(shift float64) float64 {
		t := distuv.NoncentralT{Nu: freedom, Mu: shift}
		return 1 - t.CDF(critical) + t.CDF(-critical)
	})
	return shift * math.Sqrt(1/float64(baseN)+1/float64(otherN)), ok
}

func leastWithPower(most float64, power func(float64) float64) (float64, bool) {
	if !(power(most) >= Power) {
		return 0, false
	}
	low, high := 0.0, most
	for range 36 {
		if middle := (low + high) / 2; power(middle) >= Power {
			high = middle
		} else {
			low = middle
		}
	}
	return high, true
}
