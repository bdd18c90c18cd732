package evaluator

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"parascope/internal/condition/strangers"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// shardsAtOnce is two, so that the cores turn to the next shard while the last batch of one finishes.
const shardsAtOnce = 2

// Task is an evaluation that needs no data directory.
type Task struct {
	Data      *dataset.Dataset
	Model     *model.Model // nil for bag of words
	Threshold float64
	Strangers int // for each sentence
	Scoring   scorer.Config
	// Progress, if set, is called after each shard, one call at a time.
	Progress func(runs.Progress)
	// start is replaced by tests that need a scorer of their own.
	start func(context.Context, *model.Model, scorer.Config) (scorer.Scorer, error)
}

// Evaluate scores a task and reports on it.
func Evaluate(ctx context.Context, task Task) (*report.Report, metrics.Scores, error) {
	if err := strangers.Check(task.Strangers, len(task.Data.Sentences)); err != nil {
		return nil, metrics.Scores{}, err
	}
	source := report.Source{Data: task.Data, Threshold: task.Threshold, BagOfWords: task.Model == nil}
	if task.start == nil {
		task.start = startScorer
	}
	if err := task.score(ctx, &source); err != nil {
		return nil, metrics.Scores{}, err
	}
	err := recheckInFP32(ctx, &source, func(ctx context.Context) (scorer.Scorer, error) {
		config := task.Scoring
		if config.Precision = scorer.PrecisionFP32; source.Provenance.Device == scorer.DeviceCPU {
			config.Device = scorer.DeviceCPU // since a GPU would add rounding of its own
		}
		if config.Notify != nil {
			config.Notify("Checking a sample in fp32")
		}
		return task.start(ctx, task.Model, config)
	})
	if err != nil {
		return nil, metrics.Scores{}, err
	}
	return report.Build(source), source.Scores, nil
}

// score fills in the scores and how they were made, and frees the model.
func (task Task) score(ctx context.Context, source *report.Source) error {
	provenance := &source.Provenance
	began := time.Now()
	engine, err := task.start(ctx, task.Model, task.Scoring)
	if err != nil {
		return err
	}
	defer engine.Close()
	if task.Model != nil {
		provenance.Model, provenance.Options = &task.Model.Description, task.Model.Options
		if provenance.ModelHash, err = task.Model.Hash(); err != nil {
			return err
		}
	}
	provenance.Info, provenance.Timings.LoadSeconds = engine.Info(), time.Since(began).Seconds()

	began = time.Now()
	wanted := newConditions(task.Data, task.Strangers)
	plan, err := engine.Plan(ctx, task.Data.Sentences, wanted.inputs)
	if err != nil {
		return err
	}
	if err := scoreShards(ctx, engine, wanted, plan.Shards, task.Progress); err != nil {
		return err
	}
	if source.Scores, err = wanted.byPair(); err != nil {
		return err
	}
	provenance.Inputs, provenance.Timings.ScoreSeconds = len(wanted.inputs), time.Since(began).Seconds()
	source.Truncated = countTruncated(task.Data, plan.Truncated)
	return nil
}

func startScorer(ctx context.Context, opened *model.Model, config scorer.Config) (scorer.Scorer, error) {
	if opened == nil {
		return scorer.BagOfWords(), nil
	}
	return scorer.Start(ctx, opened, config)
}

func scoreShards(ctx context.Context, engine scorer.Scorer, wanted *conditions, shards []scorer.Shard, tell func(runs.Progress)) error {
	var mu sync.Mutex
	meter := runs.Meter{ResumedAt: new(store.Now())}
	for _, shard := range shards {
		meter.Total.Add(shard)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(shardsAtOnce)
	for _, shard := range shards {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			scores, err := engine.Score(ctx, wanted.data.Sentences, shard.Inputs)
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
			return wanted.record(shard.Inputs, scores)
		})
	}
	return group.Wait()
}
