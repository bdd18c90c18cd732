package evaluator

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// Role is what a process does for the queue.
type Role int

// The roles. A database has one server, and only PostgreSQL can have workers beside it.
const (
	ScoringServer Role = iota
	ServerOnly
	WorkerOnly
)

// Options set a process apart from others on the same database.
type Options struct {
	Role Role
	Name string // on the Queue page; default: the host's
	// Lease is how long the process may be silent before it counts as dead. Default: DefaultLease.
	Lease time.Duration
	// Restarts bounds the tries that a run may lose. Default: DefaultRestarts.
	Restarts int
	// GPU names the GPU that scoring can use. Without one, runs on a GPU are left to other processes, if there can be any.
	GPU string
}

// Queue evaluates runs in the background. A run's state lives in its own row; River's jobs only carry it forward.
type Queue struct {
	moving  sync.Mutex
	catalog *runs.Catalog
	scoring scorer.Config
	options Options
	jobs    *river.Client[*sql.Tx]
	log     *slog.Logger
	// alone says that no other process can use the database.
	alone bool

	sessions sessions
	presence presence
	arrived  arrivals
	turns    *turns
	// probation is full while a suspect has yet to store a score.
	probation chan struct{}
	// runsChanged has the running runs looked at again.
	runsChanged nudge
	// stopLoops ends the work in the background, and waits for it.
	stopLoops func()
	// start is replaced by tests that need a scorer to stall or count.
	start func(ctx context.Context, version *runs.Version, config scorer.Config) (scorer.Scorer, error)
}

// NewQueue returns a queue that takes runs, and works on them once it is started.
func NewQueue(catalog *runs.Catalog, scoring scorer.Config, log *slog.Logger, options Options) (q *Queue, err error) {
	options.Lease = cmp.Or(options.Lease, DefaultLease)
	options.Restarts = cmp.Or(options.Restarts, DefaultRestarts)
	q = &Queue{
		catalog: catalog, scoring: scoring, options: options, log: log, alone: !catalog.Store().Shared(),
		turns: newTurns(turnLength), runsChanged: newNudge(), stopLoops: func() {}, start: catalog.StartVersion,
		sessions: sessions{live: map[attempt]*session{}}, arrived: arrivals{left: map[fetch]time.Time{}},
		probation: make(chan struct{}, 1),
	}
	if q.alone && options.Role != ScoringServer {
		return nil, errors.New("with SQLite only the server can score: workers need PostgreSQL, named by --database")
	}
	q.presence = presence{changed: newNudge(), self: q.describeSelf(), declined: map[attempt]refusal{}}

	workers := river.NewWorkers()
	addWorker(q, workers, q.plan)
	addWorker(q, workers, q.score)
	addWorker(q, workers, q.finish)
	river.AddWorker(workers, river.WorkFunc(q.deliver))
	river.AddWorker(workers, river.WorkFunc(q.gate))
	queues := q.planQueues()
	if options.Role != WorkerOnly {
		queues[deliveryQueue] = river.QueueConfig{MaxWorkers: deliveriesAtOnce}
		queues[gateQueue] = river.QueueConfig{MaxWorkers: 1}
	}
	q.jobs, err = river.NewClient(catalog.Store().JobDriver(), &river.Config{
		ID:                          q.presence.self.ID,
		Workers:                     workers,
		Queues:                      queues,
		FetchCooldown:               5 * time.Millisecond,
		JobTimeout:                  -1, // the first run may have to fetch ONNX Runtime
		CompletedJobRetentionPeriod: 10 * time.Minute,
		Logger:                      slog.New(warningsOnly{log.Handler()}),
	})
	return q, err
}

// Start resumes the runs that were left unfinished, and begins to work.
func (q *Queue) Start(ctx context.Context) error {
	if err := q.catalog.Change(ctx, func(tx runs.Tx) error { return q.resume(ctx, tx) }); err != nil {
		return fmt.Errorf("resuming runs: %w", err)
	}
	var loops sync.WaitGroup
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	q.stopLoops = func() { cancel(); loops.Wait() }
	if err := q.jobs.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if q.options.Role != ServerOnly {
		loops.Go(func() { q.followRuns(background) })
	}
	if q.options.Role != WorkerOnly {
		loops.Go(func() {
			q.repeat(background, deliveryPause, nil, "webhooks could not be queued",
				func() error { return q.queueDeliveries(background) })
		})
	}
	if q.holdsLease() {
		loops.Go(func() { q.keepLease(background) })
	}
	if q.options.Role != WorkerOnly && !q.alone {
		loops.Go(func() { q.watchLeases(background) })
	}
	return nil
}

func (q *Queue) resume(ctx context.Context, tx runs.Tx) (err error) {
	switch {
	case q.alone:
		// We hold the directory's lock, so none of the last server's jobs is alive.
		err = errors.Join(tx.Exec("DELETE FROM river_job WHERE queue <> ?", gateQueue), tx.RequeueRunning())
	case q.options.Role != WorkerOnly:
		// A restored database has running runs that no job carries forward.
		err = tx.Exec(`UPDATE runs SET status = ? WHERE status = ? AND NOT EXISTS (
			SELECT 1 FROM river_job WHERE finalized_at IS NULL AND args ->> 'run_id' = runs.id)`, runs.Queued, runs.Running)
	}
	if err == nil && q.options.Role != WorkerOnly {
		err = resumeDeliveries(tx)
	}
	if err == nil && q.holdsLease() {
		_, err = tx.RenewLease(q.status(), q.options.Lease)
	}
	if err != nil {
		return err
	}
	return q.admit(ctx, tx)
}

// Stop hands back the shards under way and ends the scoring processes. Other workers, or the next Start,
// go on with the runs.
func (q *Queue) Stop(ctx context.Context) (err error) {
	q.stopLoops()
	q.sessions.stop()
	err = q.jobs.StopAndCancel(ctx)
	if q.holdsLease() {
		err = errors.Join(err, q.endLease(ctx))
	}
	q.sessions.closing.Wait()
	return err
}

// nudge wakes a loop before its time.
type nudge chan struct{}

func newNudge() nudge { return make(nudge, 1) }

func (n nudge) send() {
	select {
	case n <- struct{}{}:
	default:
	}
}

// repeat calls step after every pause or nudge, until ctx ends. Of failures in a row, it logs the first.
func (q *Queue) repeat(ctx context.Context, pause time.Duration, early nudge, failure string, step func() error) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-early:
		case <-time.After(pause):
		}
		err := step()
		if err != nil && !failing && ctx.Err() == nil {
			q.log.Warn(failure, "error", err)
		}
		failing = err != nil
	}
}

// warningsOnly keeps River's routine messages out of the server's log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
