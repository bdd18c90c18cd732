package runs

import (
	"database/sql"
	"encoding/binary"
	"slices"

	"gorm.io/gorm/clause"

	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// SQL returns the transaction for libraries that know only database/sql.
func (tx Tx) SQL() *sql.Tx { return tx.Statement.ConnPool.(*sql.Tx) }

// Exec runs a statement on the job queue's own tables.
func (tx Tx) Exec(statement string, values ...any) error {
	return tx.DB.Exec(statement, values...).Error
}

// FindRun returns the run with this id, without its version and dataset.
func (tx Tx) FindRun(id string) (*Run, error) { return find[Run](tx.DB, "run", id) }

// FindRunWithOwners also reads its version, model and dataset.
func (tx Tx) FindRunWithOwners(id string) (*Run, error) { return find[Run](tx.withOwners(), "run", id) }

// FindVersion returns the version with this id.
func (tx Tx) FindVersion(id string) (*Version, error) {
	return find[Version](tx.Preload("Model"), "model version", id)
}

func (tx Tx) findDataset(id string) (*Dataset, error) { return find[Dataset](tx.DB, "dataset", id) }

// CreateRun adds a queued run.
func (tx Tx) CreateRun(version *Version, datasetID string, settings Settings) (*Run, error) {
	data, err := tx.findDataset(datasetID)
	if err != nil {
		return nil, err
	}
	if err := settings.Conditions.Check(data.Sentences); err != nil {
		return nil, err
	}
	lookup, err := tx.lookupFor(version, data, settings)
	if err != nil {
		return nil, err
	}
	point, err := tx.firstPoint(version, settings)
	if err == nil {
		err = tx.relate(&point, data.Hash)
	}
	if err != nil {
		return nil, err
	}
	run := &Run{
		ID: store.NewID(), VersionID: version.ID, Version: *version, DatasetID: data.ID, Dataset: *data,
		Threshold: point.Value, Origin: point.Origin, Conditions: condition.Choice{}, Lookup: lookup, Status: Queued,
	}
	for _, chosen := range settings.Conditions.List() {
		run.Conditions[chosen.Name] = chosen.Amount
	}
	if version.Scorer().HasWeights {
		run.Precision, run.Device = settings.Precision, settings.Device
	}
	if err := tx.Omit(clause.Associations).Create(run).Error; err != nil {
		return nil, err
	}
	return run, tx.indexFigures(run, metrics.All())
}

// SaveRun stores the changes made to a run.
func (tx Tx) SaveRun(run *Run) error { return tx.Omit(clause.Associations).Save(run).Error }

// RequeueRunning puts every running run back in the queue, with the shards that it has scored.
func (tx Tx) RequeueRunning() error {
	return tx.Model(&Run{}).Where("status = ?", Running).Update("status", Queued).Error
}

// ReplaceShards gives a run a new plan, and forgets any scores and timings of an earlier one.
func (tx Tx) ReplaceShards(run *Run, shards []scorer.Shard) error {
	if err := tx.Delete(&storedShard{}, "run_id = ?", run.ID).Error; err != nil {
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
		if err := tx.Omit("scores").Create(&rows).Error; err != nil {
			return err
		}
	}
	return nil
}

// UnscoredShards returns the numbers of the shards that a run has yet to score, in order.
func (tx Tx) UnscoredShards(run *Run) (numbers []int, err error) {
	err = tx.Model(&storedShard{}).Where("run_id = ? AND scores IS NULL", run.ID).Order("number").
		Pluck("number", &numbers).Error
	return numbers, err
}

// StoreScores keeps a shard's scores and counts them as done. It reports false if the shard had scores already.
func (tx Tx) StoreScores(run *Run, number int, shard scorer.Shard, scores []float64) (bool, error) {
	packed, _ := binary.Append([]byte{}, binary.LittleEndian, scores) // which fails only for other types
	result := tx.Model(&storedShard{}).Where("run_id = ? AND number = ? AND scores IS NULL", run.ID, number).
		Update("scores", packed)
	if result.Error != nil || result.RowsAffected == 0 {
		return false, result.Error
	}
	run.Done.Add(shard)
	return true, nil
}

// Complete stores a run's report and marks it done.
func (tx Tx) Complete(run *Run, result *report.Report) error {
	run.Status, run.FinishedAt = Done, new(store.Now())
	run.Summary, run.Threshold, run.Origin = NewSummary(result), result.Point().Value, result.Origin
	if err := tx.indexFigures(run, metrics.All()); err != nil {
		return err
	}
	return tx.Create(&storedReport{RunID: run.ID, Report: result}).Error
}
