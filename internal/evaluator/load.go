package evaluator

import (
	"context"
	"fmt"
	"time"

	"parascope/internal/runs"
	"parascope/internal/scorer"
)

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
