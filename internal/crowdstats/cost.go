package crowdstats

import (
	"slices"

	"parascope/internal/base/stats"
	"parascope/internal/crowd/studydata"
)

// Cost is what the workers of a condition were paid, in dollars and without a platform's fees.
type Cost struct {
	Condition string  `json:"condition,omitempty"`
	Total     float64 `json:"total"`
	// Bonus is part of Total, and nil when no bonus is recorded.
	Bonus *float64 `json:"bonus"`
	// PerUseful is the cost of one correct, distinct paraphrase.
	PerUseful *float64 `json:"per_correct_distinct"`
	// Unjudged counts the paraphrases that are paid for and may yet prove correct. With any, PerUseful is an upper bound.
	Unjudged int `json:"unjudged"`
	// HourlyWage is all the pay over all the time, reading included, and MedianWage that of the middle worker.
	HourlyWage *float64          `json:"hourly_wage"`
	MedianWage *float64          `json:"median_hourly_wage"`
	Undefined  map[string]string `json:"undefined"`
}

func (b *Breakdowns) addCosts(groups []*group, stints []studydata.Stint, judged bool) {
	byCondition := map[string][]studydata.Stint{}
	for _, stint := range stints {
		if stint.PayCents != nil || stint.BonusCents != nil {
			byCondition[stint.Condition] = append(byCondition[stint.Condition], stint)
		}
	}
	b.Costs = []Cost{}
	var all []studydata.Stint
	unjudged := 0
	useful := map[uint64]bool{} // what two conditions both bought counts once
	for _, g := range groups {
		paid := byCondition[g.Name]
		if len(paid) == 0 {
			continue
		}
		cost := costOf(g.Name, paid, g.distinct.Hits, g.correct.Cases > 0)
		cost.Unjudged = len(g.rows) - g.correct.Cases
		b.Costs, all, unjudged = append(b.Costs, cost), append(all, paid...), unjudged+cost.Unjudged
		for _, r := range g.counted {
			useful[r.text] = true
		}
	}
	if len(all) == 0 {
		b.Undefined["costs"] = "no pay is recorded"
		return
	}
	b.TotalCost = new(costOf("", all, len(useful), judged))
	b.TotalCost.Unjudged = unjudged
}

func costOf(condition string, stints []studydata.Stint, useful int, judged bool) Cost {
	var (
		cents, bonusCents, timedCents int
		hasBonus                      bool
		hours, wages                  []float64
	)
	for _, stint := range stints {
		own := 0
		if stint.PayCents != nil {
			own = *stint.PayCents
		}
		if stint.BonusCents != nil {
			own, bonusCents, hasBonus = own+*stint.BonusCents, bonusCents+*stint.BonusCents, true
		}
		cents += own
		if s := stint.Seconds; s != nil && stint.PayCents != nil && *s >= 0.001 && *s <= longestDuration {
			timedCents += own
			hours, wages = append(hours, *s/3600), append(wages, float64(own)/100/(*s/3600))
		}
	}
	cost := Cost{
		Condition: condition, Total: float64(cents) / 100, Bonus: optional(float64(bonusCents)/100, hasBonus),
		Undefined: map[string]string{},
	}
	if !hasBonus {
		cost.Undefined["bonus"] = "no bonus is recorded"
	}
	switch {
	case !judged:
		cost.Undefined["per_correct_distinct"] = "no paraphrase is judged for meaning"
	case useful == 0:
		cost.Undefined["per_correct_distinct"] = "no paraphrase is judged correct"
	default:
		cost.PerUseful = new(cost.Total / float64(useful))
	}
	if len(hours) == 0 {
		cost.Undefined["hourly_wage"] = "no worker has both their pay and their whole time recorded"
		return cost
	}
	slices.Sort(hours)
	slices.Sort(wages)
	worked := stats.MomentsOf(hours).Mean * float64(len(hours))
	cost.HourlyWage, cost.MedianWage = new(float64(timedCents)/100/worked), new(stats.Quantile(wages, 0.5))
	return cost
}
