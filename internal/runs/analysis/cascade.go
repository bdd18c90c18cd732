package analysis

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
)

// Cost is what it takes to score a run's pairs with its model, or nil if that was never measured. A run that reused
// its scores did no such work, so the figures may be those of the run that did.
func (a *Analyst) Cost(ctx context.Context, run *runs.Run) (*report.Cost, error) {
	if run.Version.Scorer().ScoredElsewhere {
		return nil, nil
	}
	ids, err := a.catalog.FindTimed(ctx, run)
	for _, id := range ids {
		view, err := a.View(ctx, id, nil)
		if err != nil {
			return nil, err
		}
		result, err := view.Report(ctx)
		if err != nil {
			return nil, err
		}
		if cost := result.Provenance.Cost(); cost != nil {
			return cost, nil
		}
	}
	return nil, err
}

// Cascade is two runs as one model: the cheap one decides where it is sure, and passes the rest to the dear one.
type Cascade struct {
	Cheap     string           `json:"cheap_run"`
	Dear      string           `json:"dear_run"`
	CheapCost *report.Cost     `json:"cheap_cost,omitempty" doc:"Left out where it was never measured"`
	DearCost  *report.Cost     `json:"dear_cost,omitempty"`
	Steps     []threshold.Step `json:"steps" doc:"From the cheap model alone to the dear one alone"`
}

// Cascade joins two runs on the same pairs. Unless cheapID names the cheap one, that is the one that costs less, or
// the first where a cost is unknown.
func (a *Analyst) Cascade(ctx context.Context, ids []string, cheapID string) (_ *Cascade, err error) {
	if len(ids) != 2 || ids[0] == ids[1] {
		return nil, fault.Invalid.Errorf("choose two different runs for a cascade")
	} else if cheapID != "" && cheapID != ids[0] && cheapID != ids[1] {
		return nil, fault.Invalid.Errorf("the cheap run, %.60q, is neither of the two", cheapID)
	}
	var (
		views     [2]View
		costs     [2]*report.Cost
		stages    [2]threshold.Stage
		sentences []string
	)
	for i, id := range ids {
		if views[i], err = a.View(ctx, id, nil); err != nil {
			return nil, err
		}
		if err := checkPaired(views[0].Run, views[i].Run); err != nil {
			return nil, err
		}
		if costs[i], err = a.Cost(ctx, views[i].Run); err != nil {
			return nil, err
		}
		loaded, err := views[i].Load(ctx)
		if err != nil {
			return nil, err
		}
		stages[i], sentences = threshold.Stage{Pairs: loaded.Scores.Pairs, Point: views[i].Point}, loaded.Sentences
	}
	cheap, dear := 0, 1
	if cheapID == ids[1] || cheapID == "" && costs[0] != nil && costs[1] != nil && costs[1].Below(costs[0]) {
		cheap, dear = 1, 0
	}
	steps, err := threshold.Cascade(sentences, views[0].Run.Dataset.Hash, stages[cheap], stages[dear])
	return &Cascade{ids[cheap], ids[dear], costs[cheap], costs[dear], steps}, err
}
