package evaluator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// Moved is what came of repeating one run on a later version of its dataset.
type Moved struct {
	From    string  `json:"from" doc:"The id of the earlier run, which stays as it is"`
	Model   string  `json:"model_name"`
	Run     string  `json:"run,omitempty" doc:"The id of the new run. Left out where none was made"`
	Problem string  `json:"problem,omitempty" doc:"Why none was made, or what it lacks"`
	Quotes  []Quote `json:"quotes,omitempty" doc:"What a run at a service would send"`
}

// MoveRuns repeats, on a version of a dataset, the runs that it lacks and its earlier versions have. They reuse all the
// scores that they can. A run at a service is only quoted, unless the user has agreed to send sentences there.
func (q *Queue) MoveRuns(ctx context.Context, to *runs.Dataset, agreed bool) ([]Moved, error) {
	q.moving.Lock() // so that a double click moves each run once
	defer q.moving.Unlock()
	earlier, err := q.catalog.FindRunsToMove(ctx, to)
	if err != nil {
		return nil, err
	}
	all := []Moved{}
	for _, run := range earlier {
		moved := Moved{From: run.ID, Model: run.Label()}
		err := q.move(ctx, &run, to, agreed, &moved)
		if err != nil && fault.KindOf(err) == fault.Internal {
			return all, err
		} else if err != nil {
			moved.Problem = err.Error()
		}
		all = append(all, moved)
	}
	return all, nil
}

func (q *Queue) move(ctx context.Context, run *runs.Run, to *runs.Dataset, agreed bool, moved *Moved) (err error) {
	versions, datasets := []string{run.VersionID}, []string{to.ID}
	switch kind := run.Version.Scorer(); {
	case kind.ScoredElsewhere:
		return q.moveScores(ctx, run, to, moved)
	case kind.Remote && !agreed:
		if moved.Quotes, err = q.Quotes(ctx, versions, datasets, run.Settings()); err != nil {
			return err
		}
		return fault.Conflict.Errorf("it runs at a service, so moving it needs your agreement")
	}
	created, err := q.Submit(ctx, versions, datasets, run.Settings())
	if err == nil {
		moved.Run = created[0].ID
	}
	return err
}

// moveScores makes a run of the scores that were uploaded for another, if those cover the pairs.
func (q *Queue) moveScores(ctx context.Context, run *runs.Run, to *runs.Dataset, moved *Moved) error {
	lender, err := q.lend(ctx, run.ID)
	if err != nil {
		return err
	}
	data, err := q.catalog.LoadDataset(to)
	if err != nil {
		return err
	}
	upload := Upload{DatasetID: to.ID, Settings: run.Settings(), VersionID: run.VersionID, scores: scorer.Ready(lender)}
	// New labels or sentences draw other cases. The pairs themselves may be covered all the same.
	var dropped []string
	optional := slices.Concat([]string{metrics.Strangers}, slices.Sorted(maps.Keys(run.Conditions)))
	for {
		made, err := q.SubmitScores(ctx, upload, data)
		gap, lacking := errors.AsType[scorer.MissingError](err)
		if !lacking {
			if err == nil && dropped != nil {
				moved.Problem = fmt.Sprintf("it lacks its %s, since this version's labels and sentences give other ones: "+
					"upload scores for %s to have them", prose.And(dropped), to.Label())
			}
			if err == nil {
				moved.Run = made.ID
			}
			return err
		}
		at := slices.IndexFunc(optional, func(name string) bool { return upload.Settings.Conditions[name] > 0 })
		if at < 0 {
			return fault.Conflict.Errorf("its uploaded scores lack %s of %s: upload scores for that version",
				prose.Plural(len(gap.Inputs), "input"), to.Label())
		}
		upload.Settings.Conditions = upload.Settings.Conditions.With(optional[at], 0)
		dropped = append(dropped, optional[at])
	}
}

// lentScores answers with a finished run's scores, by text, and with NaN where that has none.
type lentScores struct {
	info   scorer.Info
	scores map[[2]string]float64
}

func (q *Queue) lend(ctx context.Context, runID string) (*lentScores, error) {
	run, err := q.catalog.FindRun(ctx, runID)
	if err != nil {
		return nil, err
	}
	data, err := q.catalog.LoadDataset(&run.Dataset)
	if err != nil {
		return nil, err
	}
	suite, err := q.catalog.Suite(ctx, run, data)
	if err != nil {
		return nil, err
	}
	lent, sentences := &lentScores{run.Scoring, map[[2]string]float64{}}, suite.Sentences()
	return lent, q.catalog.EachScoredShard(ctx, run.ID, func(inputs []scorer.Input, scores []float64) error {
		for i, input := range inputs {
			lent.scores[[2]string{sentences[input.A], sentences[input.B]}] = scores[i]
		}
		return nil
	})
}

func (*lentScores) Plan(_ context.Context, _ []string, inputs []scorer.Input) (scorer.Plan, error) {
	return scorer.Plan{Shards: []scorer.Shard{{Inputs: inputs, Work: int64(len(inputs))}}}, nil
}

func (l *lentScores) Score(_ context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	scores := slices.Repeat([]float64{math.NaN()}, len(inputs))
	for i, input := range inputs {
		if score, known := l.scores[[2]string{sentences[input.A], sentences[input.B]}]; known {
			scores[i] = score
		}
	}
	return scores, nil
}

func (l *lentScores) Info() scorer.Info { return l.info }

func (*lentScores) Close() error { return nil }
