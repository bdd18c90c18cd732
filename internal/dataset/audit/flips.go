package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"parascope/internal/base/stats"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// Frequency gives the number of pairs that a sentence of the audited dataset is in, there or elsewhere.
type Frequency func(sentence int32) int32

// Frequency counts in the dataset itself.
func (a *Audit) Frequency() Frequency { return func(s int32) int32 { return a.frequency[s] } }

// Frequency counts in the other dataset.
func (m *Match) Frequency() Frequency { return m.frequencyInOther }

// Flips sets a run's reverse flips against how often the commoner sentence of each pair occurs.
type Flips struct {
	Finding string `json:"finding"`
	Bands   []Band `json:"bands"`
	// AUC is the chance that a pair that flips has a higher count than one that does not. It is nil
	// unless some pairs flip and some do not.
	AUC *metrics.Figure `json:"auc"`
	P   *float64        `json:"p"`
}

func (f Frequency) of(pair metrics.Pair) int32 { return max(f(pair.A), f(pair.B)) }

// Flips takes a run on the audited dataset. It leaves out the pairs of a sentence with itself, which cannot flip.
func (a *Audit) Flips(run metrics.Side, frequency Frequency) Flips {
	if run.WhyNoThreshold != "" || run.Scores.Lacks(metrics.Reversed) {
		return Flips{Finding: "Flips need a threshold and the scores of both orders.", Bands: []Band{}}
	}
	var (
		byBand    bandTally
		byOutcome [2][]float64
		rows      []int
	)
	for row, pair := range run.Scores.Pairs {
		if pair.A != pair.B {
			count, flipped := frequency.of(pair), pair.Flips(run.Threshold)
			byBand[bandOf(count)].add(flipped)
			byOutcome[countIf(flipped)], rows = append(byOutcome[countIf(flipped)], float64(count)), append(rows, row)
		}
	}
	found := Flips{Bands: byBand.bands()}
	if len(byOutcome[0]) > 0 && len(byOutcome[1]) > 0 {
		found.AUC, found.P = testAUC(byOutcome[1], byOutcome[0], a.copies(rows))
	}
	found.Finding = found.describe(len(byOutcome[1]))
	return found
}

func (f Flips) describe(flipped int) string {
	switch {
	case flipped == 0:
		return "No verdict flips."
	case f.AUC == nil:
		return "Every verdict flips."
	case len(f.Bands) == 1:
		return fmt.Sprintf("All pairs have the same frequency (%s), so there is nothing to compare.", f.Bands[0].Name)
	case *f.P >= stats.Alpha:
		return fmt.Sprintf("No clear link between flips and how often a sentence repeats: %s.", describeAUC(f.AUC))
	case f.AUC.Value > 0.5:
		return fmt.Sprintf("Pairs with a repeated sentence flip more often: %s.", describeAUC(f.AUC))
	}
	return fmt.Sprintf("Pairs with a repeated sentence flip less often: %s.", describeAUC(f.AUC))
}

func describeAUC(auc *metrics.Figure) string {
	if auc.Low == nil {
		return "AUC " + report.Value(auc)
	}
	return fmt.Sprintf("AUC %s (%s)", report.Value(auc), report.Interval(auc))
}

// Flipped lists the rows that flip in one band, or in all if none is named, the largest difference first.
func (f Frequency) Flipped(run metrics.Side, band string) (rows []int, err error) {
	within, err := inBand(band)
	if err != nil {
		return nil, err
	}
	pairs := run.Scores.Pairs
	for row, pair := range pairs {
		if pair.Flips(run.Threshold) && within(f.of(pair)) {
			rows = append(rows, row)
		}
	}
	difference := func(row int) float64 { return math.Abs(pairs[row].Original - pairs[row].Reversed) }
	slices.SortFunc(rows, func(x, y int) int { return cmp.Or(cmp.Compare(difference(y), difference(x)), x-y) })
	return rows, nil
}
