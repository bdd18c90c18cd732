package crowdstats

import "parascope/internal/base/stats"

const (
	strongLevel   = 0.01 // of the paper's †
	leastExpected = 5
)

// compare tests each figure of a condition against the baseline's, and adjusts across the row.
func (g *group) compare(base *group, seed uint64) {
	var tested []*Cell
	var ps []float64
	for _, key := range Keys {
		cell, baseCell := g.Metrics[key], base.Metrics[key]
		switch {
		case cell == nil:
			continue
		case g == base:
			cell.Untested = "this is the baseline"
			continue
		case baseCell == nil:
			cell.Untested = "the baseline lacks this figure"
			continue
		}
		cell.Difference = new(cell.Value - baseCell.Value)
		if g.test(key, cell, base, seed); cell.P != nil {
			tested, ps = append(tested, cell), append(ps, *cell.P)
		}
	}
	for i, adjusted := range stats.Holm(ps) {
		tested[i].PHolm = &adjusted
		tested[i].Significant, tested[i].Strong = adjusted < stats.Alpha, adjusted < strongLevel
	}
	for _, key := range Keys {
		if cell := g.Metrics[key]; cell != nil && cell.Difference != nil {
			cell.Detectable = g.detectable(key, base, len(tested))
		}
	}
	if len(tested) > 0 {
		g.compareWorkers(base, seed)
	}
}

func (g *group) test(key Key, cell *Cell, base *group, seed uint64) {
	var (
		p, expected = 0.0, float64(leastExpected)
		ok          bool
		reason      = "every verdict in both conditions is the same"
	)
	switch key {
	case Correct:
		p, expected, ok = stats.ChiSquare(g.correct, base.correct)
	case Grammatical:
		p, expected, ok = stats.ChiSquare(g.grammatical, base.grammatical)
	case Seconds:
		p, expected, ok = stats.Mood(g.times, base.times)
		reason = "no time in either condition is above their common median"
	case Distinct:
		p, ok = shuffleDistinct(g, base, seed), true
		repeats := g.distinct.Cases - g.distinct.Hits + base.distinct.Cases - base.distinct.Hits
		cell.FewDuplicates = 0 < repeats && repeats < leastExpected
	case PINCKey:
		p, ok = stats.Welch(g.pinc, base.pinc)
		reason = "PINC does not vary within either condition"
		if min(g.pinc.N, base.pinc.N) < 2 {
			reason = "the test needs two paraphrases in each condition"
		}
	}
	if !ok {
		cell.Untested = reason
		return
	}
	cell.P, cell.FewExpected = &p, expected < leastExpected
}

func (g *group) detectable(key Key, base *group, tests int) Detectable {
	switch key {
	case Seconds:
		return detectableMedian(base.times, g.times, tests)
	case PINCKey:
		return detectablePINC(base.pinc, g.pinc, tests)
	case Distinct:
		if sharesOriginals(g, base) { // otherwise whole originals are dealt, and duplicates stay together
			return detectableDistinct(base.distinct.Value(), base.distinct.Cases, g.distinct.Cases, tests)
		}
	}
	return DetectableShare(base.Metrics[key].Value, base.Metrics[key].N, g.Metrics[key].N, tests)
}
