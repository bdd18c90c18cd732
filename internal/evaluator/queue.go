package evaluator

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"parascope/internal/fault"
	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

const (
	// runsAtOnce bounds the models in memory. Running runs take turns, a shard at a time; the rest wait.
	runsAtOnce = 4
)

// Queue evaluates runs in the background. A run's state lives in its own row; River's jobs only carry it forward.
type Queue struct {
	catalog  *runs.Catalog
	scoring  scorer.Config
	jobs     *river.Client[*sql.Tx]
	log      *slog.Logger
	sessions sessions
	// stopRanking ends the work on runs that are older than ranking, and waits for it.
	stopRanking func()
	// start is replaced by tests that need a scorer to stall or count.
	start func(ctx context.Context, opened *model.Model, config scorer.Config) (scorer.Scorer, error)
}

// NewQueue returns a queue that takes runs, and works on them once it is started.
func NewQueue(catalog *runs.Catalog, scoring scorer.Config, log *slog.Logger) (*Queue, error) {
	q := &Queue{catalog: catalog, scoring: scoring, log: log, stopRanking: func() {}, start: startScorer}
	workers := river.NewWorkers()
	addWorker(q, workers, q.plan)
	addWorker(q, workers, q.score)
	addWorker(q, workers, q.finish)

	var err error
	q.jobs, err = river.NewClient(riversqlite.New(catalog.Store().WriterSQL), &river.Config{
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: runsAtOnce},
			shardQueue:         {MaxWorkers: shardsAtOnce},
		},
		FetchCooldown: 5 * time.Millisecond,
		JobTimeout:    -1, // the first run may have to fetch ONNX Runtime
		Logger:        slog.New(warningsOnly{log.Handler()}),
	})
	return q, err
}

// Start resumes the runs that the last server left unfinished, and begins to work.
func (q *Queue) Start(ctx context.Context) error {
	err := q.catalog.Change(ctx, func(tx runs.Tx) error {
		// River has no heartbeat, so it would wait an hour for jobs that died with the last server.
		// We hold the directory's lock, so none of them is alive.
		if _, err := tx.SQL().ExecContext(ctx, "DELETE FROM river_job"); err != nil {
			return err
		}
		if err := tx.RequeueRunning(); err != nil {
			return err
		}
		return q.admit(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("resuming runs: %w", err)
	}
	var ranking sync.WaitGroup
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	ranking.Go(func() { q.rankOlderRuns(background) })
	q.stopRanking = func() { cancel(); ranking.Wait() }
	return q.jobs.Start(context.WithoutCancel(ctx))
}

// Stop abandons the shards under way and ends the scoring processes. The next Start resumes the runs.
func (q *Queue) Stop(ctx context.Context) error {
	q.sessions.endAll()
	err := q.jobs.StopAndCancel(ctx)
	q.sessions.wait()
	q.stopRanking()
	return err
}

// Cancel stops a queued or running run. It keeps the shards scored so far, for Retry.
func (q *Queue) Cancel(ctx context.Context, id string) error {
	var stopped attempt
	err := q.changeRun(ctx, id, func(_ runs.Tx, run *runs.Run) error {
		if !run.Status.Active() {
			return fault.Conflict.Errorf("this run is %s, so there is nothing to cancel", run.Status)
		}
		stopped, run.Status, run.FinishedAt = attempt{run.ID, run.Attempt}, runs.Cancelled, new(store.Now())
		return nil
	})
	if err == nil {
		q.sessions.end(stopped)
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
func (q *Queue) Remove(ctx context.Context, target runs.Target) (*runs.Removal, error) {
	removal, err := q.catalog.Remove(ctx, target, func(tx runs.Tx) error { return q.admit(ctx, tx) })
	if removal != nil {
		for _, run := range removal.Active {
			q.sessions.end(attempt{run.ID, run.Attempt})
		}
	}
	return removal, err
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
		return q.admit(ctx, tx)
	})
}

// admit starts the oldest queued runs for which there is room.
func (q *Queue) admit(ctx context.Context, tx runs.Tx) error {
	running, err := tx.CountRunning()
	if err != nil {
		return err
	}
	for range runsAtOnce - running {
		run, err := tx.NextToStart()
		if run == nil {
			return err
		}
		run.Status, run.NextShard, run.ResumedAt, run.ProgressAt = runs.Running, 0, nil, nil
		run.Attempt++
		if err := tx.SaveRun(run); err != nil {
			return err
		}
		if _, err := q.jobs.InsertTx(ctx, tx.SQL(), planJob{attempt{run.ID, run.Attempt}}, nil); err != nil {
			return err
		}
	}
	return nil
}

// warningsOnly keeps River's routine messages out of the server's log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
