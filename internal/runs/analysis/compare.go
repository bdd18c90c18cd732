package analysis

import (
	"context"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// MaxCompared is the most runs in one comparison: as many as there are colours to tell apart.
const MaxCompared = 8

// Compared is a run beside the first of a comparison.
type Compared struct {
	View
	// Tests is nil for the first run, and for a run on other pairs than the first's.
	Tests *metrics.Comparison
}

// PairsWith says whether two runs scored the very same pairs, which paired tests need.
func (v View) PairsWith(other View) bool { return v.Run.Dataset.Hash == other.Run.Dataset.Hash }

func errUnpaired(a, b *runs.Run) error {
	return fault.Invalid.Errorf("%s and %s hold different pairs, so their runs cannot be compared pair by pair",
		a.Dataset.Name, b.Dataset.Name)
}

// Compare tests each run against the first.
func (a *Analyst) Compare(ctx context.Context, ids []string) (all Comparison, err error) {
	if len(ids) < 2 || len(ids) > MaxCompared {
		return nil, fault.Invalid.Errorf("choose from 2 to %d runs to compare, not %d", MaxCompared, len(ids))
	}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return nil, fault.Invalid.Errorf("the run %q is listed twice", id)
		}
		var next Compared
		if next.View, err = a.View(ctx, id, nil); err != nil {
			return nil, err
		}
		if i > 0 && next.PairsWith(all[0].View) {
			if next.Tests, err = a.test(ctx, all[0].View, next.View); err != nil {
				return nil, err
			}
		}
		all = append(all, next)
	}
	return all, nil
}

// test compares two runs on the same pairs, each at its own threshold.
func (a *Analyst) test(ctx context.Context, base, other View) (*metrics.Comparison, error) {
	return a.catalog.Comparison(ctx, base.Run.ID, other.Run.ID, func() (metrics.Comparison, error) {
		baseSide, err := base.Side(ctx)
		if err != nil {
			return metrics.Comparison{}, err
		}
		otherSide, err := other.Side(ctx)
		if err != nil {
			return metrics.Comparison{}, err
		}
		return metrics.All().Compare(baseSide, otherSide), nil
	})
}
