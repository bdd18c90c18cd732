package threshold

import (
	"cmp"
	"crypto/sha256"
	"math"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
)

const folds = 5

// cut is a candidate threshold, with the paraphrases and the non-paraphrases that score above it.
type cut struct {
	at           float64
	hits, alarms int
}

// cuts runs from the threshold that accepts no pair down to the one that accepts all. Those between are the midpoints
// of neighbouring scores.
type cuts []cut

// labelled is a labelled pair, with its place in the dataset.
type labelled struct {
	score      float64
	place      int32
	paraphrase bool
}

func highestFirst(pairs []metrics.Pair) []labelled {
	sorted := make([]labelled, 0, len(pairs))
	for i, pair := range pairs {
		if pair.Label != metrics.Unlabelled {
			sorted = append(sorted, labelled{pair.Original, int32(i), pair.Label == metrics.Paraphrase})
		}
	}
	slices.SortFunc(sorted, func(a, b labelled) int { return cmp.Compare(b.score, a.score) })
	return sorted
}

func newCuts(pairs []metrics.Pair) cuts { return cutsOf(highestFirst(pairs)) }

func cutsOf(sorted []labelled) cuts {
	all, next := make(cuts, 0, len(sorted)+1), cut{}
	for i, pair := range sorted {
		if i == 0 {
			all = append(all, cut{at: pair.score})
		} else if above := sorted[i-1].score; above != pair.score {
			// Between two neighbouring floats, the midpoint may round up to the higher.
			next.at = min((above+pair.score)/2, math.Nextafter(above, pair.score))
			all = append(all, next)
		}
		if next.at = pair.score - 1e-6*max(1, math.Abs(pair.score)); pair.paraphrase {
			next.hits++
		} else {
			next.alarms++
		}
	}
	return append(all, next)
}

func (all cuts) whole() cut { return all[len(all)-1] }

func (all cuts) hasBothLabels() bool { return all.whole().hits > 0 && all.whole().alarms > 0 }

// midpoints leaves out the two ends, unless all scores are equal.
func (all cuts) midpoints() cuts {
	if len(all) <= 2 {
		return all
	}
	return all[1 : len(all)-1]
}

// fit takes the name of the pairs for its errors. With one, it returns the threshold that errs on the target's side.
func (all cuts) fit(target Target, name string) (float64, error) {
	switch {
	case !all.hasBothLabels():
		return all[0].at, fault.Invalid.Errorf("a threshold cannot be fitted on %s, since that needs pairs of both labels",
			name)
	case target != "":
		return all.promise(target, name)
	}
	whole := all.whole()
	merit := func(c cut) float64 { return float64(c.hits - c.alarms) } // the right verdicts, but for a constant
	if 5*min(whole.hits, whole.alarms) < whole.hits+whole.alarms {
		merit = func(c cut) float64 { return matthews(c, whole) }
	}
	// The first of equals is the highest.
	return slices.MaxFunc(all.midpoints(), func(a, b cut) int { return cmp.Compare(merit(a), merit(b)) }).at, nil
}

func matthews(c, whole cut) float64 {
	accepted := float64(c.hits + c.alarms)
	spread := accepted * (float64(whole.hits+whole.alarms) - accepted) * float64(whole.hits) * float64(whole.alarms)
	if spread == 0 {
		return 0
	}
	return float64(c.hits*whole.alarms-c.alarms*whole.hits) / math.Sqrt(spread)
}

// fold is the same for both orders of a pair, so that a repeat never lies on both sides of a split.
func fold(a, b string) uint8 { return sha256.Sum256([]byte(min(a, b) + "\n" + max(a, b)))[0] % folds }

func foldsOf(sentences []string, pairs []metrics.Pair) []uint8 {
	foldOf := make([]uint8, len(pairs))
	for i, pair := range pairs {
		foldOf[i] = fold(sentences[pair.A], sentences[pair.B])
	}
	return foldOf
}

// fitOnFolds always gives a threshold: where the folds have one label, that label is the verdict.
func fitOnFolds(sorted []labelled, target Target) float64 {
	all := cutsOf(sorted)
	if !all.hasBothLabels() {
		return math.Inf(-all.whole().hits)
	}
	threshold, _ := all.fit(target, "")
	return threshold
}

// heldOutVerdicts judges each labelled pair at the threshold that is fitted on the other folds.
func heldOutVerdicts(sentences []string, pairs []metrics.Pair, target Target) []bool {
	sorted, foldOf := highestFirst(pairs), foldsOf(sentences, pairs)
	var thresholds [folds]float64
	for own := range uint8(folds) {
		others := slices.DeleteFunc(slices.Clone(sorted), func(p labelled) bool { return foldOf[p.place] == own })
		thresholds[own] = fitOnFolds(others, target)
	}
	verdicts := make([]bool, len(pairs))
	for i, pair := range pairs {
		verdicts[i] = pair.Original > thresholds[foldOf[i]]
	}
	return verdicts
}
