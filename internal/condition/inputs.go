package condition

import (
	"fmt"
	"math"
	"slices"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/scorer"
)

// Inputs is the distinct inputs that a suite's conditions need, with a place for each one's score.
type Inputs struct {
	Sentences []string
	List      []scorer.Input // sorted by A, then B
	Scores    []float64      // NaN until recorded

	suite Suite
	cases map[string]metrics.CaseList
	first []int32 // the inputs that start with sentence a are List[first[a]:first[a+1]]
}

// Inputs groups them by their first sentence with a counting sort, which stays linear where a map would not.
func (s Suite) Inputs() *Inputs {
	in := &Inputs{Sentences: s.Sentences(), suite: s, cases: s.cases()}
	in.first = make([]int32, len(in.Sentences)+2)
	in.visit(func(a, _ int32) { in.first[a+2]++ })
	for i := 2; i < len(in.first); i++ {
		in.first[i] += in.first[i-1]
	}
	all := make([]scorer.Input, in.first[len(in.first)-1])
	in.visit(func(a, b int32) {
		all[in.first[a+1]] = scorer.Input{A: a, B: b}
		in.first[a+1]++
	})

	in.List = all[:0] // which never overtakes what is still to be read
	var start int32
	for sentence := range in.Sentences {
		own := all[start:in.first[sentence+1]]
		slices.SortFunc(own, func(x, y scorer.Input) int { return int(x.B) - int(y.B) })
		in.List = append(in.List, slices.Compact(own)...)
		start, in.first[sentence+1] = in.first[sentence+1], int32(len(in.List))
	}
	in.Scores = slices.Repeat([]float64{math.NaN()}, len(in.List))
	return in
}

// visit goes through every condition's inputs, repeats included.
func (in *Inputs) visit(use func(a, b int32)) {
	for _, c := range registered {
		if in.suite.places(c) {
			for a, b := range c.Inputs(&Text{Dataset: in.suite.Data}, 0) {
				use(a, b)
			}
		}
	}
	for _, list := range in.cases {
		for _, listed := range list.Cases {
			use(listed.A, listed.B)
		}
	}
}

// position returns where an input lies in List, or -1.
func (in *Inputs) position(a, b int32) int {
	if a < 0 || int(a) >= len(in.Sentences) {
		return -1
	}
	at, found := slices.BinarySearchFunc(in.List[in.first[a]:in.first[a+1]], b, func(input scorer.Input, b int32) int {
		return int(input.B) - int(b)
	})
	if !found {
		return -1
	}
	return int(in.first[a]) + at
}

// Record takes the scores of one shard. Calls for different shards may run at once.
func (in *Inputs) Record(inputs []scorer.Input, scores []float64) error {
	for i, input := range inputs {
		at := in.position(input.A, input.B)
		if at < 0 {
			return fmt.Errorf("a score is for sentences %d and %d, which the dataset does not pair", input.A, input.B)
		}
		in.Scores[at] = scores[i]
	}
	return nil
}

// Borrower returns a Record for the shards of another run, which takes the scores of equal text and passes over the
// rest. That run's first shared sentences are known to be numbered as ours are.
func (in *Inputs) Borrower(theirs []string, shared int) func([]scorer.Input, []float64) error {
	find := dataset.Finder(in.Sentences[shared:])
	ours := func(sentence int32) int32 {
		if int(sentence) < shared {
			return sentence
		}
		if at := find(theirs[sentence]); at >= 0 {
			return int32(shared) + at
		}
		return -1
	}
	return func(inputs []scorer.Input, scores []float64) error {
		for i, input := range inputs {
			if at := in.position(ours(input.A), ours(input.B)); at >= 0 {
				in.Scores[at] = scores[i]
			}
		}
		return nil
	}
}

// RecordAmong is Borrower for a run of which only the first sentences are known, and are numbered as ours are.
func (in *Inputs) RecordAmong(shared int) func([]scorer.Input, []float64) error {
	return func(inputs []scorer.Input, scores []float64) error {
		for i, input := range inputs {
			if at := in.position(input.A, input.B); at >= 0 && int(max(input.A, input.B)) < shared {
				in.Scores[at] = scores[i]
			}
		}
		return nil
	}
}

// findLacking names the conditions that have no score of their own. Any other gap is a scorer.MissingError.
// An input that the original order shares, as where a dataset has a pair both ways, says nothing of another condition.
func (in *Inputs) findLacking() (lacking []string, err error) {
	if !slices.ContainsFunc(in.Scores, math.IsNaN) {
		return nil, nil
	}
	inOriginal, needed := make([]bool, len(in.List)), make([]bool, len(in.List))
	for _, c := range registered {
		var own []int
		if in.suite.places(c) {
			for a, b := range c.Inputs(&Text{Dataset: in.suite.Data}, 0) {
				if at := in.position(a, b); c == original {
					inOriginal[at], needed[at] = true, true
				} else if !inOriginal[at] {
					own = append(own, at)
				}
			}
		}
		if len(own) > 0 && !slices.ContainsFunc(own, func(at int) bool { return !math.IsNaN(in.Scores[at]) }) {
			lacking, own = append(lacking, c.Name), nil
		}
		for _, at := range own {
			needed[at] = true
		}
	}
	for _, list := range in.cases {
		for _, listed := range list.Cases {
			needed[in.position(listed.A, listed.B)] = true
		}
	}
	var missing []scorer.Input
	for at, input := range in.List {
		if needed[at] && math.IsNaN(in.Scores[at]) {
			missing = append(missing, input)
		}
	}
	if len(missing) == 0 {
		return lacking, nil
	}
	return nil, scorer.MissingError{Sentences: in.Sentences, Inputs: missing}
}

// Arrange hands each condition its scores. The reversed and the identical pairs may each lack theirs as a whole.
func (in *Inputs) Arrange() (_ metrics.Scores, err error) {
	result := in.suite.unscored(in.cases)
	if result.Lacking, err = in.findLacking(); err != nil {
		return metrics.Scores{}, err
	}
	for _, c := range registered {
		if in.suite.places(c) {
			i, lacking := 0, result.Lacks(c.Name)
			for a, b := range c.Inputs(&Text{Dataset: in.suite.Data}, 0) {
				if c.Place(&result, i, in.Scores[in.position(a, b)]); lacking {
					c.Place(&result, i, math.NaN())
				}
				i++
			}
		}
	}
	for _, list := range in.cases {
		for i, listed := range list.Cases {
			list.Cases[i].Score = in.Scores[in.position(listed.A, listed.B)]
		}
	}
	return in.suite.strike(result), nil
}
