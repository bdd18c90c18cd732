package evaluator

import (
	"context"
	"errors"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// Cancel stops a queued or running run. It keeps the shards scored so far, for Retry.
func (q *Queue) Cancel(ctx context.Context, id string) error {
	var stopped attempt
	err := q.changeRun(ctx, id, func(_ runs.Tx, run *runs.Run) error {
		if !run.Status.Active() {
			return fault.Conflict.Errorf("this run is %s, so there is nothing to cancel", run.Status)
		}
		stopped, run.Status, run.FinishedAt = attemptOf(run), runs.Cancelled, new(store.Now())
		return nil
	})
	if err == nil {
		q.sessions.end(stopped, errStale)
	}
	return err
}

// Retry queues a failed or cancelled run again. It goes on from the shards that it has scored.
func (q *Queue) Retry(ctx context.Context, id string) error {
	return q.changeRun(ctx, id, func(_ runs.Tx, run *runs.Run) error {
		if run.Status != runs.Failed && run.Status != runs.Cancelled {
			return fault.Conflict.Errorf("this run is %s: only a failed or cancelled run can be retried", run.Status)
		}
		run.Status, run.Error, run.FinishedAt = runs.Queued, "", nil
		return nil
	})
}

// Remove deletes records with all that goes with them, and stops any of their runs that are under way.
// It succeeds once they are gone, even if their space cannot be freed just now.
func (q *Queue) Remove(ctx context.Context, target runs.Target) (*runs.Removal, error) {
	removal, err := q.catalog.Remove(ctx, target, func(tx runs.Tx) error { return q.admit(ctx, tx) })
	if removal == nil {
		return nil, err
	}
	for _, run := range removal.Active {
		q.sessions.end(attemptOf(&run), errStale)
		err = errors.Join(err,
			q.catalog.Change(context.WithoutCancel(ctx), func(tx runs.Tx) error { return dropJobs(tx, &run) }))
	}
	if err != nil {
		q.log.Warn("deleted, but could not free the space", "error", err)
	}
	return removal, nil
}

// changeRun edits and saves a run. If its status changed, a waiting run may now start.
func (q *Queue) changeRun(ctx context.Context, id string, edit func(tx runs.Tx, run *runs.Run) error) error {
	return q.catalog.Change(ctx, func(tx runs.Tx) error {
		run, err := tx.FindRun(id)
		if err != nil {
			return err
		}
		before := run.Status
		if err := edit(tx, run); err != nil {
			return err
		}
		if err := tx.SaveRun(run); err != nil || run.Status == before {
			return err
		}
		if err := dropJobs(tx, run); err != nil {
			return err
		}
		return q.admit(ctx, tx)
	})
}

// dropJobs deletes the waiting jobs of a run that has ended, since nobody listens to its queue any more.
func dropJobs(tx runs.Tx, run *runs.Run) error {
	return tx.Exec("DELETE FROM river_job WHERE state = 'available' AND queue = ?", ownQueue(run))
}
