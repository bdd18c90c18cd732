package analysis

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/runs"
)

// Predecessor is the version that another would replace: its model's baseline, or else the nearest earlier one.
type Predecessor struct {
	Version *runs.Version
	Kind    gate.Kind // how a rule names it
	// Run is its newest finished run on the same pairs, if it has one.
	Run *runs.Run
	// Tests compares the two runs. It is nil for large ones, where that would hold up a page.
	Tests *metrics.Comparison
}

// predecessor returns the version and the run that a gate would set a run against, or nil. It leaves Tests empty.
func (a *Analyst) predecessor(ctx context.Context, own *runs.Run) (*Predecessor, error) {
	version, err := a.catalog.FindPredecessor(ctx, own.Version)
	if version == nil {
		return nil, err
	}
	p := &Predecessor{Version: version, Kind: gate.Previous}
	if version.IsBaseline() {
		p.Kind = gate.Baseline
	}
	if p.Run, err = a.counterpart(ctx, own, version, metrics.Accuracy); fault.KindOf(err) == fault.Conflict {
		return p, nil // it has no such run
	}
	return p, err
}

// Predecessor sets the run against that of its version's predecessor. It returns nil for a version that has none.
func (v View) Predecessor(ctx context.Context) (*Predecessor, error) {
	p, err := v.analyst.predecessor(ctx, v.Run)
	if p != nil && p.Run != nil && !v.isLarge() {
		p.Tests, err = v.analyst.test(ctx, p.Run, v.Run)
	}
	return p, err
}

// Trial is the runs that would set a new version against its predecessor.
type Trial struct {
	Predecessor *runs.Version
	Datasets    []runs.Dataset
	Conditions  condition.Choice // the least of each that any of the predecessor's runs had
}

// Trial returns nil if the version has no predecessor with runs, or cannot be run here.
func (a *Analyst) Trial(ctx context.Context, version *runs.Version) (*Trial, error) {
	predecessor, err := a.catalog.FindPredecessor(ctx, *version)
	if predecessor == nil || version.Scorer().ScoredElsewhere {
		return nil, err
	}
	theirs, _, err := a.catalog.FindRuns(ctx,
		runs.RunFilter{VersionID: predecessor.ID, LatestDone: true, Sort: "dataset"})
	if len(theirs) == 0 {
		return nil, err
	}
	t := &Trial{Predecessor: predecessor, Conditions: theirs[0].Conditions}
	for _, run := range theirs {
		t.Datasets = append(t.Datasets, run.Dataset)
		for name, amount := range t.Conditions {
			t.Conditions = t.Conditions.With(name, min(amount, run.Conditions[name]))
		}
	}
	return t, nil
}
