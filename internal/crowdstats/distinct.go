package crowdstats

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"parascope/internal/base/stats"
)

// textCounts is what a deal gives the condition and the baseline: their distinct texts, and their paraphrases.
type textCounts struct{ ownTexts, own, baseTexts, base int32 }

func (c *textCounts) add(more textCounts) {
	*c = textCounts{c.ownTexts + more.ownTexts, c.own + more.own, c.baseTexts + more.baseTexts, c.base + more.base}
}

// difference is that of Distinct.
func (c textCounts) difference() float64 {
	return float64(c.ownTexts)/float64(c.own) - float64(c.baseTexts)/float64(c.base)
}

// shuffleDistinct is the permutation test of Distinct.
func shuffleDistinct(g, base *group, seed uint64) float64 {
	// No text is in two strata, so their counts add up. A small stratum's deals are listed once and then drawn from.
	var (
		large shuffle
		small [][]textCounts
	)
	stratify(g, base, func(own, theirs [][]*row) {
		if units := slices.Concat(own, theirs); len(units) <= mostListed {
			small = append(small, listDeals(units, len(own)))
		} else {
			large.addStratum(units, len(own))
		}
	})
	drawn, random := make([]textCounts, Permutations), stats.Random(stats.Mix(seed+3))
	for _, deals := range small {
		for draw := range drawn {
			drawn[draw].add(deals[random.IntN(len(deals))])
		}
	}
	tails := stats.Tails{Observed: g.distinct.Value() - base.distinct.Value()}
	large.run(seed, func(lanes int) {
		counts := large.countTexts()
		for lane := range lanes {
			counts[lane].add(drawn[lane])
			tails.Add(counts[lane].difference())
		}
		drawn = drawn[lanes:]
	})
	return tails.P()
}

// stratify calls add with the condition's units and the baseline's in each stratum. Where the two share originals, the
// units are the submissions within each original. Otherwise they are the originals.
func stratify(g, base *group, add func(own, theirs [][]*row)) {
	own, theirs := slices.Collect(runs(g.counted, originalOf)), slices.Collect(runs(base.counted, originalOf))
	if !sharesOriginals(g, base) {
		add(own, theirs)
		return
	}
	unmatched := make(map[*original][]*row, len(theirs))
	for _, rows := range theirs {
		unmatched[rows[0].original] = rows
	}
	for _, rows := range own {
		add(slices.Collect(runs(rows, submissionOf)), slices.Collect(runs(unmatched[rows[0].original], submissionOf)))
		delete(unmatched, rows[0].original)
	}
	add(nil, slices.DeleteFunc(theirs, func(rows []*row) bool { return unmatched[rows[0].original] == nil }))
}

func sharesOriginals(g, base *group) bool {
	inBase := map[*original]bool{}
	for rows := range runs(base.counted, originalOf) {
		inBase[rows[0].original] = true
	}
	return slices.ContainsFunc(g.counted, func(r *row) bool { return inBase[r.original] })
}

// mostListed is the most units whose deals are listed: 12 can be dealt in up to 924 ways.
const mostListed = 12

// listDeals counts every deal of a stratum that gives the condition so many of its units.
func listDeals(units [][]*row, own int) []textCounts {
	holders, all := map[uint64]uint{}, int32(0) // a bit for each unit that has the text
	for unit, rows := range units {
		for _, r := range rows {
			holders[r.text] |= 1 << unit
			all++
		}
	}
	var (
		alone  [mostListed]int32 // the texts that only this unit has
		shared []uint
	)
	for _, holder := range holders {
		if bits.OnesCount(holder) == 1 {
			alone[bits.TrailingZeros(holder)]++
		} else {
			shared = append(shared, holder)
		}
	}
	deals := make([]textCounts, 0, combin.Binomial(len(units), own))
	for deal := range uint(1) << len(units) {
		if bits.OnesCount(deal) != own {
			continue
		}
		var c textCounts
		for rest := deal; rest != 0; rest &= rest - 1 {
			unit := bits.TrailingZeros(rest)
			c.ownTexts, c.own = c.ownTexts+alone[unit], c.own+int32(len(units[unit]))
		}
		c.baseTexts, c.base = int32(len(holders)-len(shared))-c.ownTexts, all-c.own
		for _, holder := range shared {
			c.ownTexts += int32(min(holder&deal, 1))
			c.baseTexts += int32(min(holder&^deal, 1))
		}
		deals = append(deals, c)
	}
	return deals
}
