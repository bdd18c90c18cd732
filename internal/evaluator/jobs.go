package evaluator

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/store"
)

const (
	firstPause, longestPause = 250 * time.Millisecond, 10 * time.Second
	// outagePause is how long a job waits after the database or the bucket did not answer.
	outagePause = 2 * time.Second
	// passingPause keeps a process from fetching straight back a job that it has passed on.
	passingPause = 50 * time.Millisecond
)

// errStale ends a job whose run was cancelled, failed or started again after the job was queued.
var errStale = errors.New("the run has moved on")

// attempt names one start of a run.
type attempt struct {
	RunID  string `json:"run_id"`
	Number int    `json:"attempt"`
}

func attemptOf(run *runs.Run) attempt { return attempt{run.ID, run.Attempt} }

func (a attempt) owner() attempt { return a }

func (a attempt) isCurrent(run *runs.Run) bool {
	return run.Status == runs.Running && attemptOf(run) == a
}

// Any job may be carried out twice, so each leaves a run as it is if it finds its work done.
type (
	planJob   struct{ attempt }
	finishJob struct{ attempt }
	shardJob  struct {
		attempt
		Shard int `json:"shard"`
	}
)

func (planJob) Kind() string   { return "plan_run" }
func (finishJob) Kind() string { return "finish_run" }
func (shardJob) Kind() string  { return "score_shard" }

type runJob interface {
	river.JobArgs
	owner() attempt
}

// addWorker registers a step of a run. An error in the step fails the run with that reason, so River never sees one:
// it is only told, by a snooze, of a job that is handed back.
func addWorker[Job runJob](
	q *Queue, workers *river.Workers, step func(context.Context, Job, *runs.Run, *session) error,
) {
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[Job]) error {
		defer q.arrived.add(job.JobRow)()
		owner := job.Args.owner()
		if job.Kind != (planJob{}).Kind() && q.presence.refusal(owner) != nil {
			return river.JobSnooze(passingPause)
		}
		live, isNew := q.sessions.enter(owner)
		if live == nil {
			return river.JobSnooze(0)
		}
		if isNew {
			q.presence.changed.send()
		}
		// Reading a model or a dataset cannot be interrupted, and must not delay handing the job back.
		outcome := make(chan error, 1)
		go func() {
			defer q.sessions.leave(live)
			outcome <- q.carryOut(job.JobRow, owner, live, func(run *runs.Run) error {
				return step(live.ctx, job.Args, run, live)
			})
		}()
		select {
		case err := <-outcome:
			if live.ctx.Err() == nil {
				return err
			}
		case <-live.ctx.Done():
		}
		switch cause := context.Cause(live.ctx); {
		case errors.Is(cause, errStale):
			return nil
		case errors.Is(cause, errStopping):
			return river.JobSnooze(0)
		}
		return river.JobSnooze(passingPause)
	}))
}

func (q *Queue) carryOut(job *rivertype.JobRow, owner attempt, live *session, step func(*runs.Run) error) error {
	err := q.guard(func() error {
		run, err := q.catalog.FindRun(live.ctx, owner.RunID)
		if err != nil {
			return err
		}
		if !owner.isCurrent(run) {
			return errStale
		}
		acquit, err := q.checkRecord(job, run, live)
		if err != nil {
			return err
		}
		defer acquit()
		return step(run)
	})
	if err == nil || live.ctx.Err() != nil {
		return err // an interrupted job is handed back, whatever its error
	}
	if unfit, ok := errors.AsType[unfitError](err); ok && !q.alone {
		q.log.Warn("leaving a run to other workers", "run", owner.RunID, "reason", err)
		q.presence.decline(owner, unfit)
		q.sessions.end(owner, err)
		q.runsChanged.send()
		return nil
	}
	if !q.alone && isOutage(err) {
		q.log.Warn("a job is put off, since storage did not answer", "run", owner.RunID, "error", err)
		return river.JobSnooze(outagePause)
	}
	q.keepFailing(live.ctx, owner, err)
	q.sessions.end(owner, errStale)
	return nil
}

// keepFailing waits if it must: on a full disk even the failure needs room. Giving up would leave the
// run running for good.
func (q *Queue) keepFailing(ctx context.Context, owner attempt, cause error) {
	if store.IsFull(cause) {
		cause = errors.New("the disk of the data directory was full: free some space, and retry the run")
	}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		unstored := q.fail(ctx, owner, cause)
		if unstored == nil || ctx.Err() != nil {
			return
		}
		q.log.Error("could not store that a run failed", "run", owner.RunID, "error", unstored)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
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

// unfitError says that this process cannot score a run, though another may.
type unfitError struct {
	error
	final bool // trying again would not help
}

func (e unfitError) Unwrap() error { return e.error }

// isOutage says whether the database or the bucket was out of reach, which fails no run.
func isOutage(err error) bool {
	var refusal interface{ SQLState() string }
	if errors.As(err, &refusal) {
		// A lost connection, a server that is stopping or starting, one with too many connections, an idle transaction.
		state := refusal.SQLState()
		return strings.HasPrefix(state, "08") || strings.HasPrefix(state, "57P") || state == "53300" || state == "25P03"
	}
	var unsent interface{ SafeToRetry() bool }
	_, network := errors.AsType[*net.OpError](err)
	_, lookup := errors.AsType[*net.DNSError](err)
	return network || lookup || errors.As(err, &unsent) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, store.ErrUnreachable)
}

// secondOpinions is how many other workers try a model that one could not load, before its run fails.
const secondOpinions = 2

// passOn leaves a run that this process cannot load to another planner, so that one faulty machine fails no runs.
func (q *Queue) passOn(ctx context.Context, run *runs.Run, cause error) error {
	if q.alone || isOutage(cause) {
		return cause
	}
	workers, err := q.Workers(ctx)
	if err != nil {
		return err
	}
	onGPU, untried, tried := fleet(workers).planQueue(run) == gpuQueue, 0, 0
	for _, worker := range workers {
		switch {
		case worker.ID == q.presence.self.ID:
		case worker.Declines(run) != "":
			tried++
		case worker.Takes(run) && (!onGPU || worker.GPU != ""):
			untried++
		}
	}
	if untried == 0 || tried >= secondOpinions {
		return cause
	}
	return unfitError{cause, true}
}
