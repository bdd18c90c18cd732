package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Draws is the number of resamples behind every bootstrap interval.
const Draws = 2000

// newRandom starts from one fixed seed, so that the same scores always give the same interval.
func newRandom() *rand.Rand {
	return rand.New(rand.NewPCG(2020, 2017))
}

// BootstrapCounts resamples cases that fall into a few kinds, given the count of each kind, and returns the
// percentile interval of a statistic of those counts. Its cost does not grow with the number of cases.
// Resamples whose statistic is NaN are left out; ok is false when all of them are.
func BootstrapCounts(counts []int, statistic func(counts []int) float64) (interval Interval, ok bool) {
	return percentiles(resampleCounts(counts, statistic))
}

// BootstrapCountsTest is BootstrapCounts for a statistic that is a difference, with its p-value.
func BootstrapCountsTest(counts []int, difference func(counts []int) float64) (test Test, ok bool) {
	return testAgainstZero(resampleCounts(counts, difference))
}

func resampleCounts(counts []int, statistic func(counts []int) float64) []float64 {
	random := newRandom()
	total := 0
	for _, count := range counts {
		total += count
	}
	values := make([]float64, Draws)
	resample := make([]int, len(counts))
	for draw := range values {
		toDraw, pool := total, total
		for kind, count := range counts {
			resample[kind] = binomial(random, toDraw, count, pool)
			toDraw -= resample[kind]
			pool -= count
		}
		values[draw] = statistic(resample)
	}
	return values
}

// Cluster holds the observations that one case contributed.
type Cluster struct {
	Sum   float64
	Count int
}

// Mean is NaN when there are no observations.
func (c Cluster) Mean() float64 { return c.Sum / float64(c.Count) }

// BootstrapMean resamples n cases and returns the percentile interval of the mean of their observations.
// Only the cases that have observations are listed in clusters.
func BootstrapMean(clusters []Cluster, n int) (interval Interval, ok bool) {
	random := newRandom()
	values := make([]float64, Draws)
	for draw := range values {
		var total Cluster
		for range binomial(random, n, len(clusters), n) {
			cluster := clusters[random.IntN(len(clusters))]
			total.Sum += cluster.Sum
			total.Count += cluster.Count
		}
		values[draw] = total.Mean()
	}
	return percentiles(values)
}

// PairedCluster holds the observations that one case contributed to each of two means.
type PairedCluster struct {
	Base, Other Cluster
}

// Add pools the observations of another case with these.
func (c *PairedCluster) Add(more PairedCluster) {
	c.Base.Sum += more.Base.Sum
	c.Base.Count += more.Base.Count
	c.Other.Sum += more.Other.Sum
	c.Other.Count += more.Other.Count
}

// maxResampled bounds the cost of BootstrapMeansTest.
const maxResampled = 10_000

// BootstrapMeansTest resamples n cases and tests the mean of their Other observations minus that of their Base ones.
// Only the cases that have observations are listed in clusters. Very many are first dealt at random into groups,
// which are resampled whole: the totals of such groups vary as those of the cases do.
func BootstrapMeansTest(clusters []PairedCluster, n int) (test Test, ok bool) {
	random := newRandom()
	if len(clusters) > maxResampled {
		groups := make([]PairedCluster, maxResampled)
		for _, cluster := range clusters {
			groups[random.IntN(maxResampled)].Add(cluster)
		}
		clusters, n = groups, maxResampled
	}
	values := make([]float64, Draws)
	for draw := range values {
		var total PairedCluster
		for range binomial(random, n, len(clusters), n) {
			total.Add(clusters[random.IntN(len(clusters))])
		}
		values[draw] = total.Other.Mean() - total.Base.Mean()
	}
	return testAgainstZero(values)
}

// testAgainstZero gives p as twice the smaller tail. Each tail holds the ties and one draw more, so p is never 0.
func testAgainstZero(differences []float64) (Test, bool) {
	atMost, atLeast, defined := 1, 1, 1
	for _, difference := range differences {
		if difference <= 0 {
			atMost++
		}
		if difference >= 0 {
			atLeast++
		}
		if !math.IsNaN(difference) {
			defined++
		}
	}
	interval, ok := percentiles(differences)
	return Test{interval, min(1, 2*float64(min(atMost, atLeast))/float64(defined))}, ok
}

// binomial draws n times with replacement from a pool and counts the draws that land among its hits.
func binomial(random *rand.Rand, n, hits, pool int) int {
	switch {
	case n == 0 || hits == 0:
		return 0
	case hits == pool:
		return n
	}
	return int(distuv.Binomial{N: float64(n), P: float64(hits) / float64(pool), Src: random}.Rand())
}

func percentiles(values []float64) (Interval, bool) {
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return Interval{}, false
	}
	slices.Sort(values)
	return Interval{Quantile(values, tail), Quantile(values, 1-tail)}, true
}

// Quantile interpolates between the values of a sorted, non-empty sample as NumPy does; gonum's two
// rules both differ from it.
func Quantile(sorted []float64, p float64) float64 {
	position := p * float64(len(sorted)-1)
	below := int(position)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (position-float64(below))*(sorted[above]-sorted[below])
}
