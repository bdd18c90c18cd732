package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// internal/metrics holds these intervals to statsmodels and NumPy. Here they must cover the truth as
// often as they claim.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials, size = 300, 200
	random := rand.New(rand.NewPCG(1, 1))
	normals := func(mean float64) (values []float64) {
		for range size {
			values = append(values, mean+random.NormFloat64())
		}
		return values
	}
	for _, c := range []struct {
		name     string
		truth    float64
		estimate func() Interval
	}{
		{"Wilson", 0.2, func() Interval { return Wilson(float64(binomial(random, size, 1, 5))/size, size) }},
		{"DeLong", 0.5 * (1 + math.Erf(0.5)), func() Interval {
			_, interval, _ := AUC(normals(1), normals(0))
			return interval
		}},
		{"bootstrap of counts", 0.4, func() Interval {
			hits := binomial(random, size, 2, 5)
			interval, _ := BootstrapCounts([]int{size - hits, 0, hits}, func(counts []int) float64 {
				return float64(counts[2]) / size
			})
			return interval
		}},
		{"bootstrap of a mean", 3, func() Interval {
			var clusters []Cluster
			for _, value := range normals(3)[:binomial(random, size, 1, 2)] {
				clusters = append(clusters, Cluster{Sum: 2 * value, Count: 2}) // two observations that are one
			}
			interval, _ := BootstrapMean(clusters, size)
			return interval
		}},
	} {
		covered := 0
		for range trials {
			if interval := c.estimate(); interval.Low <= c.truth && c.truth <= interval.High {
				covered++
			}
		}
		if share := float64(covered) / trials; share < 0.91 || share > 0.985 {
			t.Errorf("%s covered the truth in %.1f%% of trials", c.name, 100*share)
		}
	}
}

func TestBootstrapOfAnUndefinedStatistic(t *testing.T) {
	if _, ok := BootstrapCounts([]int{3}, func([]int) float64 { return math.NaN() }); ok {
		t.Error("got an interval")
	}
}
