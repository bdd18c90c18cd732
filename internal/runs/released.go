package runs

// These are kept for programs written against an earlier release.

import (
	"path/filepath"
	"slices"

	"parascope/internal/model"
)

// TrainingLog returns where a version's trainer_state.json would lie on this machine.
func (c *Catalog) TrainingLog(version *Version) string {
	return filepath.Join(c.VersionDir(version), model.TrainingLog)
}

// CountRunning returns the number of runs that are running.
func (tx Tx) CountRunning() (int, error) {
	running, err := tx.Outline(Running)
	return len(running), err
}

// NextToStart returns the oldest queued run that has no Suppliers, or nil.
func (tx Tx) NextToStart() (*Run, error) {
	waiting, err := tx.Outline(Queued)
	if err != nil {
		return nil, err
	}
	suppliers, err := tx.Suppliers()
	next := slices.IndexFunc(waiting, func(run *Run) bool { return len(suppliers[run.ID]) == 0 })
	if err != nil || next < 0 {
		return nil, err
	}
	return tx.FindRun(waiting[next].ID)
}

// TakeUnscoredShards returns the numbers of the next n shards without scores, and moves the run's NextShard past them.
func (tx Tx) TakeUnscoredShards(run *Run, n int) ([]int, error) {
	numbers, err := tx.UnscoredShards(run)
	first, _ := slices.BinarySearch(numbers, run.NextShard)
	if numbers = numbers[first:min(first+n, len(numbers))]; len(numbers) > 0 {
		run.NextShard = numbers[len(numbers)-1] + 1
	}
	return numbers, err
}
