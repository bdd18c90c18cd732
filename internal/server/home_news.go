package server

import (
	"context"
	"fmt"
	"time"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// testsPatience is how long the home page waits for its paired tests. It fills in the slower ones as they end.
const testsPatience = 100 * time.Millisecond

// runNews is a run that has ended, and what it showed.
type runNews struct {
	runs.Run
	Headline report.Finding
	// Predecessor is the run of the version that this one would replace, or nil.
	Predecessor *runs.Run
	Tests       *metrics.Comparison // nil while Testing, and if they failed
	Testing     bool
}

// Keys lists the figures that are shown.
func (runNews) Keys() []metrics.Key { return usualFigures }

// Trend is better, worse or mixed, or empty where no difference is clear.
func (n runNews) Trend() string {
	found := map[metrics.Verdict]bool{}
	for _, key := range metrics.Keys {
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
func (n runNews) Verdict() string {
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

func (s *Server) latestNews(ctx context.Context) ([]runNews, error) {
	ended, err := s.Catalog.FindEnded(ctx, newsOnHome)
	if err != nil {
		return nil, err
	}
	all, begun := make([]runNews, len(ended)), map[*runNews]*pairedTest{}
	for i, run := range ended {
		news := &all[i]
		if news.Run = run; run.Status != runs.Done {
			continue
		}
		news.Headline = (&report.Report{Summary: run.Summary.Model, Baseline: run.Summary.Baseline}).Headline()
		if news.Predecessor, err = s.analyst.PredecessorRun(ctx, &run); err != nil {
			return nil, err
		}
		if news.Predecessor != nil {
			begun[news] = s.tester.begin(news.Predecessor.ID, run.ID)
		}
	}
	for news, test := range begun {
		news.Tests, news.Testing = test.await(testsPatience)
	}
	return all, nil
}
