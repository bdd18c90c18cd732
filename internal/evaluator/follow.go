package evaluator

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

// followPause is how soon a worker hears that another process has planned or ended a run.
const followPause = 250 * time.Millisecond

// idleModel is how long a model stays loaded without a job, as when others hold the last shards of its run.
var idleModel = time.Minute

var errIdle = errors.New("the model was not used for a while")

// followRuns listens to the queues of the runs that this process can score, and frees the models
// that it no longer needs.
func (q *Queue) followRuns(ctx context.Context) {
	pause := followPause
	if q.alone {
		pause = time.Second // it hears of its own plans at once
	}
	listening := map[string]bool{}
	q.runsChanged.send()
	q.repeat(ctx, pause, q.runsChanged, "could not follow the running runs", func() error {
		return q.follow(ctx, listening)
	})
}

func (q *Queue) follow(ctx context.Context, listening map[string]bool) error {
	ended := q.sessions.snapshot() // first, since a session that is newer than the list of runs may be missing from it
	running, err := q.catalog.OutlineRunning(ctx)
	if err != nil {
		return err
	}
	q.presence.forgetDeclined(running)
	self, wanted := q.status(), map[string]bool{}
	for _, run := range running {
		delete(ended, attemptOf(run))
		if run.Planned() && (q.alone || self.Takes(run)) {
			wanted[ownQueue(run)] = true
		}
	}
	for owner := range ended {
		q.sessions.end(owner, errStale)
	}
	q.sessions.endWhere(errIdle, func(_ attempt, s *session) bool { return s.idleFor(idleModel) })

	for queue := range wanted {
		if !listening[queue] {
			config := river.QueueConfig{MaxWorkers: shardsAtOnce, FetchPollInterval: followPause}
			if err := q.jobs.Queues().Add(queue, config); err != nil {
				return errors.Join(err, q.jobs.Queues().Remove(ctx, queue)) // River keeps a queue that did not start
			}
			listening[queue] = true
		}
	}
	for queue := range listening {
		if !wanted[queue] {
			if err := q.jobs.Queues().Remove(ctx, queue); err != nil {
				return err
			}
			delete(listening, queue)
		}
	}
	return nil
}
