package evaluator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"parascope/internal/condition"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

var errStopping = errors.New("this process is stopping")

// session holds what this process's jobs of one attempt share, so that the model stays loaded between shards.
type session struct {
	ctx    context.Context // its cause is errStale if the attempt is over, and not only this process's part in it
	cancel context.CancelCauseFunc
	jobs   sync.WaitGroup
	place  place

	busy     int // guarded, like lastUsed, by the lock of all sessions
	lastUsed time.Time

	trying sync.Once
	tryErr error
	acquit func() // lets the next suspect start
	endTry func()

	// inUse is held for reading by each job that needs the engine, and for writing to close it early.
	inUse       sync.RWMutex
	opening     sync.Mutex
	suite       condition.Suite
	sentences   []string // those of the suite
	engine      scorer.Scorer
	loadErr     error
	loadSeconds float64
}

// unload frees the model. The next job that needs it loads it again.
func (s *session) unload() {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	if s.engine != nil {
		_ = s.engine.Close() // no score depends on it
		s.engine = nil
	}
}

// sessions tracks the attempts that have a job under way or a model loaded.
type sessions struct {
	mu      sync.Mutex
	live    map[attempt]*session
	stopped bool
	closing sync.WaitGroup // done when every ended session has freed its model

}

// enter returns the attempt's session for one job, which must leave it. It returns nil once the queue has stopped.
func (all *sessions) enter(owner attempt) (s *session, isNew bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.stopped {
		return nil, false
	}
	s = all.live[owner]
	if isNew = s == nil; isNew {
		s = &session{acquit: func() {}, endTry: func() {}}
		s.ctx, s.cancel = context.WithCancelCause(context.Background())
		all.live[owner] = s
	}
	s.jobs.Add(1)
	s.busy++
	return s, isNew
}

func (all *sessions) leave(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s.busy, s.lastUsed = s.busy-1, time.Now()
	s.jobs.Done()
}

func (all *sessions) snapshot() map[attempt]*session {
	all.mu.Lock()
	defer all.mu.Unlock()
	return maps.Clone(all.live)
}

// busyRuns returns the runs that have a job here, or had one a moment ago.
func (all *sessions) busyRuns() []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	ids := []string{}
	for owner, s := range all.live {
		if !s.idleFor(time.Second) {
			ids = append(ids, owner.RunID)
		}
	}
	slices.Sort(ids)
	return ids
}

func (s *session) idleFor(span time.Duration) bool {
	return s.busy == 0 && time.Since(s.lastUsed) > span
}

// end interrupts the attempt's jobs, and frees its model once they have left.
func (all *sessions) end(owner attempt, cause error) {
	all.endWhere(cause, func(other attempt, _ *session) bool { return other == owner })
}

// stop ends every session, and lets none begin.
func (all *sessions) stop() {
	all.mu.Lock()
	all.stopped = true
	all.mu.Unlock()
	all.endWhere(errStopping, func(attempt, *session) bool { return true })
}

func (all *sessions) endWhere(cause error, matches func(attempt, *session) bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for owner, s := range all.live {
		if !matches(owner, s) {
			continue
		}
		delete(all.live, owner)
		s.cancel(cause)
		all.closing.Go(func() {
			s.jobs.Wait()
			s.unload()
			s.endTry()
			s.acquit()
		})
	}
}

// open loads a run's dataset and model, unless an earlier job did, and checks that this process scores it as it was
// planned. The caller holds live.inUse for reading.
func (q *Queue) open(ctx context.Context, run *runs.Run, live *session) error {
	err := q.loadData(ctx, run, live)
	if err == nil {
		err = q.loadEngine(ctx, run, live)
	}
	switch {
	case !run.Planned():
		return err
	case err != nil: // whoever planned it could load it
		return unfitError{error: err}
	}
	if own := live.engine.Info(); scoringKey(&run.Version, own) != run.ScoringKey {
		return unfitError{describeMismatch(run.Scoring, own), true}
	}
	return nil
}

func describeMismatch(planned, own scorer.Info) error {
	describe := func(info scorer.Info) string {
		return fmt.Sprintf("%s (%s on %s)", info.Runtime, info.Precision, info.Device)
	}
	if describe(planned) == describe(own) {
		return fmt.Errorf("the run was begun with the graph “%s”, and this process builds “%s”", planned.Graph, own.Graph)
	}
	return fmt.Errorf("the run was begun with %s, and this process has %s", describe(planned), describe(own))
}

func (q *Queue) loadData(ctx context.Context, run *runs.Run, live *session) error {
	live.opening.Lock()
	defer live.opening.Unlock()
	if live.sentences != nil {
		return nil
	}
	data, err := q.catalog.LoadDataset(&run.Dataset)
	if err != nil {
		return err
	}
	if live.suite, err = q.catalog.Suite(ctx, run, data); err == nil {
		live.sentences = live.suite.Sentences()
	}
	return err
}

func (q *Queue) loadEngine(ctx context.Context, run *runs.Run, live *session) error {
	live.opening.Lock()
	defer live.opening.Unlock()
	if live.engine != nil || live.loadErr != nil && !isOutage(live.loadErr) {
		return live.loadErr
	}
	began := time.Now()
	engine, err := q.start(ctx, &run.Version, q.configFor(run))
	if live.loadErr = err; err == nil {
		live.engine, live.loadSeconds = engine, time.Since(began).Seconds()
	}
	return err
}
