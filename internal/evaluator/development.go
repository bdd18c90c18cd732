package evaluator

import (
	"context"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/uploaded"
)

// Development is the pairs on which a task's threshold is fitted.
type Development struct {
	Name string
	Data *dataset.Dataset
}

func (d *Development) fit(
	ctx context.Context, engine scorer.Scorer, target threshold.Target, tell func(runs.Progress),
) (*threshold.Point, error) {
	suite := condition.Suite{Data: d.Data, OriginalOnly: true}
	wanted := suite.Inputs()
	if _, err := scoreAll(ctx, engine, wanted, tell); err != nil {
		return nil, err
	}
	if _, err := review(ctx, engine, suite, wanted); err != nil {
		return nil, err
	}
	scores, err := wanted.Arrange()
	if err != nil {
		return nil, uploaded.Explain(engine, err)
	}
	point, err := threshold.OnDevelopment(scores.Pairs, target, d.Name, d.Data.Hash())
	return &point, err
}
