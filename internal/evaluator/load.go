package evaluator

import (
	"context"
	"fmt"
	"time"

	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// open loads a run's dataset and model, unless an earlier job did, and checks that this process scores it as it was
// planned. The caller holds live.inUse for reading.
func (q *Queue) open(ctx context.Context, run *runs.Run, live *session) error {
	err := q.loadData(run, live)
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

func (q *Queue) loadData(run *runs.Run, live *session) (err error) {
	live.opening.Lock()
	defer live.opening.Unlock()
	if live.data == nil {
		live.data, err = q.catalog.LoadDataset(&run.Dataset)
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
	engine, err := q.startVersion(ctx, &run.Version, q.configFor(run))
	if live.loadErr = err; err == nil {
		live.engine, live.loadSeconds = engine, time.Since(began).Seconds()
	}
	return err
}

func (q *Queue) startVersion(ctx context.Context, version *runs.Version, config scorer.Config) (scorer.Scorer, error) {
	opened, err := openVersion(ctx, q.catalog, version)
	if err != nil {
		return nil, err
	}
	return q.start(ctx, opened, config)
}

// openVersion returns a version's model, or nil for bag of words.
func openVersion(ctx context.Context, catalog *runs.Catalog, version *runs.Version) (*model.Model, error) {
	if version.Runner == runs.RunnerBagOfWords {
		return nil, nil
	}
	dir, err := catalog.FetchVersion(ctx, version)
	if err != nil {
		return nil, err
	}
	return model.Open(dir, version.Options)
}
