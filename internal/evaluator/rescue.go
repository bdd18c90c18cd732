package evaluator

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"parascope/internal/runs"
)

const (
	rescuePause = 10 * time.Second
	// reportTime is far longer than River takes to record that a job is done.
	reportTime = 30 * time.Second
)

// arrivals remembers which jobs this process has in hand, and which it had a moment ago.
type arrivals struct {
	mu   sync.Mutex
	left map[fetch]time.Time // zero while in hand
}

// fetch is one time that a job was handed out.
type fetch struct{ job, at int64 }

func fetchOf(job *rivertype.JobRow) fetch {
	if job.AttemptedAt == nil {
		return fetch{job: job.ID}
	}
	return fetch{job.ID, job.AttemptedAt.UnixMilli()}
}

// add records a job, and returns what to call when it is done.
func (a *arrivals) add(job *rivertype.JobRow) (done func()) {
	set := func(left time.Time) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.left[fetchOf(job)] = left
	}
	set(time.Time{})
	return func() { set(time.Now()) }
}

// missing returns the jobs that never arrived or were done long ago.
func (a *arrivals) missing(jobs []*rivertype.JobRow) (lost []*rivertype.JobRow) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.left, func(_ fetch, left time.Time) bool { return !left.IsZero() && time.Since(left) > reportTime })
	for _, job := range jobs {
		if _, arrived := a.left[fetchOf(job)]; !arrived {
			lost = append(lost, job)
		}
	}
	return lost
}

// KeepRescuing hands out this process's lost jobs again, until ctx ends. On an overloaded machine, River's fetch can
// time out after it has marked jobs as running, and during an outage River cannot record that a job was handed back.
func (q *Queue) KeepRescuing(ctx context.Context) {
	q.repeat(ctx, rescuePause, nil, "could not look for lost jobs", func() error {
		return q.rescue(ctx, time.Now().Add(-rescuePause))
	})
}

// rescue frees the jobs that were fetched before a time and are not in hand. One that was only late is then done twice.
func (q *Queue) rescue(ctx context.Context, before time.Time) error {
	const most = 1000
	own := river.NewJobListParams().States(rivertype.JobStateRunning).First(most)
	if !q.alone {
		own = own.Where(holder+" = @process", river.NamedArgs{"process": q.presence.self.ID})
	}
	running, err := q.jobs.JobList(ctx, own)
	if err != nil {
		return err
	}
	for _, job := range q.arrived.missing(running.Jobs) {
		if job.AttemptedAt != nil && job.AttemptedAt.After(before) {
			continue
		}
		q.log.Warn("a job was lost, and is queued again", "job", job.ID)
		err := q.catalog.Change(ctx, func(tx runs.Tx) error {
			return tx.Exec("UPDATE river_job SET state = 'available' WHERE id = ? AND attempt = ? AND state = 'running'", job.ID,
				job.Attempt)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
