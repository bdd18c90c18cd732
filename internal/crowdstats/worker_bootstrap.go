package crowdstats

import (
	"cmp"
	"math"
	"slices"

	"parascope/internal/base/stats"
)

// bootstrapWorkers gives each figure an interval from resampling the condition's workers.
func (g *group) bootstrapWorkers(seed uint64) {
	if whyNoWorkerLevel(g) != "" {
		return
	}
	random := stats.Random(stats.Mix(seed + 2))
	units, times := g.workerTotals(&random), g.timesByWorker()
	var draws [columns][]float64
	for column := range draws {
		draws[column] = make([]float64, stats.Draws)
	}
	weights := make([]int32, len(units))
	for draw := range stats.Draws {
		clear(weights)
		var all totals
		for range units {
			pick := random.IntN(len(units))
			weights[pick]++
			all.add(&units[pick])
			all[distinctAt].sum += units[pick][distinctAt].sum
			all[distinctAt].n += units[pick][distinctAt].n
		}
		for column := range draws {
			draws[column][draw] = all[column].sum / all[column].n
		}
		draws[secondsAt][draw] = weightedMedian(times, weights, int(all[secondsAt].n))
	}

	for column, key := range Keys {
		workers := 0
		for i := range units {
			if units[i][column].n > 0 {
				workers++
			}
		}
		interval, ok := stats.Percentiles(draws[column])
		if !ok || workers < 2 {
			continue
		}
		cell := g.Metrics[key]
		if interval.High-interval.Low < 1e-12 { // workers who are all alike do not prove that every worker is
			if cell.Count == nil {
				continue
			}
			interval = stats.Wilson(cell.Value, workers)
		}
		cell.ByWorker.Low, cell.ByWorker.High = &interval.Low, &interval.High
	}
}

// workerTotals adds Distinct to each worker's totals. A worker who is drawn twice must not duplicate their own
// paraphrases, so each distinct text is credited beforehand to one of its writers, chosen at random.
func (g *group) workerTotals(random *stats.Random) []totals {
	type credit struct{ copies, unit int }
	credits := map[uint64]credit{}
	units := make([]totals, len(g.parts))
	for unit, p := range g.parts {
		units[unit] = p.totals
		for _, r := range p.counted {
			if !r.facts.Duplicate {
				units[unit][distinctAt].sum++
				continue
			}
			text := credits[r.text]
			if text.copies++; random.IntN(text.copies) == 0 {
				text.unit = unit
			}
			credits[r.text] = text
		}
	}
	for _, text := range credits {
		units[text.unit][distinctAt].sum++
	}
	return units
}

type workerTime struct {
	seconds float64
	unit    int
}

func (g *group) timesByWorker() []workerTime {
	times := make([]workerTime, 0, len(g.times))
	for unit, p := range g.parts {
		for _, seconds := range p.times {
			times = append(times, workerTime{seconds, unit})
		}
	}
	slices.SortFunc(times, func(a, b workerTime) int { return cmp.Compare(a.seconds, b.seconds) })
	return times
}

// weightedMedian counts each of the sorted times as often as its worker was drawn, n in all. Of none it is NaN.
func weightedMedian(sorted []workerTime, weights []int32, n int) float64 {
	if n == 0 {
		return math.NaN()
	}
	at, passed := -1, 0
	reach := func(rank int) float64 {
		for passed <= rank {
			at++
			passed += int(weights[sorted[at].unit])
		}
		return sorted[at].seconds
	}
	lower := reach((n - 1) / 2)
	return (lower + reach(n/2)) / 2
}
