package analysis

import (
	"context"
	"sync"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// View is a finished run seen at a threshold, which need not be its own.
type View struct {
	Run                *runs.Run
	Threshold          float64
	analyst            *Analyst
	baseline, averaged bool
}

// Baseline returns a view of bag of words' scores on the same pairs, for finding examples.
func (v View) Baseline() View {
	v.Threshold, v.baseline = metrics.DefaultThreshold, true
	return v
}

// View finds a finished run. A nil threshold takes the run's own.
func (a *Analyst) View(ctx context.Context, id string, threshold *float64) (View, error) {
	run, err := a.catalog.FindRun(ctx, id)
	if err != nil {
		return View{}, err
	}
	view := View{Run: run, Threshold: run.Threshold, analyst: a}
	if threshold != nil {
		view.Threshold = *threshold
	}
	return view, requireDone(run)
}

// Averaged returns a view of the means of both orders, for finding examples.
func (v View) Averaged() View {
	v.averaged = true
	return v
}

// Moved says whether the threshold differs from the run's own.
func (v View) Moved() bool { return v.Threshold != v.Run.Threshold }

// Load returns the run's pairs and scores.
func (v View) Load(ctx context.Context) (*Data, *Scored, error) {
	scored, err := v.scores(ctx)
	if err != nil {
		return nil, nil, err
	}
	data, err := v.analyst.Data(&v.Run.Dataset)
	return data, scored, err
}

// Prepare loads a large run in the background while its page is being read, so that the next click need not wait.
func (v View) Prepare() {
	const quickBelow = 20_000 // pairs
	if v.Run.Dataset.Pairs < quickBelow {
		return
	}
	go func() {
		// An error will meet whoever needs the scores.
		if data, scored, err := v.Load(context.Background()); err == nil {
			data.Index.Warm()
			scored.curves()
		}
	}()
}

// Report returns the run's report. At the run's own threshold that reads no scores, so it is quick at any size.
func (v View) Report(ctx context.Context) (*report.Report, error) {
	stored, err := v.analyst.catalog.FindReport(ctx, v.Run)
	if err != nil {
		return nil, err
	}
	if !v.Moved() {
		return stored.WithoutSample(), nil
	}
	data, scored, err := v.Load(ctx)
	if err != nil {
		return nil, err
	}
	return stored.AtThreshold(data.Dataset, scored.Scores, v.Threshold).WithoutSample(), nil
}

// Remedies is what another threshold, or averaging the two orders, would do.
type Remedies struct {
	Threshold float64         `json:"threshold"`
	AsScored  metrics.Summary `json:"as_scored"`
	Averaged  metrics.Summary `json:"orders_averaged"`
	Curves    metrics.Curves  `json:"curves"`
}

// Remedies works them out.
func (v View) Remedies(ctx context.Context) (*Remedies, error) {
	scored, err := v.scores(ctx)
	if err != nil {
		return nil, err
	}
	remedies := &Remedies{Threshold: v.Threshold}
	var curves sync.WaitGroup
	curves.Go(func() {
		remedies.AsScored, remedies.Curves = v.Run.Summary.Model.AtThreshold(scored.Scores, v.Threshold), scored.curves()
	})
	averaged, summary := scored.averaged()
	remedies.Averaged = summary.AtThreshold(averaged, v.Threshold)
	curves.Wait()
	return remedies, nil
}

// Slices breaks the run's figures down.
func (v View) Slices(ctx context.Context) (explore.Slices, error) {
	data, scored, err := v.Load(ctx)
	if err != nil {
		return explore.Slices{}, err
	}
	return data.Index.Slices(metrics.Side{Scores: scored.Scores, Threshold: v.Threshold}), nil
}

// Examples finds the pairs that a query asks for. Against, if not nil, is a run on the same pairs.
func (v View) Examples(ctx context.Context, query explore.Query, against *View) (explore.Page, error) {
	data, err := v.analyst.Data(&v.Run.Dataset)
	if err != nil {
		return explore.Page{}, err
	}
	own, err := v.Side(ctx)
	if err != nil {
		return explore.Page{}, err
	}
	var other *metrics.Side
	if against != nil {
		if !v.PairsWith(*against) {
			return explore.Page{}, errUnpaired(v.Run, against.Run)
		}
		side, err := against.Side(ctx)
		if err != nil {
			return explore.Page{}, err
		}
		other = &side
	}
	return data.Index.Find(own, other, query)
}

// Side returns the scores with the threshold.
func (v View) Side(ctx context.Context) (metrics.Side, error) {
	scored, err := v.scores(ctx)
	if err != nil {
		return metrics.Side{}, err
	}
	side := metrics.Side{Scores: scored.Scores, Threshold: v.Threshold}
	if v.averaged {
		side.Scores, _ = scored.averaged()
	}
	return side, nil
}

func (v View) scores(ctx context.Context) (*Scored, error) {
	a, run, key := v.analyst, v.Run, v.Run.ID
	if v.baseline {
		key += " " + runs.BagOfWordsID
	}
	weight := run.Dataset.Pairs + run.Conditions.CountCases(run.Dataset.Sentences)/2 // a case is half a pair's size
	return a.scored.Get(key, weight, func() (*Scored, error) {
		data, err := a.Data(&run.Dataset)
		if err != nil {
			return nil, err
		}
		ctx := context.WithoutCancel(ctx) // other requests may be waiting for this load
		if v.baseline {
			suite, err := a.catalog.Suite(ctx, run, data.Dataset)
			if err != nil {
				return nil, err
			}
			return newScored(report.BaselineScores(data.Dataset, suite.Unscored())), nil
		}
		scores, err := a.catalog.Scores(ctx, run, data.Dataset)
		return newScored(scores), err
	})
}

func requireDone(run *runs.Run) error {
	switch {
	case run.Status == runs.Done:
		return nil
	case run.Status.Active():
		return fault.Conflict.Errorf("the run of %s on %s is %s: wait until it is done",
			run.Label(), run.Dataset.Name, run.Status)
	}
	return fault.Conflict.Errorf("the run of %s on %s has the status %s, so it has no figures: retry it first",
		run.Label(), run.Dataset.Name, run.Status)
}
