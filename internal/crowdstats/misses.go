package crowdstats

import (
	"fmt"
	"slices"

	"parascope/internal/base/prose"
	"parascope/internal/base/stats"
	"parascope/internal/crowd/studydata"
)

// Model is a version whose misses are counted.
type Model struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Threshold *float64 `json:"threshold" doc:"Without one, it has no verdicts to count"`
	Unscored  int      `json:"unscored" doc:"The correct paraphrases that it has not scored"`
	Working   bool     `json:"working"`
	Error     string   `json:"error,omitempty"`
	Sentence  string   `json:"sentence,omitempty" doc:"Which condition yields the hardest test set"`
}

// Definition says what the column holds. The model must have a threshold.
func (m Model) Definition() string {
	return fmt.Sprintf("The share of the correct paraphrases that %s rejects, at a threshold of %.4g.", m.Name,
		*m.Threshold)
}

// Missed is the share of a condition's correct paraphrases that a model rejects.
type Missed struct {
	Estimate
	CostEach *float64 `json:"cost_each" doc:"The condition's cost for each distinct one. Null without a cost or a miss, and until all are scored"`
}

// Text shows the share, or a dash.
func (m *Missed) Text() string {
	if m == nil {
		return prose.Dash
	}
	return Correct.Format(m.Value)
}

// HasMisses says whether the table has their column.
func (r *Result) HasMisses() bool { return r.Model != nil && r.Model.Threshold != nil }

// WithMisses returns the report with the misses of a model, given its scores by the paraphrases' numbers.
func (r Report) WithMisses(model Model, scores map[int]float64) *Report {
	result := *r.Result
	r.Result, result.Model, result.Conditions = &result, &model, slices.Clone(result.Conditions)
	if model.Threshold == nil {
		return &r
	}
	places := r.byCondition()
	for i := range result.Conditions {
		var share stats.Share
		c, distinct, unscored := &result.Conditions[i], map[[2]string]bool{}, 0
		for _, place := range places[c.Name] {
			p := r.item(place)
			switch score, scored := scores[p.Number]; {
			case p.Correct != studydata.Yes:
			case !scored:
				unscored++
			default:
				if share.Cases++; score <= *model.Threshold {
					share.Hits++
					distinct[[2]string{p.Original, studydata.Fold(p.Text)}] = true
				}
			}
		}
		if model.Unscored += unscored; share.Cases == 0 {
			continue
		}
		c.Missed = &Missed{Estimate: *shareEstimate(share)}
		if cost := result.CostOf(c.Name); cost != nil && cost.Total > 0 && share.Hits > 0 && unscored == 0 {
			c.Missed.CostEach = new(cost.Total / float64(len(distinct)))
		}
	}
	model.Sentence = result.hardest()
	return &r
}

// hardest names the condition with the most misses, and the one whose misses cost least in the study's currency.
func (r *Result) hardest() string {
	var most, cheapest *Condition
	for i := range r.Conditions {
		c := &r.Conditions[i]
		if c.Missed == nil {
			continue
		}
		if most == nil || c.Missed.Value > most.Missed.Value {
			most = c
		}
		if each := c.Missed.CostEach; each != nil && r.CostOf(c.Name).Currency == r.Breakdowns.Currency() &&
			(cheapest == nil || *each < *cheapest.Missed.CostEach) {
			cheapest = c
		}
	}
	switch {
	case most == nil:
		return ""
	case most.Missed.Value == 0:
		return r.Model.Name + " misses none of the correct paraphrases that it has scored."
	}
	level := func(tied func(*Missed) bool) string {
		var names []string
		for _, c := range r.Conditions {
			if c.Missed != nil && tied(c.Missed) {
				names = append(names, c.Label())
			}
		}
		return list(names)
	}
	text := fmt.Sprintf("%s misses most in %s: %s of the correct paraphrases.", r.Model.Name,
		level(func(m *Missed) bool { return m.Value == most.Missed.Value }), percent(most.Missed.Value))
	if slices.ContainsFunc(r.Conditions, func(c Condition) bool {
		return c.Missed != nil && c.Missed.Value < most.Missed.Value && *c.Missed.High >= *most.Missed.Low
	}) {
		text += " The intervals overlap, so that order may be chance."
	}
	if cheapest != nil {
		text += fmt.Sprintf(" A miss costs least in %s, at %s.",
			level(func(m *Missed) bool { return m.CostEach != nil && *m.CostEach == *cheapest.Missed.CostEach }),
			r.CostOf(cheapest.Name).Money(*cheapest.Missed.CostEach))
	}
	return text
}
