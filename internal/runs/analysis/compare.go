package analysis

import (
	"context"
	"fmt"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// maxCompared is the most runs in one comparison: as many as there are colours to tell apart.
const maxCompared = 8

// Compared is a run beside the first of a comparison.
type Compared struct {
	View
	// Tests is nil for the first run, and for a run on other pairs than the first's.
	Tests *metrics.Comparison
}

// checkPaired refuses a run that did not score the very same pairs, which paired tests need.
func (v View) checkPaired(other View) error {
	if v.Run.Dataset.Hash == other.Run.Dataset.Hash {
		return nil
	}
	return fault.Invalid.Errorf("%s and %s hold different pairs, so their runs cannot be compared pair by pair",
		v.Run.Dataset.Name, other.Run.Dataset.Name)
}

// Compare tests each run against the first.
func (a *Analyst) Compare(ctx context.Context, ids []string) (all Comparison, err error) {
	if len(ids) < 2 || len(ids) > maxCompared {
		return nil, fault.Invalid.Errorf("choose from 2 to %d runs to compare, not %d", maxCompared, len(ids))
	}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return nil, fault.Invalid.Errorf("the run %q is listed twice", id)
		}
		var next Compared
		if next.View, err = a.View(ctx, id, nil); err != nil {
			return nil, err
		}
		if i > 0 && next.checkPaired(all[0].View) == nil {
			if next.Tests, err = a.test(ctx, all[0].Run, next.Run); err != nil {
				return nil, err
			}
		}
		all = append(all, next)
	}
	return all, nil
}

// test compares two runs on the same pairs, each at its own threshold.
func (a *Analyst) test(ctx context.Context, base, other *runs.Run) (*metrics.Comparison, error) {
	return a.catalog.Comparison(ctx, base.ID, other.ID, func() (tests metrics.Comparison, err error) {
		sides, err := a.sides(ctx, *base, *other)
		if err != nil {
			return tests, err
		}
		return metrics.All().Compare(sides[0], sides[1]), nil
	})
}

// sides loads the scores of finished runs, each with its own threshold.
func (a *Analyst) sides(ctx context.Context, all ...runs.Run) (sides []metrics.Side, err error) {
	for _, run := range all {
		loaded, err := a.viewOf(&run).Load(ctx)
		if err != nil {
			return nil, err
		}
		sides = append(sides, loaded.Side)
	}
	return sides, nil
}

// Comparison is runs side by side. The others are measured against the first.
type Comparison []Compared

// Name gives a run's title, and tells it apart where another has the same.
func (all Comparison) Name(place int) string {
	run := all[place].Run
	clashes := func(sameData bool) bool {
		return slices.ContainsFunc(all, func(other Compared) bool {
			return other.Run != run && other.Run.Title() == run.Title() && (!sameData || other.Run.DatasetID == run.DatasetID)
		})
	}
	switch {
	case clashes(true):
		return fmt.Sprintf("%s (%s)", run.Title(), run.ID)
	case clashes(false):
		return run.Title() + " on " + run.Dataset.Name
	}
	return run.Title()
}

// Verdict says how a run fares against the first.
func (all Comparison) Verdict(place int) string {
	if all[place].Tests == nil {
		return fmt.Sprintf("%s was scored on other pairs than %s, so the two are not tested against each other.",
			all.Name(place), all.Name(0))
	}
	return report.Verdict(all.Name(place), all.Name(0), all[place].Tests)
}

// FurtherVerdict says the same of one of FurtherTables, or nothing for a run on other pairs.
func (all Comparison) FurtherVerdict(table report.Table, place int) string {
	if all[place].Tests == nil {
		return ""
	}
	return report.FurtherVerdict(table, all.Name(place), all.Name(0), all[place].Tests)
}

// Cautions names the runs that differ from the first in precision.
func (all Comparison) Cautions() (list []string) {
	for place, other := range all {
		if caution := report.MixedPrecisions(other.Run.Precision, all[0].Run.Precision); caution != "" {
			list = append(list, fmt.Sprintf("%s That holds for %s and %s.", caution, all.Name(place), all.Name(0)))
		}
	}
	return list
}

// FurtherTables lists those past the paper's, starting with ranking.
func (all Comparison) FurtherTables() []report.Table {
	summaries := make([]metrics.Summary, len(all))
	for place, c := range all {
		summaries[place] = c.Run.Summary.Model
	}
	return report.ShownFurther(summaries...)
}

// Tables joins Tables 1 and 2 where the runs belong in different ones.
func (all Comparison) Tables() []report.Table {
	tables := all[0].Run.Setting().Tables()
	if slices.ContainsFunc(all, func(c Compared) bool {
		return c.Run.Setting().Transfer() != all[0].Run.Setting().Transfer()
	}) {
		tables[0].Number, tables[0].Title = 1,
			"With Table 2, since only some were tested on the kind of data they were trained on"
	}
	return tables
}

// Columns returns one for each run, for the tables as a file.
func (all Comparison) Columns() []report.Column {
	columns := make([]report.Column, len(all))
	for place, c := range all {
		columns[place] = c.Run.Column(all.Name(place), c.Run.Dataset.Name)
		columns[place].Tests = c.Tests
	}
	return columns
}
