package scorer

import (
	"context"

	"parascope/internal/scorer/bow"
)

const bowShardInputs = 100_000

// BagOfWords returns the baseline scorer. It runs in this process and needs no library.
func BagOfWords() Scorer { return bagOfWords{} }

type bagOfWords struct{}

func (bagOfWords) Plan(ctx context.Context, sentences []string, inputs []Input) (Plan, error) {
	if err := checkInputs(sentences, inputs); err != nil {
		return Plan{}, err
	}
	shards := shardByGroup(len(sentences), inputs, costs{
		sentence: func(int32) int64 { return 0 },
		input:    1,
		budget:   func(int) int64 { return bowShardInputs },
	})
	return Plan{Shards: shards}, ctx.Err()
}

func (bagOfWords) Score(ctx context.Context, sentences []string, inputs []Input) ([]float64, error) {
	if err := checkInputs(sentences, inputs); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	sentences, inputs = narrow(sentences, inputs)
	vectors := bow.New(sentences)
	scores := make([]float64, len(inputs))
	for i, in := range inputs {
		scores[i] = vectors.Score(in.A, in.B)
	}
	return scores, nil
}

func (bagOfWords) Info() Info {
	return Info{
		Device:       DeviceCPU,
		DeviceReason: "bag of words always runs on the CPU",
		Precision:    "exact counts",
		Runtime:      "built in",
		Graph:        "cosine of unigram and bigram counts",
		Threads:      1,
	}
}

func (bagOfWords) Close() error { return nil }
