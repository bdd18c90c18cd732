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
	"parascope/internal/metrics/drift"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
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
	OwnsData   bool // nobody else uses it meanwhile
	Conditions condition.Choice
	Own        condition.Own
	Kind       *scorer.Kind
	Model      *scorer.Model
	// FirstStage, if set, takes the place of bag of words in a search by a model that reranks.
	FirstStage *FirstStage
	// Threshold is how to come by the threshold. Evaluate adds what it learns of the scorer and on the Development set.
	Threshold   threshold.Plan
	Development *Development
	// Decide, if set, replaces both.
	Decide  func(metrics.Scores) (threshold.Point, error)
	Scoring scorer.Config
	// Progress, if set, is called after each shard, one call at a time.
	Progress func(runs.Progress)

	leftOut struct{ Unclear, PairsLeftOut int } // of the task that this one is the rest of
}

// Result is an evaluated task.
type Result struct {
	Report *report.Report
	Scores metrics.Scores
	Data   *dataset.Dataset // the task's, without any pairs that a judge left unanswered

	suite      condition.Suite
	inputs     *condition.Inputs // kept only for scores from elsewhere, which are stored as they come
	adaptation *adaptation       // of an adaptive run
}

// Evaluate scores a task and reports on it.
func Evaluate(ctx context.Context, task Task) (*Result, error) {
	if err := task.check(); err != nil {
		return nil, err
	}
	result := &Result{Data: task.Data, suite: task.Own.NewSuite(task.Data, task.Conditions)}
	if task.OwnsData {
		result.suite.JoinSentences()
	}
	source := report.Source{Data: task.Data, BagOfWords: task.Kind.BuiltIn}
	source.Provenance.Traits = task.Kind.TraitsOf(task.Model)
	var err error
	if stage := task.FirstStage; task.Kind.BuiltIn && result.suite.Generated.Search != nil {
		result.suite = result.suite.WithMatches("", nil)
	} else if stage != nil && !source.Provenance.Traits.SelfHighest {
		start := func(config scorer.Config) (scorer.Scorer, error) { return stage.Model.Start(ctx, config) }
		if result.suite, err = searchFirst(ctx, result.suite, stage.Name, start, task.Scoring, task.Progress); err != nil {
			return nil, err
		}
	}
	err = task.score(ctx, result, &source)
	if gap, partial := errors.AsType[unanswered](err); partial {
		return gap.evaluateTheRest(ctx, task)
	}
	if mismatch, ok := errors.AsType[uploaded.MismatchError](err); ok {
		if cause := result.suite.Explain(mismatch.Rows); cause != "" {
			err = fmt.Errorf("%w\n%s", err, cause)
		}
	}
	if err != nil {
		return nil, err
	}
	err = recheckInFP32(ctx, &source, result.adaptation, func() (scorer.Scorer, error) {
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

func (task Task) check() error {
	sentences := len(task.Data.Sentences)
	return cmp.Or(task.Conditions.CheckSearch(sentences, len(task.Own.Corpus.Sentences)), task.Conditions.Check(sentences))
}

// scoreSuite returns the inputs with their scores, and a plan that has those of the dataset's pairs.
func (task Task) scoreSuite(
	ctx context.Context, engine scorer.Scorer, result *Result, timings *report.Timings,
) (wanted *condition.Inputs, plan scorer.Plan, err error) {
	embedder := searcher(engine, task.Kind.TraitsOf(task.Model), result.suite)
	if embedder == nil {
		wanted = result.suite.Inputs()
		plan, err = scoreAll(ctx, engine, wanted, task.Progress)
		return wanted, plan, err
	}
	vectors, err := embedAll(ctx, engine, result.suite.Sentences(), task.Progress)
	if began := time.Now(); err == nil {
		result.suite, err = searchVectors(ctx, result.suite, vectors, "", task.Scoring)
		timings.SearchSeconds = time.Since(began).Seconds()
	}
	if err != nil {
		return nil, plan, err
	}
	plan, err = engine.Plan(ctx, task.Data.Sentences, pairsOnly(result.suite).List)
	return scoreByVectors(result.suite, embedder, vectors), plan, err
}

// score fills in the scores and how they were made, and frees the model.
func (task Task) score(ctx context.Context, result *Result, source *report.Source) error {
	provenance := &source.Provenance
	began := time.Now()
	config := task.Scoring
	config.Precision = firstPrecision(config.Precision)
	engine, err := task.Model.Start(ctx, config)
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

	choice := task.Threshold
	if choice.OwnRule = provenance.Traits.OwnRule; task.Development != nil && choice.Settled == nil {
		// First, so that a target which cannot be promised is refused before the long part.
		if choice.Settled, err = task.Development.fit(ctx, engine, choice.Target, task.Progress); err != nil {
			return err
		}
	}

	began = time.Now()
	wanted, plan, err := task.scoreSuite(ctx, engine, result, &provenance.Timings)
	if err != nil {
		return err
	}
	if provenance.Service, err = review(ctx, engine, result.suite, wanted); err != nil {
		return err
	} else if service := provenance.Service; service != nil {
		service.Unclear, service.PairsLeftOut = task.leftOut.Unclear, task.leftOut.PairsLeftOut
	}
	if source.Scores, err = wanted.Arrange(); err != nil {
		return uploaded.Explain(engine, err)
	}
	if task.Decide == nil {
		task.Decide = choice.Decide
	}
	if source.Threshold, err = task.Decide(source.Scores); err == nil {
		err = source.Threshold.CheckScale(source.Scores.Scale())
	}
	provenance.Inputs, provenance.Timings.ScoreSeconds = len(wanted.List), time.Since(began).Seconds()
	source.Truncated = countTruncated(task.Data, plan)
	if task.Scoring.Precision == scorer.PrecisionAdaptive {
		result.adaptation = &adaptation{wanted: wanted, decide: task.Decide}
	}
	if task.Kind.ScoredElsewhere {
		result.inputs, provenance.Timings = wanted, report.Timings{}
	}
	return err
}

// scoreAll records a score for every input, and returns the plan that it followed.
func scoreAll(
	ctx context.Context, engine scorer.Scorer, wanted *condition.Inputs, tell func(runs.Progress),
) (scorer.Plan, error) {
	return scoreSome(ctx, engine, wanted, wanted.List, tell)
}

func scoreSome(
	ctx context.Context, engine scorer.Scorer, wanted *condition.Inputs, some []scorer.Input, tell func(runs.Progress),
) (scorer.Plan, error) {
	plan, err := engine.Plan(ctx, wanted.Sentences, some)
	if err != nil {
		return plan, err
	}
	return plan, eachShard(ctx, plan, tell, func(ctx context.Context, shard scorer.Shard) error {
		scores, err := engine.Score(ctx, wanted.Sentences, shard.Inputs)
		if err != nil {
			return err
		}
		return wanted.Record(shard.Inputs, scores)
	})
}

func eachShard(
	ctx context.Context, plan scorer.Plan, tell func(runs.Progress), work func(context.Context, scorer.Shard) error,
) error {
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
			if err := work(ctx, shard); err != nil {
				return err
			}
			if tell != nil {
				mu.Lock()
				meter.Done.Add(shard)
				meter.ProgressAt = new(store.Now())
				tell(meter.Progress(*meter.ProgressAt))
				mu.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

// countTruncated counts the dataset's pairs that were cut in either order, and the identical pairs that were.
func countTruncated(data *dataset.Dataset, plan scorer.Plan) report.Truncation {
	pairsAmong := func(inputs []scorer.Input) (count int) {
		among := make(map[scorer.Input]bool, len(inputs))
		for _, input := range inputs {
			among[input] = true
		}
		for _, pair := range data.Pairs {
			if among[scorer.Input{A: pair.A, B: pair.B}] || among[scorer.Input{A: pair.B, B: pair.A}] {
				count++
			}
		}
		return count
	}
	counts := report.Truncation{Pairs: pairsAmong(plan.Truncated), Hidden: pairsAmong(plan.Hidden)}
	for _, input := range plan.Truncated {
		if input.A == input.B && int(input.A) < len(data.Sentences) {
			counts.Identical++
		}
	}
	return counts
}

// recheckInFP32 gives the source of a run in int8 or fp16 its sample in fp32, and leaves any other alone.
// Close the run's own scorer first, so that only one copy of the model is in memory.
// A run is not lost because its model is too large for fp32, but its report says so. Only an adaptive one is.
func recheckInFP32(
	ctx context.Context, source *report.Source, adaptive *adaptation, startFP32 func() (scorer.Scorer, error),
) error {
	if report.Reduced(source.Provenance.Precision) == "" {
		return nil
	}
	began := time.Now()
	defer func() { source.Provenance.Timings.RecheckSeconds = time.Since(began).Seconds() }()
	engine, err := startFP32()
	if err == nil {
		defer engine.Close()
		source.Sample, err = rescoreSample(ctx, source.Data, engine)
	}
	if source.RecheckFailure = err; adaptive == nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("an adaptive run needs its model in fp32 too: %w", err)
	}
	source.Provenance.Precision = scorer.PrecisionAdaptive
	return adaptive.apply(ctx, engine, source)
}

func rescoreSample(ctx context.Context, data *dataset.Dataset, engine scorer.Scorer) ([]drift.Rescored, error) {
	if precision := report.Reduced(engine.Info().Precision); precision != "" {
		return nil, fmt.Errorf("the model was loaded in %s again", precision)
	}

	chosen := drift.Choose(len(data.Pairs), len(data.Sentences))
	wanted := condition.NewSuite(subset(data, chosen), nil).Inputs()
	if _, err := scoreAll(ctx, engine, wanted, nil); err != nil {
		return nil, err
	}
	scores, err := wanted.Arrange()
	if err != nil {
		return nil, err
	}
	sample := make([]drift.Rescored, len(chosen))
	for i, pair := range scores.Pairs {
		sample[i] = drift.Rescored{Pair: chosen[i], FP32: drift.ScoresOf(scores, pair)}
	}
	return sample, nil
}

// subset returns some pairs, with only their own sentences.
func subset(data *dataset.Dataset, chosen []int) *dataset.Dataset {
	part, numbers := &dataset.Dataset{}, map[int32]int32{}
	renumber := func(sentence int32) int32 {
		if _, seen := numbers[sentence]; !seen {
			numbers[sentence], part.Sentences = int32(len(part.Sentences)), append(part.Sentences, data.Sentences[sentence])
		}
		return numbers[sentence]
	}
	for _, index := range chosen {
		pair := data.Pairs[index]
		pair.A, pair.B = renumber(pair.A), renumber(pair.B)
		part.Pairs = append(part.Pairs, pair)
	}
	return part
}

// DefaultPrecision is that of a run which asks for none, where its model can take it.
func (q *Queue) DefaultPrecision() string { return report.NamePrecision(q.scoring.Precision) }
