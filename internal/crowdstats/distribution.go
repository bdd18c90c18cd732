package crowdstats

import (
	"math"
	"slices"

	"parascope/internal/base/stats"
)

const bins = 20

// Distribution is the spread of a condition's values. The bins are the same in every condition.
type Distribution struct {
	Percentiles []float64 `json:"percentiles" doc:"The 5th, 25th, 50th, 75th and 95th."`
	BinWidth    float64   `json:"bin_width"`
	Counts      []int     `json:"counts" doc:"Bins from zero, each with its lower edge. The last also holds all that is larger."`
}

func addDistributions(groups []*group) {
	longest := 0.0
	for _, g := range groups {
		if len(g.times) > 0 {
			longest = max(longest, stats.Quantile(g.times, 0.9))
		}
	}
	for _, g := range groups {
		g.Distributions = map[Key]*Distribution{}
		if len(g.pincs) > 0 {
			g.Distributions[PINCKey] = distributionOf(g.pincs, 1.0/bins)
		}
		if len(g.times) > 0 {
			g.Distributions[Seconds] = distributionOf(g.times, roundWidth(longest/(bins-1)))
		}
	}
}

// roundWidth returns the first of 1, 2, 5, 10, 20... that is large enough.
func roundWidth(least float64) float64 {
	power := math.Pow10(int(math.Log10(max(1, least))))
	steps := []float64{1, 2, 5, 10}
	at, _ := slices.BinarySearch(steps[:3], least/power)
	return steps[at] * power
}

func distributionOf(sorted []float64, width float64) *Distribution {
	d := &Distribution{BinWidth: width, Counts: make([]int, bins)}
	for _, p := range []float64{0.05, 0.25, 0.5, 0.75, 0.95} {
		d.Percentiles = append(d.Percentiles, stats.Quantile(sorted, p))
	}
	for _, value := range sorted {
		d.Counts[int(min(bins-1, value/width+1e-9))]++ // a value on an edge must not be rounded off it
	}
	return d
}
