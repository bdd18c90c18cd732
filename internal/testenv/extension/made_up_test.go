package extension

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/scorer"
)

// This file is all that it takes to add the three.

// ending stands for a generator that a later release improves.
var ending = "!"

var shouts = &condition.Condition{
	Name: "shouts",
	Inputs: func(text *condition.Text, amount int) iter.Seq2[int32, int32] {
		return func(yield func(a, b int32) bool) {
			for i, sentence := range text.Sentences {
				for loudness := range amount {
					if !yield(int32(i), text.Add(strings.ToUpper(sentence)+strings.Repeat(ending, loudness+1))) {
						return
					}
				}
			}
		}
	},
	Option: &condition.Option{
		Noun: "shout", About: "A shout is a sentence in capitals.", Hint: "Also scores each sentence in capitals.",
		Help: "also pair each sentence with `K` shouted forms of it", Caveat: "Capitals can change a meaning.",
		Usual: 1, Expected: metrics.Paraphrase,
	},
	Metrics: metrics.List{{
		Key: "shout_rejected", Name: "Shout rejected", Definition: "Share of shouts not called a paraphrase.",
		Table: &metrics.Table{Title: "Shouting"}, NeedsThreshold: true, Main: true,
		Measure: metrics.ShareOfCases("shouts", "nothing can be shouted", func(side *metrics.Side, c metrics.Case) bool {
			return c.Score <= side.Threshold
		}),
		Check: &metrics.Check{
			Unit: "shout", Failed: "Capitals confuse it in %s of %s (%s%%).", Passed: "Capitals never confuse it.",
		},
	}},
}

var topScores = &metrics.Metric{
	Key: "top_scores", Name: "Top scores", Definition: "Share of pairs that score 1.", Table: metrics.Consistency,
	Measure: metrics.ShareOfPairs(func(pair *metrics.Pair, _ float64) bool { return pair.Original == 1 }),
	Ranked:  true, Filter: "sort=-score",
}

// firstWord gives 1 where two sentences begin alike: to the letter as first:exact, and in any case as first:folded.
var firstWord = &scorer.Kind{
	Name: "first", Prefix: "first:", Summary: "Reads one word",
	Open: func(source scorer.Source) (*scorer.Model, error) {
		return scorer.Ready(firstWordScorer{folded: source.Location == "folded"}), nil
	},
}

func init() {
	condition.Register(shouts)
	scorer.Register(firstWord)
}

// addTopScores stands for a later release that adds the entry to a condition's Metrics, once runs are stored.
var addTopScores = sync.OnceFunc(func() { metrics.Register(topScores) })

const shardSize = 10

// allowance is how many more inputs may be scored before scoring waits for its run to end.
var allowance atomic.Int64

type firstWordScorer struct{ folded bool }

func (firstWordScorer) Plan(_ context.Context, _ []string, inputs []scorer.Input) (plan scorer.Plan, _ error) {
	for some := range slices.Chunk(inputs, shardSize) {
		plan.Shards = append(plan.Shards, scorer.Shard{Inputs: some, Work: int64(len(some))})
	}
	return plan, nil
}

func (s firstWordScorer) Score(ctx context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	if allowance.Add(-int64(len(inputs))) < 0 {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	scores := make([]float64, len(inputs))
	for i, input := range inputs {
		a, b := strings.Fields(sentences[input.A])[0], strings.Fields(sentences[input.B])[0]
		if scores[i] = 0.25; a == b || s.folded && strings.EqualFold(a, b) {
			scores[i] = 1
		}
	}
	return scores, nil
}

func (firstWordScorer) Info() scorer.Info { return scorer.Info{Device: scorer.DeviceCPU} }
func (firstWordScorer) Close() error      { return nil }
