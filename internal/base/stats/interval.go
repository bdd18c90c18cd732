// Package stats holds the intervals and tests that the analyses share. It takes values and returns values.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// tail is the probability left outside each end of a 95% interval.
const tail = 0.025

var z95 = distuv.UnitNormal.Quantile(1 - tail)

// Interval is a 95% confidence interval.
type Interval struct {
	Low, High float64
}

// Wilson returns Wilson's score interval for a share observed over n > 0 independent cases.
func Wilson(share float64, n int) Interval {
	size, z2 := float64(n), z95*z95
	centre := (share + z2/(2*size)) / (1 + z2/size)
	half := z95 * math.Sqrt(share*(1-share)/size+z2/(4*size*size)) / (1 + z2/size)
	interval := Interval{centre - half, centre + half}
	// Rounding must not leave a share of 0 or 1 outside its own interval.
	if share == 0 {
		interval.Low = 0
	}
	if share == 1 {
		interval.High = 1
	}
	return interval
}
