package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Share is a count of hits among cases.
type Share struct {
	Hits, Cases int
}

// Value is NaN without cases.
func (s Share) Value() float64 { return float64(s.Hits) / float64(s.Cases) }

// ChiSquare is Pearson's test of two shares, without continuity correction. It also returns the least expected
// count of the four. There is no test when that is 0: a side is empty, or every case went the same way.
func ChiSquare(a, b Share) (p, leastExpected float64, ok bool) {
	hits, cases := a.Hits+b.Hits, a.Cases+b.Cases
	if a.Cases == 0 || b.Cases == 0 || hits == 0 || hits == cases {
		return 0, 0, false
	}
	pooled := Share{hits, cases}.Value()
	variance := pooled * (1 - pooled) * (1/float64(a.Cases) + 1/float64(b.Cases))
	leastExpected = float64(min(a.Cases, b.Cases)) * float64(min(hits, cases-hits)) / float64(cases)
	return normalP((a.Value() - b.Value()) / math.Sqrt(variance)), leastExpected, true
}

// Mood is Mood's median test of two sorted samples: ChiSquare of their shares above the median of both together.
// Values equal to that median count as below it.
func Mood(a, b []float64) (p, leastExpected float64, ok bool) {
	if len(a) == 0 || len(b) == 0 {
		return 0, 0, false
	}
	median := Quantile(Pool(a, b), 0.5)
	return ChiSquare(above(a, median), above(b, median))
}

// Pool returns the values of two samples, sorted.
func Pool(a, b []float64) []float64 {
	pooled := slices.Concat(a, b)
	slices.Sort(pooled)
	return pooled
}

func above(values []float64, limit float64) Share {
	share := Share{Cases: len(values)}
	for _, value := range values {
		if value > limit {
			share.Hits++
		}
	}
	return share
}

// Percentiles returns the central 95% of resampled values, which it reorders. NaNs are left out.
func Percentiles(values []float64) (interval Interval, ok bool) {
	const sample = 200
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) < 5*sample {
		return percentiles(values)
	}
	// Only the ends need sorting. The values are in random order, so the first of them show roughly where those begin.
	slices.Sort(values[:sample])
	lowEdge, highEdge := values[sample/14], values[sample-1-sample/14]
	low, high := 0, len(values)
	for i := 0; i < high; {
		switch {
		case values[i] <= lowEdge:
			values[i], values[low] = values[low], values[i]
			i, low = i+1, low+1
		case values[i] >= highEdge:
			high--
			values[i], values[high] = values[high], values[i]
		default:
			i++
		}
	}
	if min(low, len(values)-high) < int(tail*float64(len(values)))+2 {
		return percentiles(values)
	}
	slices.Sort(values[:low])
	slices.Sort(values[high:])
	return Interval{Quantile(values, tail), Quantile(values, 1-tail)}, true
}

// MedianInterval returns the order statistics that hold the median with at least 95% confidence, whatever the
// distribution. It needs six values.
func MedianInterval(sorted []float64) (interval Interval, ok bool) {
	n := len(sorted)
	if n < 6 {
		return Interval{}, false
	}
	below := distuv.Binomial{N: float64(n), P: 0.5}
	outside := max(0, int(float64(n)/2-math.Sqrt(float64(n)))-2)
	for below.CDF(float64(outside+1)) <= tail {
		outside++
	}
	return Interval{sorted[outside], sorted[n-1-outside]}, true
}

// Moments sums up a sample. Variance is 0 for fewer than two values.
type Moments struct {
	N              int
	Mean, Variance float64
}

// MomentsOf sums up a sample. A spread no larger than rounding leaves among equal values counts as none.
func MomentsOf(values []float64) Moments {
	switch len(values) {
	case 0:
		return Moments{}
	case 1:
		return Moments{N: 1, Mean: values[0]}
	}
	mean, variance := stat.MeanVariance(values, nil)
	if variance <= 1e-24*mean*mean {
		variance = 0
	}
	return Moments{len(values), mean, variance}
}

// Interval is Student's interval for the mean. Values without spread have none.
func (m Moments) Interval() (interval Interval, ok bool) {
	if m.Variance == 0 {
		return Interval{}, false
	}
	half := students(float64(m.N-1)).Quantile(1-tail) * math.Sqrt(m.Variance/float64(m.N))
	return Interval{m.Mean - half, m.Mean + half}, true
}

// Welch tests two means without taking their variances to be equal. It needs two values a side, and some spread.
func Welch(a, b Moments) (p float64, ok bool) {
	if a.N < 2 || b.N < 2 || a.Variance+b.Variance == 0 {
		return 0, false
	}
	va, vb := a.Variance/float64(a.N), b.Variance/float64(b.N)
	freedom := (va + vb) * (va + vb) / (va*va/float64(a.N-1) + vb*vb/float64(b.N-1))
	return 2 * students(freedom).CDF(-math.Abs(a.Mean-b.Mean)/math.Sqrt(va+vb)), true
}

func students(freedom float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: freedom} }
