package report

import (
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// Verdict says in a sentence how one run compares with another in Tables 1 to 4.
func Verdict(name, baseName string, tests *metrics.Comparison) string {
	return verdictOn(metrics.InPaper(), name, baseName, tests, "")
}

// VerdictWithTests adds what the behavioural tests find, if that is clear.
func VerdictWithTests(name, baseName string, tests *metrics.Comparison) string {
	text, list := Verdict(name, baseName, tests), metrics.In(metrics.TestsTable)
	if slices.ContainsFunc(list, func(m *metrics.Metric) bool {
		return tests.Differences[m.Key] != nil && tests.Differences[m.Key].Verdict != metrics.NoClearDifference
	}) {
		return strings.TrimSuffix(text, ".") + ", going by the tables. In the behavioural tests, " +
			verdictOn(list, "it", baseName, tests, "")
	}
	return text
}

// FurtherVerdict does the same for any of FurtherTables.
func FurtherVerdict(table Table, name, baseName string, tests *metrics.Comparison) string {
	first, subject := table.Rows[0].Key, strings.ToLower(table.Title)
	where := " in " + subject
	if table.IsTests() { // any of which a dataset may have no cases for
		at := slices.IndexFunc(table.Rows, func(m *metrics.Metric) bool { return tests.Differences[m.Key] != nil })
		if at >= 0 {
			first = table.Rows[at].Key
		}
	}
	if table.IsRanking() {
		if first = metrics.SelfFirst; tests.Differences[metrics.MRR] == nil {
			where = " on self first, and no query qualifies for the other ranking figures"
		}
	}
	if tests.Differences[first] == nil {
		return fmt.Sprintf("%s and %s are not compared on %s, since %s.", name, baseName, subject, tests.Undefined[first])
	}
	return verdictOn(table.Rows, name, baseName, tests, where)
}

func verdictOn(list metrics.List, name, baseName string, tests *metrics.Comparison, whereUnclear string) string {
	var corrected []string
	by := map[metrics.Verdict][]string{}
	for _, metric := range list {
		if difference := tests.Differences[metric.Key]; difference != nil {
			by[difference.Verdict] = append(by[difference.Verdict], metric.InSentence())
			if difference.Note != "" {
				corrected = append(corrected, metric.InSentence())
			}
		}
	}
	better, worse := by[metrics.Better], by[metrics.Worse]
	switch {
	case len(better) > 0 && len(worse) > 0:
		return name + " is better than " + baseName + " on " + prose.And(better) + ", but worse on " + prose.And(worse) + "."
	case len(better) > 0:
		return name + " is better than " + baseName + " on " + prose.And(better) + "."
	case len(worse) > 0:
		return name + " is worse than " + baseName + " on " + prose.And(worse) + "."
	case len(corrected) > 0:
		whereUnclear += " " + metrics.AfterCorrection + ", though taken alone, the interval excludes zero for " +
			prose.And(corrected)
	}
	return "There is no clear difference between " + name + " and " + baseName + whereUnclear + "."
}
