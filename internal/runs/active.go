package runs

import (
	"context"

	"gorm.io/gorm"

	"parascope/internal/model"
	"parascope/internal/store"
)

// leastModelBytes stands in for the size of bag of words, and of any model that is smaller still.
const leastModelBytes = 100_000

// WorkLeft is a rough measure for comparing runs that may not be planned yet: the inputs left, times the model's size.
func (r Run) WorkLeft() float64 {
	inputs := r.Dataset.Sentences
	if r.Version.Description.Kind != model.BiEncoder {
		inputs += 2*r.Dataset.Pairs + r.Conditions.CountCases(r.Dataset.Sentences)
	}
	work := float64(inputs) * float64(max(r.Version.Bytes, leastModelBytes))
	if r.Total.Work > 0 {
		work *= 1 - float64(r.Done.Work)/float64(r.Total.Work)
	}
	return work
}

// outlines reads only what it takes to share runs out. Such a run must not be saved.
func (tx Tx) outlines(status Status) *gorm.DB {
	return tx.Where("runs.status = ?", status).Order("runs.created_at, runs.id").
		Select("id", "version_id", "dataset_id", "status", "attempt", "device", "scoring", "conditions", "total_work",
			"done_work", "resumed_at").
		Preload("Version", func(db *gorm.DB) *gorm.DB { return db.Select("id", "runner", "bytes", "description") })
}

// OutlineRunning returns the running runs, with only what says who can score them.
func (c *Catalog) OutlineRunning(ctx context.Context) ([]*Run, error) {
	return store.All[*Run](c.read(ctx).outlines(Running))
}

// Outline returns the runs with a status, oldest first, with only what says who can score them and how large they are.
func (tx Tx) Outline(status Status) ([]*Run, error) {
	return store.All[*Run](tx.outlines(status).Preload("Dataset"))
}

// Suppliers returns, for each queued run, the running ones that score some of the same pairs in the same way.
// By waiting for them it can reuse those scores.
func (tx Tx) Suppliers() (map[string][]string, error) {
	var pairs []struct{ Waiting, Supplier string }
	err := tx.Raw(`SELECT DISTINCT runs.id AS waiting, other.id AS supplier FROM runs other
		JOIN versions theirs ON theirs.id = other.version_id
		JOIN dataset_parts shared ON shared.dataset_id = other.dataset_id
		JOIN dataset_parts own ON own.hash = shared.hash
		JOIN runs ON runs.dataset_id = own.dataset_id AND runs.status = ? AND runs.precision = other.precision
		JOIN versions ours ON ours.id = runs.version_id
			AND ours.hash <> '' AND ours.hash = theirs.hash AND ours.options = theirs.options
		WHERE other.status = ?`, Queued, Running).Scan(&pairs).Error
	suppliers := map[string][]string{}
	for _, pair := range pairs {
		suppliers[pair.Waiting] = append(suppliers[pair.Waiting], pair.Supplier)
	}
	return suppliers, err
}

// runTry marks a run whose model is open.
type runTry struct {
	RunID      string `gorm:"primaryKey"`
	Attempt    int
	Tries      int
	DoneInputs int
}

// LostTries counts the servers that went down with this run's model open, since it last stored a score.
func (c *Catalog) LostTries(ctx context.Context, run *Run) (int, error) {
	var try runTry
	err := c.read(ctx).Limit(1).Find(&try, "run_id = ? AND done_inputs = ?", run.ID, run.Done.Inputs).Error
	return try.Tries, err
}

// BeginTry records that a run's model is about to be opened. Unless EndTry follows, that try counts as lost.
func (c *Catalog) BeginTry(ctx context.Context, run *Run, lost int) error {
	return c.writer(ctx).upsert(&runTry{run.ID, run.Attempt, lost + 1, run.Done.Inputs})
}

// EndTry forgets the tries of a run up to its attempt.
func (c *Catalog) EndTry(ctx context.Context, run *Run) error {
	return c.writer(ctx).Delete(&runTry{}, "run_id = ? AND attempt <= ?", run.ID, run.Attempt).Error
}
