package runs

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"parascope/internal/store"
)

// Stock is what there is to run.
type Stock struct {
	Datasets, Versions int // the built-in version aside
	// UntriedVersion and UntriedDataset are the newest of their kind, if that has no run.
	UntriedVersion *Version
	UntriedDataset *Dataset
}

// Stock counts the datasets and versions of the context's project, and reads only the newest of each.
func (c *Catalog) Stock(ctx context.Context) (stock Stock, err error) {
	db := c.read(ctx)
	placed := InProject{ProjectOf(ctx)}
	models := db.Model(&Model{}).Select("id").Where(&Model{InProject: placed})
	versions := db.Model(&Version{}).Where("id <> ? AND model_id IN (?)", BagOfWordsID, models)
	if stock.Versions, stock.UntriedVersion, err = takeStock(db, versions, "version_id", db.FindVersion); err != nil {
		return stock, err
	}
	datasets := db.Model(&Dataset{}).Where(&Dataset{InProject: placed}).Where("NOT superseded")
	stock.Datasets, stock.UntriedDataset, err = takeStock(db, datasets, "dataset_id", db.findDataset)
	return stock, err
}

// takeStock counts some records, and returns the newest unless a run names it in runColumn.
func takeStock[Record any](
	db Tx, all *gorm.DB, runColumn string, find func(id string) (*Record, error),
) (count int, untried *Record, err error) {
	var newest, itsRuns []string
	var total int64
	if err := all.Count(&total).Order("created_at DESC").Limit(1).Pluck("id", &newest).Error; len(newest) == 0 {
		return 0, nil, err
	}
	err = db.Model(&Run{}).Where(runColumn+" = ?", newest[0]).Limit(1).Pluck("id", &itsRuns).Error
	if err == nil && len(itsRuns) == 0 {
		untried, err = find(newest[0])
	}
	return int(total), untried, err
}

// endedAmong is how many of the newest runs of each status FindEnded looks at, so that an index can choose them.
const endedAmong = 50

// FindEnded returns the runs of the context's project that ended last, the latest first. Archived ones are left out.
func (c *Catalog) FindEnded(ctx context.Context, limit int) (ended []Run, err error) {
	var newest, ids []string
	for _, status := range []Status{Done, Failed} {
		err := runsOfProject(c.read(ctx).Model(&Run{}), ProjectOf(ctx)).Where("status = ? AND NOT archived", status).
			Order("created_at DESC").Limit(endedAmong).Pluck("id", &ids).Error
		if err != nil {
			return nil, err
		}
		newest = append(newest, ids...)
	}
	err = c.read(ctx).Model(&Run{}).Where("id IN ? AND finished_at IS NOT NULL", newest).Order("finished_at DESC").
		Limit(limit).Pluck("id", &ids).Error
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	ended, _, err = c.FindRuns(ctx, RunFilter{IDs: ids, WithArchived: true})
	// Retried meanwhile.
	ended = slices.DeleteFunc(ended, func(run Run) bool { return run.Status != Done && run.Status != Failed })
	slices.SortFunc(ended, func(a, b Run) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	return ended, err
}

// Standing is a model's newest version.
type Standing struct {
	Version  Version
	Shipped  *Version // the model's baseline, if that has been shipped
	Finished int64    // runs, of all the model's versions
}

// FindStandings returns a page of the models that have like's id or project, the one with the newest version first, and
// how many there are.
func (c *Catalog) FindStandings(ctx context.Context, like Model, page Window) (all []Standing, total int, err error) {
	db := c.read(ctx)
	var ids []string
	newest := db.Model(&Model{}).Where(&like).Where("id <> ?", BagOfWordsID).
		Select("(SELECT id FROM versions WHERE model_id = models.id ORDER BY number DESC LIMIT 1)")
	err = db.Model(&Version{}).Where("id IN (?)", newest).Order("created_at DESC").Pluck("id", &ids).Error
	if err != nil {
		return nil, 0, err
	}
	versions, err := store.All[Version](db.Preload("Model").Where("id IN ?", page.cut(ids)).Order("created_at DESC"))
	for _, version := range versions {
		standing := Standing{Version: version}
		if id := version.Model.BaselineID; id != nil {
			if standing.Shipped, err = store.Take[Version](db.Where("id = ? AND shipped LIKE '{%'", *id), nil); err != nil {
				return nil, 0, err
			}
		}
		err := db.Model(&Run{}).Where("version_id IN (SELECT id FROM versions WHERE model_id = ?)", version.ModelID).
			Where("status || '' = ?", Done).Count(&standing.Finished).Error
		if err != nil {
			return nil, 0, err
		}
		all = append(all, standing)
	}
	return all, len(ids), err
}

// FindPredecessor returns the version that another would replace: its model's baseline, or else the nearest earlier
// one. It is nil if there is none.
func (c *Catalog) FindPredecessor(ctx context.Context, own Version) (*Version, error) {
	if own.Model.BaselineID != nil && !own.IsBaseline() {
		return c.FindVersion(ctx, *own.Model.BaselineID)
	}
	if own.IsBaseline() { // which replaced the version that was shipped before it
		shipped := c.read(ctx).Preload("Model").
			Where("model_id = ? AND number < ? AND shipped LIKE '{%'", own.ModelID, own.Number)
		if version, err := store.Take[Version](shipped.Order("number DESC"), nil); version != nil || err != nil {
			return version, err
		}
	}
	return c.FindPrevious(ctx, own)
}

// Activity is how much work the evaluator has, and has had.
type Activity struct {
	ByStatus map[Status]int
	Waited   time.Duration // by the oldest queued run
}

// Activity counts the runs, archived ones too.
func (c *Catalog) Activity(ctx context.Context) (Activity, error) {
	activity := Activity{ByStatus: map[Status]int{Queued: 0, Running: 0, Done: 0, Failed: 0, Cancelled: 0}}
	var counts []struct {
		Status Status
		Runs   int
	}
	if err := c.read(ctx).Model(&Run{}).Select("status, COUNT(*) AS runs").Group("status").
		Scan(&counts).Error; err != nil {
		return activity, err
	}
	for _, count := range counts {
		activity.ByStatus[count.Status] = count.Runs
	}
	var oldest Run
	found := c.read(ctx).Select("created_at").Order("created_at").Limit(1).Find(&oldest, "status = ?", Queued)
	if found.RowsAffected > 0 {
		activity.Waited = time.Since(oldest.CreatedAt)
	}
	return activity, found.Error
}
