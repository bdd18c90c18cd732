package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Test is the outcome of asking whether a difference is zero.
type Test struct {
	Interval Interval // of the difference
	P        float64  // two-sided
}

// McNemar returns the exact two-sided p-value for the cases that changed one way and the other.
func McNemar(gained, lost int) float64 {
	fewer, more := min(gained, lost), max(gained, lost)
	if more-fewer <= 1 {
		return 1
	}
	// The binomial tail, as an incomplete beta function.
	return min(1, 2*mathext.RegIncBeta(float64(more), float64(fewer+1), 0.5))
}

// Tango returns Tango's score interval for the change in a share, (gained - lost) / n, over n > 0 paired cases.
// It has width also when no case changed.
func Tango(gained, lost, n int) Interval {
	return Interval{-tangoHigh(lost, gained, n), tangoHigh(gained, lost, n)}
}

// tangoHigh finds by bisection the largest change that the score test does not reject.
func tangoHigh(gained, lost, n int) float64 {
	b, c, size := float64(gained), float64(lost), float64(n)
	accepted, rejected := (b-c)/size, 1.0
	for range 60 {
		change := (accepted + rejected) / 2
		// The likeliest share of lost cases, given this change, solves a quadratic.
		linear := (2*size-b+c)*change - b - c
		lostShare := (math.Sqrt(max(0, linear*linear+8*size*c*change*(1-change))) - linear) / (4 * size)
		if excess := size*change - (b - c); excess*excess <= z95*z95*size*(2*lostShare+change*(1-change)) {
			accepted = change
		} else {
			rejected = change
		}
	}
	return accepted
}

// JackknifeP tests whether a statistic of counts is zero, by the normal curve. Unlike a bootstrap it is instant
// and reaches any small p-value. As in McNemar's test, the variance is taken about zero.
func JackknifeP(counts []int, statistic func(counts []int) float64) float64 {
	value := statistic(counts)
	fewer := append([]int(nil), counts...)
	var n, sum, squares float64
	for kind, count := range counts {
		if count == 0 {
			continue
		}
		fewer[kind]--
		shift := statistic(fewer) - value
		fewer[kind]++
		n += float64(count)
		sum += float64(count) * shift
		squares += float64(count) * shift * shift
	}
	variance := (n-1)/n*(squares-sum*sum/n) + value*value/n
	if math.IsNaN(variance) || variance <= 0 {
		return 1
	}
	return normalP(value / math.Sqrt(variance))
}

func normalP(z float64) float64 {
	return 2 * distuv.UnitNormal.CDF(-math.Abs(z))
}
