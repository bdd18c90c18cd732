package runs

import (
	"context"
	"slices"

	"gorm.io/gorm"
)

// Stock is what there is to run.
type Stock struct {
	Datasets, Versions int // the built-in version aside
	// UntriedVersion and UntriedDataset are the newest of their kind, if that has no run.
	UntriedVersion *Version
	UntriedDataset *Dataset
}

// Stock counts the datasets and versions, and reads only the newest of each.
func (c *Catalog) Stock(ctx context.Context) (stock Stock, err error) {
	versions := c.read(ctx).Model(&Version{}).Where("id <> ?", BagOfWordsID)
	if stock.Versions, stock.UntriedVersion, err = countAndFindUntried(ctx, c, versions, "version_id", c.FindVersion); err != nil {
		return stock, err
	}
	stock.Datasets, stock.UntriedDataset, err = countAndFindUntried(ctx, c, c.read(ctx).Model(&Dataset{}), "dataset_id", c.FindDataset)
	return stock, err
}

func countAndFindUntried[Record any](ctx context.Context, c *Catalog, all *gorm.DB, runColumn string,
	find func(context.Context, string) (*Record, error),
) (_ int, untried *Record, err error) {
	all = all.Session(&gorm.Session{})
	var count int64
	var newest, itsRuns []string
	if err := all.Count(&count).Error; err != nil {
		return 0, nil, err
	}
	if err := all.Order("created_at DESC").Limit(1).Pluck("id", &newest).Error; err != nil || len(newest) == 0 {
		return 0, nil, err
	}
	if err = c.read(ctx).Model(&Run{}).Where(runColumn+" = ?", newest[0]).Limit(1).Pluck("id", &itsRuns).Error; err == nil && len(itsRuns) == 0 {
		untried, err = find(ctx, newest[0])
	}
	return int(count), untried, err
}

// endedAmong is how many of the newest runs of each status FindEnded looks at, so that an index can choose them.
const endedAmong = 50

// FindEnded returns the runs that finished or failed last, the latest first. Archived ones are left out.
func (c *Catalog) FindEnded(ctx context.Context, limit int) (ended []Run, err error) {
	var newest, ids []string
	for _, status := range []Status{Done, Failed} {
		err := c.read(ctx).Model(&Run{}).Where("status = ? AND NOT archived", status).Order("created_at DESC").Limit(endedAmong).Pluck("id", &ids).Error
		if err != nil {
			return nil, err
		}
		newest = append(newest, ids...)
	}
	err = c.read(ctx).Model(&Run{}).Where("id IN ? AND finished_at IS NOT NULL", newest).Order("finished_at DESC").Limit(limit).Pluck("id", &ids).Error
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	ended, _, err = c.FindRuns(ctx, RunFilter{IDs: ids, WithArchived: true})
	ended = slices.DeleteFunc(ended, func(run Run) bool { return run.Status != Done && run.Status != Failed }) // retried meanwhile
	slices.SortFunc(ended, func(a, b Run) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	return ended, err
}

// FindYardstick returns the finished run on the same pairs that says whether a run's version is an improvement:
// that of the model's baseline, or else of the nearest earlier version that has one. It is nil if there is none.
// As in a gate, that run is in the same precision, or else in fp32.
func (c *Catalog) FindYardstick(ctx context.Context, run *Run) (*Run, error) {
	const itsRuns = `FROM runs WHERE version_id = versions.id AND archived = @archived AND status = @done
		AND dataset_id IN (SELECT id FROM datasets WHERE hash = @hash) AND ("precision" = @precision OR NOT (` + reducedInSQL + `))`
	version := run.Version
	values := map[string]any{
		"archived": false, "done": Done, "hash": run.Dataset.Hash, "precision": run.Precision,
		"model": version.ModelID, "own": version.ID, "number": version.Number, "baseline": version.Model.BaselineID,
	}
	for _, candidates := range []string{"id = @baseline AND id <> @own", "model_id = @model AND number < @number"} {
		var ids []string
		err := c.read(ctx).Raw(`SELECT (SELECT id `+itsRuns+` ORDER BY `+reducedInSQL+` DESC, created_at DESC LIMIT 1) FROM versions
			WHERE `+candidates+` AND EXISTS (SELECT 1 `+itsRuns+`) ORDER BY number DESC LIMIT 1`, values).Scan(&ids).Error
		if err != nil {
			return nil, err
		}
		if len(ids) > 0 {
			return find[Run](withOwners(c.read(ctx)).Omit("summary"), "run", ids[0])
		}
	}
	return nil, nil
}
