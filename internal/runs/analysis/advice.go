package analysis

import (
	"context"
	"slices"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// Advice is what a run's training data has to do with its figures.
type Advice struct {
	TrainingSet *TrainingSet `json:"training_set" doc:"Null for bag of words"`
	Cures       []Cure       `json:"cures"`
}

// Cure is a kind of pair to add to the training set, with the violations that call for it.
type Cure struct {
	Augment string        `json:"augment" enum:"reversed,identical"`
	Treats  []metrics.Key `json:"treats"`
	Text    string        `json:"text"`
}

var cures = []Cure{
	{runs.StepReversed, []metrics.Key{metrics.ReverseFlips},
		"The order of the sentences sways the verdict. Train on each pair in both orders."},
	{runs.StepIdentical,
		[]metrics.Key{metrics.IdenticalRejected, metrics.ParaphraseOverIdentical, metrics.NonParaphraseOverIdentical},
		"A sentence is not always its own best paraphrase. Train on each sentence paired with itself."},
}

// AddedWarnings returns those to add to the report's own.
func (a *Advice) AddedWarnings() []string {
	if a == nil || a.TrainingSet == nil || !a.TrainingSet.Warns {
		return nil
	}
	return []string{a.TrainingSet.Finding}
}

// AdvisedReport returns the report at the threshold in view, with its advice. The advice reads no pairs after its
// first call.
func (v View) AdvisedReport(ctx context.Context) (*report.Report, *Advice, error) {
	result, err := v.Report(ctx)
	if err != nil {
		return nil, nil, err
	}
	advice := &Advice{Cures: curesFor(result)}
	advice.TrainingSet, err = v.analyst.trainingSet(ctx, v.Run)
	return result, advice, err
}

func curesFor(figures *report.Report) []Cure {
	needed := []Cure{}
	for _, cure := range cures {
		cure.Treats = slices.DeleteFunc(slices.Clone(cure.Treats), func(key metrics.Key) bool {
			// No training cures rounding.
			return figures.Metrics[key] == nil || figures.Metrics[key].Value == 0 || figures.WithinNoise(key)
		})
		if len(cure.Treats) > 0 {
			needed = append(needed, cure)
		}
	}
	return needed
}
