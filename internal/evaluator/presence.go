package evaluator

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"parascope/internal/base/host"
	"parascope/internal/base/version"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// declineMemory is how long a worker leaves a run to others before it tries again, since what was wrong may be mended.
const declineMemory = time.Minute

// presence is what this process tells the others about itself.
type presence struct {
	self    runs.Worker // the part that never changes
	changed nudge
	shards  atomic.Int64

	mu       sync.Mutex
	declined map[attempt]refusal
}

type refusal struct {
	unfitError
	at time.Time
}

func (q *Queue) describeSelf() runs.Worker {
	machine, _ := os.Hostname()
	id := store.NewID()
	return runs.Worker{
		ID: id, Name: cmp.Or(q.options.Name, machine, id), Server: q.options.Role != WorkerOnly, Program: version.Program(),
		StartedAt: store.Now(),
		Devices:   q.devices(), GPU: q.options.GPU, Threads: cmp.Or(q.scoring.Threads, host.Cores()),
	}
}

func (q *Queue) status() runs.Worker {
	worker := q.presence.self
	worker.Shards = int(q.presence.shards.Load())
	worker.Scoring, worker.Declined = q.sessions.busyRuns(), []runs.Decline{}
	q.presence.mu.Lock()
	defer q.presence.mu.Unlock()
	for owner, refused := range q.presence.declined {
		worker.Declined = append(worker.Declined,
			runs.Decline{RunID: owner.RunID, Attempt: owner.Number, Reason: refused.Error()})
	}
	slices.SortFunc(worker.Declined, func(a, b runs.Decline) int { return cmp.Compare(a.RunID, b.RunID) })
	return worker
}

// Workers returns the live processes that score, the server among them if it does.
func (q *Queue) Workers(ctx context.Context) ([]runs.Worker, error) {
	if q.alone {
		self := q.status()
		if self.GPU == "" { // though it would try
			self.Devices = []string{scorer.DeviceCPU}
		}
		return []runs.Worker{self}, nil
	}
	return q.catalog.LiveWorkers(ctx)
}

// HasGPU says whether this process or a live worker can score on a GPU.
func (q *Queue) HasGPU(ctx context.Context) (bool, error) {
	workers, err := q.Workers(ctx)
	return fleet(workers).hasGPU(), err
}

func (p *presence) decline(owner attempt, cause unfitError) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.declined[owner] = refusal{cause, time.Now()}
	p.changed.send()
}

// refusal returns why this process has declined an attempt, or nil.
func (p *presence) refusal(owner attempt) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.declined[owner].error
}

func (p *presence) forgetDeclined(running []*runs.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.declined, func(owner attempt, refused refusal) bool {
		return !slices.ContainsFunc(running, owner.isCurrent) || !refused.final && time.Since(refused.at) > declineMemory
	})
}
