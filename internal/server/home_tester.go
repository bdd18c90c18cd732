package server

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"parascope/internal/metrics"
	"parascope/internal/runs/analysis"
)

const maxKeptTests = 1000

// tester compares runs in the background, one pair at a time, since a large dataset takes longer than a page may.
type tester struct {
	analyst *analysis.Analyst
	log     *slog.Logger
	ctx     context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
	turn    sync.Mutex

	mu    sync.Mutex
	tests map[[2]string]*pairedTest
}

type pairedTest struct {
	began  time.Time
	done   chan struct{}
	result *metrics.Comparison // nil if it failed
}

func newTester(analyst *analysis.Analyst, log *slog.Logger) *tester {
	ctx, stop := context.WithCancel(context.Background())
	return &tester{analyst: analyst, log: log, ctx: ctx, stop: stop}
}

// begin starts to test a run against another, unless that has been done.
func (t *tester) begin(baseID, otherID string) *pairedTest {
	t.mu.Lock()
	defer t.mu.Unlock()
	ids := [2]string{baseID, otherID}
	if test := t.tests[ids]; test != nil {
		return test
	}
	if t.tests == nil || len(t.tests) >= maxKeptTests {
		t.tests = map[[2]string]*pairedTest{}
	}
	test := &pairedTest{began: time.Now(), done: make(chan struct{})}
	t.tests[ids] = test
	t.work.Go(func() {
		defer close(test.done)
		t.turn.Lock()
		defer t.turn.Unlock()
		if compared, err := t.analyst.Compare(t.ctx, ids[:]); err == nil {
			test.result = compared[1].Tests
		} else if t.ctx.Err() == nil {
			t.log.Warn("two runs could not be compared for the home page", "runs", ids, "error", err)
		}
	})
	return test
}

// await waits for the result until the test is as old as patience.
func (p *pairedTest) await(patience time.Duration) (result *metrics.Comparison, pending bool) {
	select {
	case <-p.done:
	case <-time.After(patience - time.Since(p.began)):
	}
	select {
	case <-p.done:
		return p.result, false
	default:
		return nil, true
	}
}

func (t *tester) close() {
	t.stop()
	t.work.Wait()
}
