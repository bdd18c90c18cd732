package analysis

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"parascope/internal/base/lru"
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
	for _, key := range slices.Concat(metrics.InPaper(), metrics.In(metrics.TestsTable)).Keys() {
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
	return report.VerdictWithTests(name+n.PrecisionNote(), base+n.Predecessor.PrecisionNote(), n.Tests)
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
		news.Headline = (&report.Report{
			Summary: run.Summary.Model, Baseline: run.Summary.Baseline, Origin: run.Origin,
			IsBaseline: run.Version.Scorer().BuiltIn, Provenance: report.Provenance{Traits: run.Version.Traits()},
		}).Headline()
		predecessor, err := n.analyst.predecessor(ctx, &run)
		if err != nil {
			return nil, err
		}
		if predecessor != nil && predecessor.Run != nil {
			news.Predecessor, begun[news] = predecessor.Run, n.begin(predecessor.Run, &run)
		}
	}
	for news, test := range begun {
		<-test.awaited.Done()
		news.Testing = !test.ended.Load()
		news.Tests = test.result.Load()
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

	tests *lru.Cache[[2]string, *pairedTest]
}

type pairedTest struct {
	awaited context.Context                    // ends with the test, or testsPatience after it began
	result  atomic.Pointer[metrics.Comparison] // stays nil if it fails
	ended   atomic.Bool
}

// NewNewsroom returns a newsroom, which must be closed.
func NewNewsroom(analyst *Analyst, log *slog.Logger) *Newsroom {
	ctx, stop := context.WithCancel(context.Background())
	tests := lru.New[[2]string, *pairedTest](maxKeptTests, 0)
	return &Newsroom{analyst: analyst, log: log, ctx: ctx, stop: stop, tests: tests}
}

// begin starts to test a run against another, unless that has been done.
func (n *Newsroom) begin(base, other *runs.Run) *pairedTest {
	ids := [2]string{base.ID, other.ID}
	test, _ := n.tests.Get(ids, 0, func() (*pairedTest, error) {
		awaited, release := context.WithTimeout(n.ctx, testsPatience)
		test := &pairedTest{awaited: awaited}
		n.work.Go(func() {
			defer release()
			defer test.ended.Store(true)
			n.turn.Lock()
			defer n.turn.Unlock()
			if result, err := n.analyst.test(n.ctx, base, other); err == nil {
				test.result.Store(result)
			} else if n.ctx.Err() == nil {
				n.log.Warn("two runs could not be compared for the home page", "runs", ids, "error", err)
			}
		})
		return test, nil
	})
	return test
}

// Close stops the tests that are under way.
func (n *Newsroom) Close() {
	n.stop()
	n.work.Wait()
}
