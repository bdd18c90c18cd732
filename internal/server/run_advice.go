package server

import (
	"context"
	"slices"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// RunAdvice is what a run's training data has to do with its figures.
type RunAdvice struct {
	TrainingSet *analysis.TrainingSet `json:"training_set" doc:"Null for bag of words"`
	Cures       []Cure                `json:"cures"`
	run         *runs.Run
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
	{runs.StepIdentical, []metrics.Key{metrics.IdenticalRejected, metrics.ParaphraseOverIdentical, metrics.NonParaphraseOverIdentical},
		"A sentence is not always its own best paraphrase. Train on each sentence paired with itself."},
}

// adviseOn takes a finished run with its figures at the threshold in view. It reads no pairs after its first call.
func (s *Server) adviseOn(ctx context.Context, run *runs.Run, figures *report.Report) (_ *RunAdvice, err error) {
	advice := &RunAdvice{Cures: []Cure{}, run: run}
	for _, cure := range cures {
		cure.Treats = slices.DeleteFunc(slices.Clone(cure.Treats), func(key metrics.Key) bool {
			return figures.Metrics[key] == nil || figures.Metrics[key].Value == 0 || figures.WithinNoise(key) // no training cures rounding
		})
		if len(cure.Treats) > 0 {
			advice.Cures = append(advice.Cures, cure)
		}
	}
	advice.TrainingSet, err = s.auditor.TrainingSet(ctx, run)
	return advice, err
}

// addedWarnings returns those to add to the report's own.
func (a *RunAdvice) addedWarnings() []string {
	if a == nil || a.TrainingSet == nil || !a.TrainingSet.Warns {
		return nil
	}
	return []string{a.TrainingSet.Finding}
}

// SharedExamples leads to the pairs that the closest dataset shares.
func (a *RunAdvice) SharedExamples() string {
	closest := a.TrainingSet.Closest()
	return auditExamplesLink(a.run.DatasetID, closest.Finding("").Examples.Kind, "against", closest.DatasetID)
}

// CureLink leads to the form that applies these cures to the training set, or asks for it if it is not known.
func (a *RunAdvice) CureLink(chosen ...Cure) string {
	changes := []string{"for", a.run.ID}
	if a.TrainingSet != nil && a.TrainingSet.Record != nil {
		changes = append(changes, "dataset", a.TrainingSet.Record.ID)
	}
	for _, cure := range chosen {
		changes = append(changes, cure.Augment, "on")
	}
	return link("/datasets/augment", nil, changes...)
}

// AllCuresLink leads to the form with every cure ticked.
func (a *RunAdvice) AllCuresLink() string { return a.CureLink(a.Cures...) }
