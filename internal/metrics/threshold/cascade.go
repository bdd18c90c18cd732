package threshold

import (
	"slices"
	"sort"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
)

// cascadeSteps is the number of equal steps from passing on no pair to passing on all.
const cascadeSteps = 20

// Stage is one model of a cascade.
type Stage struct {
	Pairs []metrics.Pair
	Point Point
}

// Step is a cascade that aims to pass on a certain share. Its figures are held out.
type Step struct {
	Aim      float64         `json:"aim"`
	Passed   float64         `json:"passed_on" doc:"The share of the labelled pairs that the dear model decided"`
	Accuracy *metrics.Figure `json:"accuracy"`
	F1       float64         `json:"f1"`
	Band     *Band           `json:"band" doc:"The cheap model's scores to pass on, fitted on all pairs. Null for none"`
}

// Band is the scores strictly between two bounds.
type Band struct {
	Above *float64 `json:"above" doc:"Null for no bound"`
	Below *float64 `json:"below" doc:"Null for no bound"`
}

func (b *Band) holds(score float64) bool {
	return b != nil && (b.Above == nil || score > *b.Above) && (b.Below == nil || score < *b.Below)
}

func (b *Band) String() string {
	switch {
	case b == nil:
		return "none"
	case b.Above == nil && b.Below == nil:
		return "all"
	case b.Above == nil:
		return "below " + Format(*b.Below)
	case b.Below == nil:
		return "above " + Format(*b.Above)
	}
	return "between " + Format(*b.Above) + " and " + Format(*b.Below)
}

// bandAround takes the pairs next to the threshold, half on each side while both last. It goes by their order alone,
// so the scale of the scores does not matter. Scores that tie with a pair outside stay outside.
func bandAround(sorted []labelled, threshold float64, step int) *Band {
	size, band := step*len(sorted)/cascadeSteps, &Band{}
	if size == 0 && step < cascadeSteps {
		return nil
	}
	accepted := sort.Search(len(sorted), func(i int) bool { return sorted[i].score <= threshold })
	start := min(max(accepted-size/2, 0), len(sorted)-size)
	if start > 0 {
		band.Below = new(sorted[start-1].score)
	}
	if start+size < len(sorted) {
		band.Above = new(sorted[start+size].score)
	}
	return band
}

// thresholdOn fits a threshold on some pairs, unless the stage has one that owes nothing to the dataset with this hash.
func (s Stage) thresholdOn(sorted []labelled, hash string) float64 {
	switch p := s.Point; {
	case !p.Exists():
		return fitOnFolds(sorted, "")
	case p.Source == ThesePairs || p.TunedOn(hash) || p.WasDefault:
		return fitOnFolds(sorted, p.Target)
	}
	return s.Point.Value
}

// Cascade lets the cheap model decide where it is sure, and the dear one elsewhere. Both have scored the pairs of the
// dataset with this hash. Each pair is judged by a band and thresholds that are fitted on the other folds.
func Cascade(sentences []string, hash string, cheap, dear Stage) ([]Step, error) {
	byCheap, byDear, foldOf := highestFirst(cheap.Pairs), highestFirst(dear.Pairs), foldsOf(sentences, cheap.Pairs)
	if !cutsOf(byCheap).hasBothLabels() {
		return nil, fault.Invalid.Errorf("a cascade needs pairs of both labels")
	}
	var tallies [cascadeSteps + 1]struct{ passed, hits, wrong int }
	for own := range uint8(folds) {
		isOwn := func(p labelled) bool { return foldOf[p.place] == own }
		others := slices.DeleteFunc(slices.Clone(byCheap), isOwn)
		first := cheap.thresholdOn(others, hash)
		second := dear.thresholdOn(slices.DeleteFunc(slices.Clone(byDear), isOwn), hash)
		held := slices.DeleteFunc(slices.Clone(byCheap), func(p labelled) bool { return !isOwn(p) })
		for step := range tallies {
			band, tally := bandAround(others, first, step), &tallies[step]
			for _, pair := range held {
				accepted := pair.score > first
				if band.holds(pair.score) {
					tally.passed++
					accepted = dear.Pairs[pair.place].Original > second
				}
				if accepted != pair.paraphrase {
					tally.wrong++
				} else if accepted {
					tally.hits++
				}
			}
		}
	}
	steps, total, whole := make([]Step, len(tallies)), len(byCheap), cheap.Point.Value
	if !cheap.Point.Exists() || cheap.Point.WasDefault {
		whole = cheap.thresholdOn(byCheap, hash)
	}
	for step, tally := range tallies {
		steps[step] = Step{
			Aim: float64(step) / cascadeSteps, Passed: float64(tally.passed) / float64(total),
			Accuracy: metrics.Share(total-tally.wrong, total), F1: 2 * float64(tally.hits) / float64(2*tally.hits+tally.wrong),
			Band: bandAround(byCheap, whole, step),
		}
	}
	return steps, nil
}
