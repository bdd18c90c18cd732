// Package metrics turns scores into Tables 1 to 4, histograms and worst cases, as docs/method.md defines them.
// It knows nothing of SQL, HTTP or files.
package metrics

// DefaultThreshold is the score that a pair must exceed to be called a paraphrase.
const DefaultThreshold = 0.5

// Label is what a dataset says of a pair.
type Label int8

// The labels, with the values that they have in a dataset.
const (
	Unlabelled    Label = -1
	NotParaphrase Label = 0
	Paraphrase    Label = 1
)

// Pair is a pair of sentences with its score in each order.
type Pair struct {
	A, B               int32 // indexes into Scores.Identical
	Label              Label
	Original, Reversed float64
}

// Scores holds one model's scores on one dataset under the three conditions.
type Scores struct {
	Pairs     []Pair
	Identical []float64 // f(s, s) for each distinct sentence
}

// margins returns f(s, s') - f(s, s) for both orders of a pair. A positive margin is a violation; a tie is not.
func (s Scores) margins(pair Pair) [2]float64 {
	return [2]float64{pair.Original - s.Identical[pair.A], pair.Reversed - s.Identical[pair.B]}
}

func (p Pair) flips(threshold float64) bool {
	return (p.Original > threshold) != (p.Reversed > threshold)
}

// Side is one party to a comparison: a run's scores and the threshold that turns them into verdicts.
type Side struct {
	Scores    Scores  `json:"scores"`
	Threshold float64 `json:"threshold"`
}
