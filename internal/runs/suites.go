package runs

import (
	"context"
	"fmt"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

type generatedCases struct {
	RunID string              `gorm:"primaryKey"`
	Cases condition.Generated `gorm:"serializer:json"`
}

// Suite returns what a run asks of its model. Generated cases are made the first time, and stored for good.
func (c *Catalog) Suite(ctx context.Context, run *Run, data *dataset.Dataset) (condition.Suite, error) {
	suite, stored := condition.Suite{Data: data, Choice: run.Conditions}, generatedCases{RunID: run.ID}
	if !run.Conditions.Generates() {
		return suite, nil
	}
	if found := c.read(ctx).Limit(1).Find(&stored); found.Error != nil || found.RowsAffected > 0 {
		suite.Generated = stored.Cases
		return suite, found.Error
	}
	suite = condition.NewSuite(data, run.Conditions)
	if err := c.Change(ctx, func(tx Tx) error { return tx.StoreSuite(run, suite) }); err != nil {
		return suite, err
	}
	return c.Suite(ctx, run, data) // another process may have been first
}

// StoreSuite keeps a run's generated cases, unless it has some already.
func (tx Tx) StoreSuite(run *Run, suite condition.Suite) error {
	if !run.Conditions.Generates() {
		return nil
	}
	return insertNew(tx.db, &generatedCases{run.ID, suite.Generated})
}

// Scores reads back all the scores of a run whose shards are scored.
func (c *Catalog) Scores(ctx context.Context, run *Run, data *dataset.Dataset) (metrics.Scores, error) {
	suite, err := c.Suite(ctx, run, data)
	if err != nil {
		return metrics.Scores{}, err
	}
	inputs := suite.Inputs()
	if err := c.EachScoredShard(ctx, run.ID, inputs.Record); err != nil {
		return metrics.Scores{}, fmt.Errorf("reading the stored scores: %w", err)
	}
	return inputs.Arrange()
}
