package analysis

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// testsPatience is how long Latest waits for its paired tests. A later call has the slower ones.
const testsPatience = 100 * time.Millisecond

// News is a run that has ended, and what it showed.
type News struct {
	runs.Run
	Headline report.Finding
	// Predecessor is the run of the version that this one would replace, or nil.
	Predecessor *runs.Run
	Tests       *metrics.Comparison // nil while Testing, and if they failed
	Testing     bool
}

// Trend is better, worse or mixed, or empty where no difference is clear.
func (n News) Trend() string {
	found := map[metrics.Verdict]bool{}
	for _, key := range metrics.InPaper().Keys() {
		if n.Tests != nil && n.Tests.Differences[key] != nil {
			found[n.Tests.Differences[key].Verdict] = true
		}
	}
	switch {
	case found[metrics.Better] && found[metrics.Worse]:
		return "mixed"
	case found[metrics.Better]:
		return "better"
	case found[metrics.Worse]:
		return "worse"
	}
	return ""
}

// Verdict says how the run compares with its predecessor.
func (n News) Verdict() string {
	base := fmt.Sprint("v", n.Predecessor.Version.Number)
	if n.Predecessor.Version.IsBaseline() {
		base = "the baseline " + base
	}
	name := fmt.Sprint("v", n.Version.Number)
	if n.Name != "" { // which stands in place of the model's
		name = n.Version.Label()
	}
	return report.Verdict(name+n.PrecisionNote(), base+n.Predecessor.PrecisionNote(), n.Tests)
}

// Latest returns the runs that ended last, and begins the tests that they lack.
func (n *Newsroom) Latest(ctx context.Context, limit int) ([]News, error) {
	ended, err := n.analyst.catalog.FindEnded(ctx, limit)
	if err != nil {
		return nil, err
	}
	all, begun := make([]News, len(ended)), map[*News]*pairedTest{}
	for i, run := range ended {
		news := &all[i]
		if news.Run = run; run.Status != runs.Done {
			continue
		}
		news.Headline = (&report.Report{Summary: run.Summary.Model, Baseline: run.Summary.Baseline}).Headline()
		if news.Predecessor, err = n.analyst.PredecessorRun(ctx, &run); err != nil {
			return nil, err
		}
		if news.Predecessor != nil {
			begun[news] = n.begin(news.Predecessor.ID, run.ID)
		}
	}
	for news, test := range begun {
		news.Tests, news.Testing = test.await(testsPatience)
	}
	return all, nil
}

const maxKeptTests = 1000

// Newsroom tells what the latest runs showed. It compares them with their predecessors in the background, one pair at a
// time, since a large dataset takes longer than a page may.
type Newsroom struct {
	analyst *Analyst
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

// NewNewsroom returns a newsroom, which must be closed.
func NewNewsroom(analyst *Analyst, log *slog.Logger) *Newsroom {
	ctx, stop := context.WithCancel(context.Background())
	return &Newsroom{analyst: analyst, log: log, ctx: ctx, stop: stop}
}

// begin starts to test a run against another, unless that has been done.
func (n *Newsroom) begin(baseID, otherID string) *pairedTest {
	n.mu.Lock()
	defer n.mu.Unlock()
	ids := [2]string{baseID, otherID}
	if test := n.tests[ids]; test != nil {
		return test
	}
	if n.tests == nil || len(n.tests) >= maxKeptTests {
		n.tests = map[[2]string]*pairedTest{}
	}
	test := &pairedTest{began: time.Now(), done: make(chan struct{})}
	n.tests[ids] = test
	n.work.Go(func() {
		defer close(test.done)
		n.turn.Lock()
		defer n.turn.Unlock()
		if compared, err := n.analyst.Compare(n.ctx, ids[:]); err == nil {
			test.result = compared[1].Tests
		} else if n.ctx.Err() == nil {
			n.log.Warn("two runs could not be compared for the home page", "runs", ids, "error", err)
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

// Close stops the tests that are under way.
func (n *Newsroom) Close() {
	n.stop()
	n.work.Wait()
}
