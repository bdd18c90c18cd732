package evaluator

import (
	"context"
	"fmt"
	"time"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/metrics/drift"
	"parascope/internal/metrics/report"
	"parascope/internal/scorer"
)

// recheckInFP32 gives the source of a run in int8 or fp16 its sample in fp32, and leaves any other alone.
// Close the run's own scorer first, so that only one copy of the model is in memory.
// It fails only when ctx ends: a run is not lost because its model is too large for fp32, but its report says so.
func recheckInFP32(ctx context.Context, source *report.Source, startFP32 func() (scorer.Scorer, error)) error {
	if report.Reduced(source.Provenance.Precision) == "" {
		return nil
	}
	began := time.Now()
	source.Sample, source.RecheckFailure = rescoreSample(ctx, source.Data, startFP32)
	source.Provenance.Timings.RecheckSeconds = time.Since(began).Seconds()
	return ctx.Err()
}

func rescoreSample(
	ctx context.Context, data *dataset.Dataset, start func() (scorer.Scorer, error),
) ([]drift.Rescored, error) {
	engine, err := start()
	if err != nil {
		return nil, err
	}
	defer engine.Close()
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
