package runui

import (
	"slices"
	"strings"

	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs"
	"parascope/internal/server/site"
)

// exampleGroup is the worst cases of one kind of fault.
type exampleGroup struct {
	Key          metrics.Key
	Title, Order string
	Rows         exampleRows
	Open         bool
}

var exampleGroups = []exampleGroup{
	{Key: metrics.ReverseFlips, Title: "The verdict flips", Order: "largest difference between the two orders"},
	{Key: metrics.IdenticalRejected, Title: "A sentence is rejected as a paraphrase of itself", Order: "lowest score"},
	{Key: metrics.ParaphraseOverIdentical, Title: "A paraphrase outscores the sentence itself", Order: "largest gap"},
	{
		Key: metrics.NonParaphraseOverIdentical, Title: "A non-paraphrase outscores the sentence itself",
		Order: "largest gap",
	},
	{Key: metrics.Precision, Title: "Wrongly called a paraphrase", Order: "highest score"},
	{Key: metrics.Recall, Title: "Paraphrases missed", Order: "lowest score"},
}

// Examples returns the kinds of fault that the run has.
func (p runPage) Examples() (groups []exampleGroup) {
	for _, group := range exampleGroups {
		group.Rows.Outcome, group.Rows.PinsTo = site.FigureQuery(group.Key)[1], p.PinsTo()
		for _, example := range p.Report.Examples[group.Key] {
			group.Rows.Rows = append(group.Rows.Rows, explore.Row{Example: example})
		}
		if len(group.Rows.Rows) > 0 {
			group.Open = len(groups) == 0
			groups = append(groups, group)
		}
	}
	return groups
}

// ExamplesOf leads to the pairs behind a figure, or nowhere if it counts no faults. A saved report has
// only its worst ones.
func (p runPage) ExamplesOf(key metrics.Key) string {
	kinds := []metrics.Key{metrics.Key(strings.TrimSuffix(string(key), "_gap"))}
	if key == metrics.Accuracy || key == metrics.F1 || key == metrics.AUC {
		kinds = []metrics.Key{metrics.Precision, metrics.Recall}
	}
	if !slices.ContainsFunc(exampleGroups, func(group exampleGroup) bool { return group.Key == kinds[0] }) {
		return p.casesOf(key)
	}
	switch at := slices.IndexFunc(kinds, func(kind metrics.Key) bool { return len(p.Report.Examples[kind]) > 0 }); {
	case at < 0:
		return ""
	case p.Offline:
		return "#worst-" + string(kinds[at])
	}
	return p.Pairs(key)
}

func (p runPage) casesOf(key metrics.Key) string {
	switch {
	case !hasCases(p.Report.Summary, key):
		return ""
	case !p.Offline:
		return p.Pairs(key)
	case key.Metric().NeedsThreshold && len(p.Report.WorstOf(key.Metric().Measure.Cases)) > 0:
		return "#closest-" + key.Metric().Measure.Cases
	}
	return ""
}

// hasCases says whether a figure has queries or faults to show.
func hasCases(summary metrics.Summary, key metrics.Key) bool {
	switch figure := summary.Metrics[key]; {
	case figure == nil:
		return false
	case figure.Count == nil:
		return true
	case key.HigherIsBetter():
		return *figure.Count < figure.Total
	default:
		return *figure.Count > 0
	}
}

// BaselineExamplesOf does the same for bag of words, whose only faults in the tables are wrong verdicts.
func (p runPage) BaselineExamplesOf(row *metrics.Metric) string {
	wrongVerdicts := row.Table == metrics.Classification
	if p.Offline || !wrongVerdicts && (row.Table.Number > 0 || !hasCases(p.Report.Baseline, row.Key)) {
		return ""
	}
	return site.FigureLink(p.Run.ID, row.Key, "scores", runs.BagOfWordsID)
}
