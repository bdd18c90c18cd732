package evaluator

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/riverqueue/river"

	"parascope/internal/fault"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// shardQueue is apart from the default queue, so that planning and reporting never wait for scoring.
const shardQueue = "shards"

// errStale ends a job whose run was cancelled, failed or started again after the job was queued.
var errStale = errors.New("the run has moved on")

// attempt names one start of a run.
type attempt struct {
	RunID  string `json:"run_id"`
	Number int    `json:"attempt"`
}

func (a attempt) owner() attempt { return a }

func (a attempt) isCurrent(run *runs.Run) bool {
	return run.Status == runs.Running && run.Attempt == a.Number
}

type (
	planJob   struct{ attempt }
	finishJob struct{ attempt }
	shardJob  struct {
		attempt
		Shard int `json:"shard"`
	}
)

func (planJob) Kind() string                  { return "plan_run" }
func (finishJob) Kind() string                { return "finish_run" }
func (shardJob) Kind() string                 { return "score_shard" }
func (shardJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: shardQueue} }

type runJob interface {
	river.JobArgs
	owner() attempt
}

// addWorker registers a step of a run. An error in the step fails the run with that reason.
// River sees an error, and tries again later, only if even that cannot be stored.
func addWorker[Job runJob](q *Queue, workers *river.Workers, step func(context.Context, Job, *runs.Run, *session) error) {
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[Job]) error {
		owner := job.Args.owner()
		live := q.sessions.enter(owner)
		if live == nil {
			return nil
		}
		defer live.leave()

		err := q.guard(func() error {
			run, err := q.catalog.FindRun(live.ctx, owner.RunID)
			if err != nil {
				return err
			}
			if !owner.isCurrent(run) {
				return errStale
			}
			return step(live.ctx, job.Args, run, live)
		})
		if err == nil || live.ctx.Err() != nil {
			return nil
		}
		defer q.sessions.end(owner)
		return q.fail(ctx, owner, err)
	}))
}

func (q *Queue) guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			q.log.Error("a job panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

func (q *Queue) fail(ctx context.Context, owner attempt, cause error) error {
	err := q.advance(ctx, owner, func(_ runs.Tx, run *runs.Run) error {
		q.log.Warn("run failed", "run", run.ID, "error", cause)
		run.Status, run.Error, run.FinishedAt = runs.Failed, cause.Error(), new(store.Now())
		return nil
	})
	if errors.Is(err, errStale) || fault.KindOf(err) == fault.NotFound { // or deleted
		return nil
	}
	return err
}

// advance changes a run, unless it has moved on from this attempt.
func (q *Queue) advance(ctx context.Context, owner attempt, edit func(tx runs.Tx, run *runs.Run) error) error {
	return q.changeRun(ctx, owner.RunID, func(tx runs.Tx, run *runs.Run) error {
		if !owner.isCurrent(run) {
			return errStale
		}
		return edit(tx, run)
	})
}
