package bow

import (
	"context"
	"slices"

	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
)

const shardInputs = 100_000

// Kind is the baseline. It runs in this process and needs no library.
var Kind = scorer.Register(&scorer.Kind{
	Name: "bow", Prefix: "bow", Summary: "Built in", BuiltIn: true,
	WhyOnlyFP32: func(string) string { return "it counts words, and has no weights to round" },
	// It is a cosine, but the paper cuts it at 0.5.
	Traits: func(provenance.Description, provenance.Options) provenance.Traits {
		return provenance.Traits{OwnRule: true, Symmetric: true, SelfHighest: true}
	},
	Open: func(scorer.Source) (*scorer.Model, error) { return scorer.Ready(Scorer()), nil },
})

// Scorer returns the baseline's scorer.
func Scorer() scorer.Scorer { return bagOfWords{} }

type bagOfWords struct{}

func (bagOfWords) Plan(ctx context.Context, sentences []string, inputs []scorer.Input) (scorer.Plan, error) {
	if err := scorer.CheckInputs(sentences, inputs); err != nil {
		return scorer.Plan{}, err
	}
	var shards []scorer.Shard
	for part := range slices.Chunk(inputs, shardInputs) {
		shards = append(shards, scorer.Shard{Inputs: part, Work: int64(len(part))})
	}
	return scorer.Plan{Shards: shards}, ctx.Err()
}

func (bagOfWords) Score(ctx context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	if err := scorer.CheckInputs(sentences, inputs); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	scores := make([]float64, len(inputs))
	ScoreEach(sentences, len(inputs), func(i int) scorer.Input { return inputs[i] },
		func(i int, score float64) { scores[i] = score })
	return scores, nil
}

// ScoreEach scores so many inputs. It holds the words of one shard at a time, since those of a large
// dataset take nearly as much memory as its text.
func ScoreEach(sentences []string, count int, input func(i int) scorer.Input, set func(i int, score float64)) {
	for first := 0; first < count; first += shardInputs {
		inputs := make([]scorer.Input, min(shardInputs, count-first))
		for i := range inputs {
			inputs[i] = input(first + i)
		}
		named, inputs := scorer.Narrow(sentences, inputs)
		vectors := New(named)
		for i, in := range inputs {
			set(first+i, vectors.Score(in.A, in.B))
		}
	}
}

func (bagOfWords) Info() scorer.Info {
	return scorer.Info{
		Device:       scorer.DeviceCPU,
		DeviceReason: "bag of words always runs on the CPU",
		Precision:    "exact counts",
		Runtime:      "built in",
		Graph:        "cosine of unigram and bigram counts",
		Threads:      1,
	}
}

func (bagOfWords) Close() error { return nil }
