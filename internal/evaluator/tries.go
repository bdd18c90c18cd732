package evaluator

import (
	"context"
	"fmt"
	"sync"

	"github.com/riverqueue/river/rivertype"

	"parascope/internal/runs"
)

const (
	// DefaultRestarts is how often the server may go down on a run that makes no progress, or workers on one of its jobs,
	// before that run fails.
	DefaultRestarts = 10
	// suspectAfter is the lost tries from which runs start one at a time, so that only the guilty one goes on losing.
	suspectAfter = 2
)

// checkRecord refuses a job that has taken too many processes down, and has one under suspicion wait for the others.
// Once the job is done, acquit lets the next suspect start.
func (q *Queue) checkRecord(job *rivertype.JobRow, run *runs.Run, live *session) (acquit func(), err error) {
	if q.alone {
		live.trying.Do(func() { live.tryErr = q.beginTry(run, live) })
		if job.Kind != (shardJob{}).Kind() {
			return func() {}, live.tryErr
		}
		return live.acquit, live.tryErr
	}
	lost := job.Attempt - 1 // a job that is handed back keeps its count
	if lost >= q.options.Restarts {
		return nil, fmt.Errorf("%d workers in a row died on the same part of this run. "+
			"If the model is not the cause, retry the run or raise the workers' --max-restarts", lost)
	}
	return q.awaitProbation(live.ctx, lost)
}

// awaitProbation makes only a suspect wait.
func (q *Queue) awaitProbation(ctx context.Context, lost int) (acquit func(), err error) {
	if lost < suspectAfter {
		return func() {}, nil
	}
	select {
	case q.probation <- struct{}{}:
		return sync.OnceFunc(func() { <-q.probation }), nil
	case <-ctx.Done():
		return func() {}, ctx.Err()
	}
}

// beginTry comes before anything reads a run's model. Its files are parsed in this process, and a container's memory
// is shared with the child, so a model can take the server down, and would do so again at every start.
func (q *Queue) beginTry(run *runs.Run, live *session) error {
	if !run.Version.Scorer().HasWeights {
		return nil
	}
	lost, err := q.catalog.LostTries(live.ctx, run)
	if err != nil {
		return err
	}
	endTry := func() {
		if err := q.catalog.EndTry(context.Background(), run); err != nil {
			q.log.Warn("could not record that a model was closed", "run", run.ID, "error", err)
		}
	}
	if lost >= q.options.Restarts {
		endTry() // so that a retry starts afresh
		return fmt.Errorf("the server went down %d times in a row while this run was under way, "+
			"and no score was stored in between. "+
			"If the model is not the cause, retry the run or raise --max-restarts", lost)
	}
	if live.acquit, err = q.awaitProbation(live.ctx, lost); err != nil {
		return err
	}
	live.endTry = endTry
	return q.catalog.BeginTry(live.ctx, run, lost)
}
