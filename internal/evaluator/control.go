package evaluator

import (
	"context"
	"errors"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/scorer"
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
		if err := errors.Join(dropJobs(tx, run), q.announce(ctx, tx, run)); err != nil {
			return err
		}
		return q.admit(ctx, tx)
	})
}

// dropJobs deletes the waiting jobs of a run that has ended, since nobody listens to its queue any more.
func dropJobs(tx runs.Tx, run *runs.Run) error {
	return tx.Exec("DELETE FROM river_job WHERE state = 'available' AND queue = ?", ownQueue(run))
}

// maxGrid is the most runs that one request may start.
const maxGrid = 1000

// Submit queues a run of each version on each dataset: all of them, or none.
func (q *Queue) Submit(
	ctx context.Context, versionIDs, datasetIDs []string, settings runs.Settings,
) (created []*runs.Run, err error) {
	switch size := len(versionIDs) * len(datasetIDs); {
	case size == 0:
		return nil, fault.Invalid.Errorf("choose at least one model and one dataset")
	case size > maxGrid:
		return nil, fault.Invalid.Errorf("that makes %d runs: start at most %d at a time", size, maxGrid)
	}
	err = q.catalog.Change(ctx, func(tx runs.Tx) error {
		for _, versionID := range versionIDs {
			version, err := tx.FindVersion(versionID)
			if err != nil {
				return err
			}
			if version.Scorer().ScoredElsewhere {
				return fault.Invalid.Errorf("%s is scored elsewhere: upload its scores for the dataset instead", version.Label())
			}
			settings, err := settings.ResolveFor(version, q.scoring.Precision, q.scoring.Device)
			if err != nil {
				return err
			}
			if q.alone && q.options.GPU == "" && version.Scorer().HasWeights && settings.Device == scorer.DeviceCUDA {
				return fault.Invalid.Errorf("this server has no GPU to score on, " +
					"since it found no NVIDIA driver or was started with --device cpu: " +
					"choose the CPU, in fp32 or int8")
			}
			own, err := createRuns(tx, version, datasetIDs, settings)
			if err != nil {
				return err
			}
			created = append(created, own...)
		}
		return q.admit(ctx, tx)
	})
	return created, err
}

// createRuns returns the runs that were asked for. It adds one on the development set, if they need it for a threshold.
func createRuns(tx runs.Tx, version *runs.Version, datasetIDs []string, settings runs.Settings) ([]*runs.Run, error) {
	var created []*runs.Run
	for _, datasetID := range datasetIDs {
		run, err := tx.CreateRun(version, datasetID, settings)
		if err != nil {
			return nil, err
		}
		created = append(created, run)
	}
	development, err := tx.NeedsDevelopmentRun(version, settings)
	if development != "" {
		_, err = tx.CreateRun(version, development, runs.Settings{Precision: settings.Precision, Device: settings.Device})
	}
	return created, err
}
