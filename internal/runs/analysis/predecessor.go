package analysis

import (
	"context"

	"parascope/internal/base/fault"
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

// Predecessor returns nil for a version that has none. It leaves Run and Tests empty.
func (a *Analyst) Predecessor(ctx context.Context, own runs.Version) (*Predecessor, error) {
	version, err := a.catalog.FindPredecessor(ctx, own)
	if version == nil {
		return nil, err
	}
	kind := gate.Previous
	if version.IsBaseline() {
		kind = gate.Baseline
	}
	return &Predecessor{Version: version, Kind: kind}, nil
}

// PredecessorRun returns the run that a gate would set this one against, or nil.
func (a *Analyst) PredecessorRun(ctx context.Context, own *runs.Run) (*runs.Run, error) {
	version, err := a.catalog.FindPredecessor(ctx, own.Version)
	if version == nil {
		return nil, err
	}
	id, err := a.counterpart(ctx, own, version, metrics.Accuracy)
	if err != nil {
		return nil, unlessLacking(err)
	}
	return a.catalog.FindRun(ctx, id)
}

// Predecessor sets the run against that of its version's predecessor, as a gate would.
func (v View) Predecessor(ctx context.Context) (*Predecessor, error) {
	p, err := v.analyst.Predecessor(ctx, v.Run.Version)
	if p == nil {
		return nil, err
	}
	v.Threshold = v.Run.Threshold // since the comparison is stored
	base, err := v.analyst.referredRun(ctx, v, gate.Rule{Key: metrics.Accuracy, Against: &gate.Reference{Kind: p.Kind}})
	if err != nil {
		return p, unlessLacking(err)
	}
	if p.Run = base.Run; v.Run.Dataset.Pairs < readAtOnceBelow {
		p.Tests, err = v.analyst.test(ctx, base, v)
	}
	return p, err
}

// unlessLacking drops the error that a version or a run to compare with does not exist.
func unlessLacking(err error) error {
	if fault.KindOf(err) == fault.Conflict {
		return nil
	}
	return err
}
