// Package evaluator scores a model on a dataset under the original, reversed, identical and strangers conditions:
// at once for the command line, or in the background as River jobs that survive a restart.
package evaluator

import (
	"fmt"
	"math"
	"slices"

	"parascope/internal/condition/strangers"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/scorer"
)

// conditions is the list of distinct inputs that the conditions need, with a place for each one's score.
type conditions struct {
	data   *dataset.Dataset
	inputs []scorer.Input // sorted by A, then B
	first  []int32        // the inputs that start with sentence a are inputs[first[a]:first[a+1]]
	scores []float64      // NaN until recorded

	strangers     []metrics.Stranger // without their scores
	strangersEach int
}

// newConditions groups inputs by their first sentence with a counting sort, which stays linear where a map would not.
func newConditions(data *dataset.Dataset, strangersEach int) *conditions {
	drawn := strangers.Draw(data, strangersEach)
	ends := make([]int32, len(data.Sentences))
	for _, stranger := range drawn {
		ends[stranger.Query]++
	}
	for _, pair := range data.Pairs {
		ends[pair.A]++
		ends[pair.B]++
	}
	partners := make([]int32, len(data.Sentences)+2*len(data.Pairs)+len(drawn))
	var next int32
	for sentence, count := range ends {
		partners[next] = int32(sentence)
		ends[sentence] = next + 1
		next += count + 1
	}
	for _, pair := range data.Pairs {
		partners[ends[pair.A]] = pair.B
		ends[pair.A]++
		partners[ends[pair.B]] = pair.A
		ends[pair.B]++
	}
	for _, stranger := range drawn {
		partners[ends[stranger.Query]] = stranger.Other
		ends[stranger.Query]++
	}

	c := &conditions{
		data: data, inputs: make([]scorer.Input, 0, len(partners)), first: make([]int32, 1, len(ends)+1),
		strangers: drawn, strangersEach: strangersEach,
	}
	var start int32
	for sentence, end := range ends {
		own := partners[start:end]
		slices.Sort(own)
		for _, partner := range slices.Compact(own) {
			c.inputs = append(c.inputs, scorer.Input{A: int32(sentence), B: partner})
		}
		c.first, start = append(c.first, int32(len(c.inputs))), end
	}
	c.scores = slices.Repeat([]float64{math.NaN()}, len(c.inputs))
	return c
}

// position returns where an input lies in c.inputs, or -1.
func (c *conditions) position(a, b int32) int {
	if a < 0 || int(a) >= len(c.data.Sentences) {
		return -1
	}
	at, found := slices.BinarySearchFunc(c.inputs[c.first[a]:c.first[a+1]], b, func(input scorer.Input, b int32) int {
		return int(input.B) - int(b)
	})
	if !found {
		return -1
	}
	return int(c.first[a]) + at
}

// record takes the scores of one shard. Calls for different shards may run at once.
func (c *conditions) record(inputs []scorer.Input, scores []float64) error {
	for i, input := range inputs {
		at := c.position(input.A, input.B)
		if at < 0 {
			return fmt.Errorf("a score is for sentences %d and %d, which the dataset does not pair", input.A, input.B)
		}
		c.scores[at] = scores[i]
	}
	return nil
}

// borrow takes the scores that it needs from a shard of another run on the same pairs, which may have more strangers.
func (c *conditions) borrow(inputs []scorer.Input, scores []float64) error {
	for i, input := range inputs {
		if at := c.position(input.A, input.B); at >= 0 {
			c.scores[at] = scores[i]
		}
	}
	return nil
}

// byPair arranges the recorded scores for the metrics.
func (c *conditions) byPair() (metrics.Scores, error) {
	if at := slices.IndexFunc(c.scores, math.IsNaN); at >= 0 {
		input := c.inputs[at]
		return metrics.Scores{}, fmt.Errorf("no score was recorded for %q with %q", c.data.Sentences[input.A], c.data.Sentences[input.B])
	}
	scores := metrics.Scores{Pairs: make([]metrics.Pair, len(c.data.Pairs)), Identical: make([]float64, len(c.data.Sentences))}
	for i, pair := range c.data.Pairs {
		scores.Pairs[i] = metrics.Pair{
			A: pair.A, B: pair.B, Label: metrics.Label(pair.Label),
			Original: c.scores[c.position(pair.A, pair.B)], Reversed: c.scores[c.position(pair.B, pair.A)],
		}
	}
	for i := range scores.Identical {
		scores.Identical[i] = c.scores[c.position(int32(i), int32(i))]
	}
	scores.Strangers, scores.StrangersEach = slices.Clone(c.strangers), c.strangersEach
	for i, stranger := range scores.Strangers {
		scores.Strangers[i].Score = c.scores[c.position(stranger.Query, stranger.Other)]
	}
	return scores, nil
}

// countTruncated counts the pairs that were cut in either order, and the identical pairs that were.
func countTruncated(data *dataset.Dataset, truncated []scorer.Input) (counts report.Truncation) {
	cut := make(map[scorer.Input]bool, len(truncated))
	for _, input := range truncated {
		cut[input] = true
		if input.A == input.B {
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
