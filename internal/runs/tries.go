package runs

import (
	"context"
)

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
	return upsert(c.writer(ctx), &runTry{run.ID, run.Attempt, lost + 1, run.Done.Inputs})
}

// EndTry forgets the tries of a run up to its attempt.
func (c *Catalog) EndTry(ctx context.Context, run *Run) error {
	return c.writer(ctx).Delete(&runTry{}, "run_id = ? AND attempt <= ?", run.ID, run.Attempt).Error
}
