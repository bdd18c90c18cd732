package analysis

import (
	"fmt"
	"slices"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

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
		return fmt.Sprintf("%s was scored on other pairs than %s, so the two are not tested against each other.", all.Name(place), all.Name(0))
	}
	return report.Verdict(all.Name(place), all.Name(0), all[place].Tests)
}

// RankingVerdict says the same of ranking, or nothing for a run on other pairs.
func (all Comparison) RankingVerdict(place int) string {
	if all[place].Tests == nil {
		return ""
	}
	return report.RankingVerdict(all.Name(place), all.Name(0), all[place].Tests)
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

// RankingTable has the shares of strangers if any run has them.
func (all Comparison) RankingTable() report.Table { return report.RankingTable(all.HaveStrangers()) }

// RankingShown leaves out the figures for which no run has a query that qualifies, since the headings say that.
func (all Comparison) RankingShown() report.Table {
	table := all.RankingTable()
	if !slices.ContainsFunc(all, func(c Compared) bool { return c.Run.Summary.Model.Metrics[metrics.MRR] != nil }) {
		table.Rows = table.Rows[len(metrics.QueryKeys):]
	}
	return table
}

// HaveStrangers says whether any of the runs has them.
func (all Comparison) HaveStrangers() bool {
	return slices.ContainsFunc(all, func(c Compared) bool { return c.Run.Strangers > 0 })
}

// Tables joins Tables 1 and 2 where the runs belong in different ones.
func (all Comparison) Tables() []report.Table {
	tables := slices.Clone(all[0].Run.Setting().Tables())
	if slices.ContainsFunc(all, func(c Compared) bool { return c.Run.Setting().Transfer() != all[0].Run.Setting().Transfer() }) {
		tables[0] = report.Table{Number: 1, Title: "With Table 2, since only some were tested on the kind of data they were trained on", Rows: tables[0].Rows}
	}
	return tables
}

// Columns returns one for each run, for the tables as a file.
func (all Comparison) Columns() []report.Column {
	columns := make([]report.Column, len(all))
	for place, c := range all {
		columns[place] = report.Column{Name: all.Name(place), Dataset: c.Run.Dataset.Name, Threshold: c.Threshold, Summary: c.Run.Summary.Model, Tests: c.Tests}
	}
	return columns
}
