package analysis

import (
	"context"
	"slices"

	"parascope/internal/condition"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// Trial is the runs that would set a new version against its predecessor.
type Trial struct {
	Predecessor *runs.Version
	Datasets    []runs.Dataset
	Conditions  condition.Choice // the least of each that any of the predecessor's runs had
}

// Trial returns nil if the version has no predecessor with runs, or cannot be run here.
func (a *Analyst) Trial(ctx context.Context, version *runs.Version) (*Trial, error) {
	predecessor, err := a.Predecessor(ctx, *version)
	if predecessor == nil || version.Scorer().ScoredElsewhere {
		return nil, err
	}
	theirs, _, err := a.catalog.FindRuns(ctx,
		runs.RunFilter{VersionID: predecessor.Version.ID, LatestDone: true, Sort: "dataset"})
	if len(theirs) == 0 {
		return nil, err
	}
	t := &Trial{Predecessor: predecessor.Version, Conditions: theirs[0].Conditions}
	for _, run := range theirs {
		t.Datasets = append(t.Datasets, run.Dataset)
		for name, amount := range t.Conditions {
			t.Conditions = t.Conditions.With(name, min(amount, run.Conditions[name]))
		}
	}
	return t, nil
}

// ProbesLookInverted says whether a version's probes of different pairs score higher, on average, than the others.
func ProbesLookInverted(probes []scorer.Probe) bool {
	mean := func(different bool) float64 {
		matching := slices.DeleteFunc(slices.Clone(probes), func(probe scorer.Probe) bool {
			return (probe.Expect == "different") != different
		})
		var sum float64
		for _, probe := range matching {
			sum += probe.Score
		}
		return sum / float64(len(matching))
	}
	return mean(true) > mean(false)
}
