package runs

import (
	"context"
	"database/sql"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/condition/strangers"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// Tx changes runs inside one transaction, which the evaluator shares with the jobs that it queues.
type Tx struct {
	db *gorm.DB
}

// Change runs work in a transaction, and commits it unless work fails.
func (c *Catalog) Change(ctx context.Context, work func(tx Tx) error) error {
	return c.write(ctx, func(db *gorm.DB) error { return work(Tx{db}) })
}

// SQL returns the transaction for libraries that know only database/sql.
func (tx Tx) SQL() *sql.Tx { return tx.db.Statement.ConnPool.(*sql.Tx) }

// Exec runs a statement on the job queue's own tables.
func (tx Tx) Exec(statement string, values ...any) error {
	return tx.db.Exec(statement, values...).Error
}

// FindRun returns the run with this id, without its version and dataset.
func (tx Tx) FindRun(id string) (*Run, error) { return find[Run](tx.db, "run", id) }

// FindVersion returns the version with this id.
func (tx Tx) FindVersion(id string) (*Version, error) {
	return find[Version](tx.db.Preload("Model"), "model version", id)
}

// CreateExternalVersion adds a version that has no files, whose scores the user uploads.
func (tx Tx) CreateExternalVersion(details NewVersion) (*Version, error) {
	version := &Version{Runner: RunnerExternal}
	return version, createVersion(tx.db, details, version)
}

// CreateRun adds a queued run. A nil threshold takes the version's own.
func (tx Tx) CreateRun(version *Version, datasetID string, threshold *float64) (*Run, error) {
	return tx.CreateRunWithStrangers(version, datasetID, threshold, 0)
}

// CreateRunWithStrangers is CreateRun with so many strangers for each sentence.
func (tx Tx) CreateRunWithStrangers(version *Version, datasetID string, threshold *float64, strangersEach int) (*Run, error) {
	return tx.CreateRunWith(version, datasetID, Settings{Threshold: threshold, Strangers: strangersEach})
}

// CreateRunWith adds a queued run with these settings.
func (tx Tx) CreateRunWith(version *Version, datasetID string, settings Settings) (*Run, error) {
	data, err := find[Dataset](tx.db, "dataset", datasetID)
	if err != nil {
		return nil, err
	}
	if err := strangers.Check(settings.Strangers, data.Sentences); err != nil {
		return nil, err
	}
	run := &Run{
		ID: store.NewID(), VersionID: version.ID, Version: *version, DatasetID: data.ID, Dataset: *data,
		Threshold: version.ThresholdOr(settings.Threshold), Strangers: settings.Strangers, Status: Queued,
	}
	if version.Runner == RunnerFiles {
		run.Precision, run.Device = settings.Precision, settings.Device
	}
	return run, tx.db.Omit(clause.Associations).Create(run).Error
}

// SaveRun stores the changes made to a run.
func (tx Tx) SaveRun(run *Run) error { return tx.db.Omit(clause.Associations).Save(run).Error }

// RequeueRunning puts every running run back in the queue, with the shards that it has scored.
func (tx Tx) RequeueRunning() error {
	return tx.db.Model(&Run{}).Where("status = ?", Running).Update("status", Queued).Error
}

// ReplaceShards gives a run a new plan, and forgets any scores and timings of an earlier one.
func (tx Tx) ReplaceShards(run *Run, shards []scorer.Shard) error {
	if err := tx.db.Delete(&storedShard{}, "run_id = ?", run.ID).Error; err != nil {
		return err
	}
	run.Total, run.Done, run.ScoreSeconds = Amount{}, Amount{}, 0
	stored := make([]storedShard, len(shards))
	for number, shard := range shards {
		run.Total.Add(shard)
		stored[number] = storedShard{RunID: run.ID, Number: number, Work: shard.Work, Inputs: packInputs(shard.Inputs)}
	}
	const rowsAtOnce = 100
	for rows := range slices.Chunk(stored, rowsAtOnce) {
		if err := tx.db.Omit("scores").Create(&rows).Error; err != nil {
			return err
		}
	}
	return nil
}

// UnscoredShards returns the numbers of the shards that a run has yet to score, in order.
func (tx Tx) UnscoredShards(run *Run) (numbers []int, err error) {
	err = tx.db.Model(&storedShard{}).Where("run_id = ? AND scores IS NULL", run.ID).Order("number").Pluck("number", &numbers).Error
	return numbers, err
}

// StoreScores keeps a shard's scores and counts them as done. It reports false if the shard had scores already.
func (tx Tx) StoreScores(run *Run, number int, shard scorer.Shard, scores []float64) (bool, error) {
	result := tx.db.Model(&storedShard{}).Where("run_id = ? AND number = ? AND scores IS NULL", run.ID, number).
		Update("scores", packScores(scores))
	if result.Error != nil || result.RowsAffected == 0 {
		return false, result.Error
	}
	run.Done.Add(shard)
	return true, nil
}

// Complete stores a run's report and marks it done.
func (tx Tx) Complete(run *Run, result *report.Report) error {
	run.Status, run.FinishedAt = Done, new(store.Now())
	run.Summary = &Summary{Model: result.Summary, Baseline: result.Baseline}
	if err := tx.indexFigures(run.ID, result.Summary); err != nil {
		return err
	}
	return tx.db.Create(&storedReport{RunID: run.ID, Report: result}).Error
}

// indexFigures fills the columns that lists sort and filter by.
func (tx Tx) indexFigures(id string, summary metrics.Summary) error {
	values := map[string]any{}
	for key, figure := range summary.Metrics {
		if figure != nil {
			values[figureColumn(key)] = figure.Value
		}
	}
	return tx.db.Model(&Run{ID: id}).Updates(values).Error
}
