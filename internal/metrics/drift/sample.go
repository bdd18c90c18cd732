// Package drift measures how far a run in int8 or fp16 lies from fp32, from a sample that was scored in both, and
// says which figures of Tables 3 and 4 are within that noise. docs/method.md states the rule. It knows nothing of
// SQL, HTTP or files.
package drift

import (
	"math/rand/v2"
	"slices"

	"parascope/internal/metrics"
)

const (
	// inputsPerPair of the run earn the sample one pair, which is four inputs. That is 2.5% of the inputs,
	// and a tenth of the time where fp32 is four times slower.
	inputsPerPair = 160
	// leastPairs is the fewest that can show 99% of verdicts to agree.
	leastPairs = 100
	mostPairs  = 1000
)

// Choose draws the sample of a dataset with so many pairs and distinct sentences, as ascending indexes of pairs.
// It does not look at any score, so it is fair at every threshold.
func Choose(pairs, sentences int) []int {
	size := min(max((2*pairs+sentences)/inputsPerPair, leastPairs), mostPairs, pairs)
	chosen := rand.New(rand.NewPCG(32, 8)).Perm(pairs)[:size]
	slices.Sort(chosen)
	return slices.Clone(chosen)
}

// Scores are a pair's scores as (a, b), (b, a), (a, a) and (b, b).
type Scores [4]float64

// The places in Scores. An order's identical pair is two places on.
const (
	original = iota
	reversed
	identicalA
	identicalB
)

// Rescored is a pair of the sample.
type Rescored struct {
	Pair int    `json:"pair"` // its index in the dataset
	FP32 Scores `json:"fp32"`
}

// ScoresOf gathers the four scores of one of a run's pairs.
func ScoresOf(run metrics.Scores, pair metrics.Pair) Scores {
	return Scores{pair.Original, pair.Reversed, run.Identical[pair.A], run.Identical[pair.B]}
}

func (s Scores) flips(threshold float64) bool {
	return (s[original] > threshold) != (s[reversed] > threshold)
}

// margin is how far one order outscores its first sentence with itself.
func (s Scores) margin(order int) float64 { return s[order] - s[order+identicalA] }
