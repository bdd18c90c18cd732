package runs

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/metrics"
	"parascope/internal/metrics/threshold"
	"parascope/internal/store"
)

// earlierOrigin works out where the threshold of a run from before origins were stored came from.
func earlierOrigin(run *Run, scores metrics.Scores) threshold.Origin {
	kept := run.Version.Threshold
	switch {
	case kept != nil && kept.Value == run.Threshold:
		return threshold.Origin{Source: threshold.Given, Kept: true, ChosenOn: kept.ChosenOn}
	case run.Threshold != metrics.DefaultThreshold:
		return threshold.Origin{Source: threshold.Given}
	case run.Version.Traits().OwnRule || len(scores.Pairs) > 0 && scores.AreVerdicts():
		return threshold.OwnRule().Origin
	}
	return threshold.Origin{Source: threshold.Given, WasDefault: true}
}

func (tx Tx) cutByDefault() *gorm.DB {
	return tx.Model(&Run{}).Where("NOT archived AND threshold_origin LIKE ?", `%"threshold_was_default":true%`)
}

// CountCutByDefault counts the runs that Refit would replace.
func (c *Catalog) CountCutByDefault(ctx context.Context) (int, error) {
	return store.Count(c.read(ctx).cutByDefault())
}

// Refit replaces each run that an earlier release cut at 0.5 for want of a better rule. Its replacement has the same
// scores, at the threshold that a new run would get. The run itself is archived, so its links still show its figures.
// It returns the new runs' ids by the old ones'.
func (c *Catalog) Refit(ctx context.Context) (map[string]string, error) {
	var ids []string
	if err := c.read(ctx).cutByDefault().Order("dataset_id, created_at").Pluck("id", &ids).Error; err != nil {
		return nil, err
	}
	replaced := map[string]string{}
	for _, id := range ids {
		if err := c.refit(ctx, id, replaced); err != nil {
			return replaced, err
		}
	}
	return replaced, nil
}

func (c *Catalog) refit(ctx context.Context, id string, replaced map[string]string) error {
	run, err := c.FindRun(ctx, id)
	if err != nil {
		return err
	}
	data, scores, err := c.loadScores(ctx, run)
	if err != nil {
		return err
	}
	point, err := c.DecideThreshold(ctx, &run.Version, run.Dataset.Hash, scores, false)
	if err != nil {
		return err
	}
	stored, err := c.FindReport(ctx, run)
	if err != nil {
		return err
	}
	result, finished := stored.AtThreshold(data, scores, point), run.FinishedAt
	return c.Change(ctx, func(tx Tx) error {
		archived := tx.cutByDefault().Where("id = ?", id).Update("archived", true)
		if archived.RowsAffected == 0 { // another request has refitted it
			return archived.Error
		}
		// It takes the old one's place in every order.
		run.ID, run.CreatedAt = store.NewID(), run.CreatedAt.Add(time.Millisecond)
		replaced[id] = run.ID
		for _, step := range []func() error{
			func() error { return tx.Model(&figureRow{}).Where("run_id = ?", id).Update("archived", true).Error },
			func() error {
				return tx.Session(&gorm.Session{SkipHooks: true}).Omit(clause.Associations).Create(run).Error
			},
			func() error {
				return tx.Exec(`INSERT INTO shards (run_id, number, work, inputs, scores)
					SELECT ?, number, work, inputs, scores FROM shards WHERE run_id = ?`, run.ID, id)
			},
			func() error {
				return tx.Exec(`INSERT INTO generated_cases SELECT ?, cases FROM generated_cases WHERE run_id = ?`, run.ID, id)
			},
			func() error { return tx.Complete(run, result) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		run.FinishedAt = finished
		return tx.SaveRun(run)
	})
}
