package evaluator

import (
	"context"
	"slices"

	"github.com/riverqueue/river"

	"parascope/internal/runs"
)

const (
	// runsAtOnce bounds the models in memory, for the CPU and for GPUs each. Running runs take turns; the rest wait.
	runsAtOnce = 4
	// dwarfing is how many times more work a run must have left for a smaller one not to wait for it.
	dwarfing = 8
)

// admit starts the oldest queued runs for which there is room and a worker. A run that all the running ones dwarf
// needs no room, so each run beyond the limit is far smaller than the one before, and there can be only a few.
func (q *Queue) admit(ctx context.Context, tx runs.Tx) error {
	waiting, err := tx.Outline(runs.Queued)
	if err != nil || len(waiting) == 0 {
		return err
	}
	running, err := tx.Outline(runs.Running)
	if err != nil {
		return err
	}
	workers := fleet{q.status()}
	if !q.alone {
		if workers, err = tx.LiveWorkers(); err != nil {
			return err
		}
	}
	var suppliers map[string][]string
	for _, run := range waiting {
		if workers.takers(run) == 0 || !workers.hasRoom(run, running) {
			continue
		}
		if suppliers == nil {
			if suppliers, err = tx.Suppliers(); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(running, func(other *runs.Run) bool {
			return slices.Contains(suppliers[run.ID], other.ID) && !dwarfs(other, run) && workers.takers(other) > 0
		}) {
			continue
		}
		if err := q.begin(ctx, tx, run.ID, workers.planQueue(run)); err != nil {
			return err
		}
		running, suppliers = append(running, run), nil
	}
	return nil
}

func dwarfs(large, small *runs.Run) bool { return large.WorkLeft() >= dwarfing*small.WorkLeft() }

func (f fleet) hasRoom(run *runs.Run, running []*runs.Run) bool {
	rivals, dwarfed := 0, true
	for _, other := range running {
		if (f.planQueue(other) == gpuQueue) == (f.planQueue(run) == gpuQueue) && f.takers(other) > 0 {
			rivals, dwarfed = rivals+1, dwarfed && dwarfs(other, run)
		}
	}
	return rivals < runsAtOnce || dwarfed
}

func (q *Queue) begin(ctx context.Context, tx runs.Tx, id, queue string) error {
	run, err := tx.FindRun(id)
	if err != nil {
		return err
	}
	run.Status, run.ResumedAt, run.ProgressAt = runs.Running, nil, nil
	run.Attempt++
	if err := tx.SaveRun(run); err != nil {
		return err
	}
	_, err = q.jobs.InsertTx(ctx, tx.SQL(), planJob{attemptOf(run)}, &river.InsertOpts{Queue: queue})
	return err
}
