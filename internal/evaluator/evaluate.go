// Package evaluator scores a model on the inputs of a run's conditions: at once for the command line and for uploaded
// scores, or in the background as River jobs that survive a restart.
package evaluator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/uploaded"
	"parascope/internal/store"
)

// shardsAtOnce is two, so that the cores turn to the next shard while the last batch of one finishes.
const shardsAtOnce = 2

// Task is an evaluation that needs no data directory.
type Task struct {
	Data       *dataset.Dataset
	Conditions condition.Choice
	Kind       *scorer.Kind
	Model      *scorer.Model
	Threshold  float64
	Scoring    scorer.Config
	// Progress, if set, is called after each shard, one call at a time.
	Progress func(runs.Progress)
}

// Result is an evaluated task.
type Result struct {
	Report *report.Report
	Scores metrics.Scores

	suite  condition.Suite
	inputs *condition.Inputs // kept only for scores from elsewhere, which are stored as they come
}

// Evaluate scores a task and reports on it.
func Evaluate(ctx context.Context, task Task) (*Result, error) {
	if err := cmp.Or(runs.CheckThreshold(task.Threshold), task.Conditions.Check(len(task.Data.Sentences))); err != nil {
		return nil, err
	}
	result := &Result{suite: condition.NewSuite(task.Data, task.Conditions)}
	source := report.Source{Data: task.Data, Threshold: task.Threshold, BagOfWords: task.Kind.BuiltIn}
	if err := task.score(ctx, result, &source); err != nil {
		return nil, result.explain(err)
	}
	err := recheckInFP32(ctx, &source, func() (scorer.Scorer, error) {
		config := task.Scoring
		if config.Precision = scorer.PrecisionFP32; source.Provenance.Device == scorer.DeviceCPU {
			config.Device = scorer.DeviceCPU // since a GPU would add rounding of its own
		}
		if config.Notify != nil {
			config.Notify("Checking a sample in fp32")
		}
		return task.Model.Start(ctx, config)
	})
	if err != nil {
		return nil, err
	}
	result.Report, result.Scores = report.Build(source), source.Scores
	return result, nil
}

// score fills in the scores and how they were made, and frees the model.
func (task Task) score(ctx context.Context, result *Result, source *report.Source) error {
	provenance := &source.Provenance
	began := time.Now()
	engine, err := task.Model.Start(ctx, task.Scoring)
	if err != nil {
		return err
	}
	defer engine.Close()
	provenance.Model, provenance.Options = task.Model.Description, task.Model.Options
	if task.Model.Hash != nil {
		if provenance.ModelHash, err = task.Model.Hash(); err != nil {
			return err
		}
	}
	provenance.Info, provenance.Timings.LoadSeconds = engine.Info(), time.Since(began).Seconds()

	began = time.Now()
	wanted := result.suite.Inputs()
	truncated, err := scoreAll(ctx, engine, wanted, task.Progress)
	if err != nil {
		return err
	}
	source.Scores, err = wanted.Arrange()
	provenance.Inputs, provenance.Timings.ScoreSeconds = len(wanted.List), time.Since(began).Seconds()
	source.Truncated = countTruncated(task.Data, truncated)
	if task.Kind.ScoredElsewhere {
		result.inputs, provenance.Timings = wanted, report.Timings{}
	}
	return err
}

// explain adds the likely cause to the refusal of a file of scores.
func (r *Result) explain(err error) error {
	if mismatch, ok := errors.AsType[uploaded.MismatchError](err); ok {
		if cause := r.suite.Explain(mismatch.Rows); cause != "" {
			return fmt.Errorf("%w\n%s", err, cause)
		}
	}
	return err
}

// scoreAll records a score for every input, and returns those that were cut to the model's length limit.
func scoreAll(
	ctx context.Context, engine scorer.Scorer, wanted *condition.Inputs, tell func(runs.Progress),
) ([]scorer.Input, error) {
	plan, err := engine.Plan(ctx, wanted.Sentences, wanted.List)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	meter := runs.Meter{ResumedAt: new(store.Now())}
	for _, shard := range plan.Shards {
		meter.Total.Add(shard)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(shardsAtOnce)
	for _, shard := range plan.Shards {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			scores, err := engine.Score(ctx, wanted.Sentences, shard.Inputs)
			if err != nil {
				return err
			}
			if tell != nil {
				mu.Lock()
				meter.Done.Add(shard)
				meter.ProgressAt = new(store.Now())
				tell(meter.Progress(*meter.ProgressAt))
				mu.Unlock()
			}
			return wanted.Record(shard.Inputs, scores)
		})
	}
	return plan.Truncated, group.Wait()
}

// countTruncated counts the dataset's pairs that were cut in either order, and the identical pairs that were.
func countTruncated(data *dataset.Dataset, truncated []scorer.Input) (counts report.Truncation) {
	cut := make(map[scorer.Input]bool, len(truncated))
	for _, input := range truncated {
		cut[input] = true
		if input.A == input.B && int(input.A) < len(data.Sentences) {
			counts.Identical++
		}
	}
	for _, pair := range data.Pairs {
		if cut[scorer.Input{A: pair.A, B: pair.B}] || cut[scorer.Input{A: pair.B, B: pair.A}] {
			counts.Pairs++
		}
	}
	return counts
}
