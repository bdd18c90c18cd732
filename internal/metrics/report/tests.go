package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/dataset/export"
	"parascope/internal/metrics"
)

// TestCase is a scored case of a behavioural test.
type TestCase struct {
	Test      string  `json:"test" doc:"Its figure's key; for a test of your own, test_custom: and its name"`
	Sentence1 string  `json:"sentence1"`
	Sentence2 string  `json:"sentence2"`
	Expected  int     `json:"expected" doc:"1 for a paraphrase"`
	Score     float64 `json:"score"`
	Failed    *bool   `json:"failed" doc:"Null without a threshold"`
	Via       string  `json:"via,omitempty" doc:"The sentence that links the two ends of a chain"`
}

// NewTestCase has no score yet.
func NewTestCase(test, a, b string, accept bool) TestCase {
	return TestCase{Test: test, Sentence1: a, Sentence2: b, Expected: zeroOrOne[accept]}
}

var zeroOrOne = map[bool]int{true: 1}

// Scored takes a nil threshold where there is none.
func (c TestCase) Scored(score float64, threshold *float64) TestCase {
	if c.Score = score; threshold != nil {
		c.Failed = new(zeroOrOne[score > *threshold] != c.Expected)
	}
	return c
}

// Key is that of the figure which counts the case.
func (c TestCase) Key() metrics.Key {
	key, _, _ := strings.Cut(c.Test, ":")
	return metrics.Key(key)
}

// TestName names the case's test for people.
func (c TestCase) TestName() string {
	if _, own, found := strings.Cut(c.Test, ":"); found {
		return own
	}
	return c.Key().Metric().Name
}

// CanBeStruck says whether a rule made its label.
func (c TestCase) CanBeStruck() bool {
	return c.Key() != metrics.Intransitive && c.Key() != metrics.TestPinned
}

// Fails is false without a threshold.
func (c TestCase) Fails() bool { return c.Failed != nil && *c.Failed }

// TestCases lists the cases that the tests' figures count, in the order of the table. Of the chains, those are the ends
// of each whose links are accepted.
func TestCases(data *dataset.Dataset, side metrics.Side) (all []TestCase) {
	scores, threshold := side.Scores, &side.Threshold
	if side.WhyNoThreshold != "" {
		threshold = nil
	}
	add := func(test string, c metrics.Case, accept bool) *TestCase {
		text := NewCase(data, scores, c)
		all = append(all, NewTestCase(test, text.Query, text.Text, accept).Scored(c.Score, threshold))
		return &all[len(all)-1]
	}
	for _, key := range metrics.In(metrics.TestsTable).Keys() {
		if key == metrics.Intransitive {
			for _, chain := range scores.Chains() {
				if threshold != nil && chain.Linked(*threshold) {
					add(string(key), chain[2], true).Via = NewCase(data, scores, chain[1]).Query
				}
			}
			continue
		}
		for _, name := range scores.ListsOf(key) {
			for at, c := range scores.Cases[name].Cases {
				add(name, c, scores.Cases[name].Accept[at])
			}
		}
	}
	return all
}

// WriteTestCases writes them as a table.
func WriteTestCases(w io.Writer, format export.Format, cases []TestCase) error {
	table := export.NewTable(w, format, "test", "sentence1", "sentence2", "expected", "score", "failed")
	for _, c := range cases {
		var failed *int
		if c.Failed != nil {
			failed = new(zeroOrOne[*c.Failed])
		}
		table.Row(c.Test, c.Sentence1, c.Sentence2, c.Expected, c.Score, failed)
	}
	return table.Close()
}

// TestGroup is tests that are shown together, the worst first.
type TestGroup struct {
	Title string
	Rows  metrics.List
	// Pooled is the share of all their cases that fail, or nil.
	Pooled *metrics.Figure
}

// TestGroups returns the harmful edits, the harmless ones and the other tests. It is nil for a run without tests.
func TestGroups(summary metrics.Summary) []TestGroup {
	if !summary.Has(metrics.Tests) {
		return nil
	}
	groups := []TestGroup{
		{Title: "Edits that change the meaning, and are accepted"}, {Title: "Harmless edits that are rejected"},
		{Title: "Further tests"},
	}
	for _, metric := range metrics.In(metrics.TestsTable) {
		group := &groups[2]
		at := slices.IndexFunc(condition.Edits, func(e condition.Edit) bool { return e.Key == string(metric.Key) })
		if at >= 0 {
			if group = &groups[0]; condition.Edits[at].Harmless {
				group = &groups[1]
			}
		}
		if summary.Metrics[metric.Key] != nil || !metric.OnlyIfDefined {
			group.Rows = append(group.Rows, metric)
		}
	}
	share := func(m *metrics.Metric) float64 { // at the least, so that 3 of 3 does not pass for the worst
		return *cmp.Or(summary.Metrics[m.Key], &metrics.Figure{Low: new(-1.0)}).Low
	}
	for i := range groups[:2] {
		slices.SortStableFunc(groups[i].Rows, func(a, b *metrics.Metric) int { return cmp.Compare(share(b), share(a)) })
		var failed, total int
		for _, metric := range groups[i].Rows {
			if figure := summary.Metrics[metric.Key]; figure != nil {
				failed, total = failed+*figure.Count, total+figure.Total
			}
		}
		groups[i].Pooled = metrics.Share(failed, total)
	}
	return groups
}

// testFindings always gives the two halves together, since one verdict for everything would pass either alone.
func (r *Report) testFindings() (findings []Finding) {
	groups := TestGroups(r.Summary)
	if groups == nil {
		return nil
	}
	if harmful, harmless := groups[0], groups[1]; harmful.Pooled != nil && harmless.Pooled != nil {
		worse := slices.MaxFunc(groups[:2], func(a, b TestGroup) int { return cmp.Compare(a.Pooled.Value, b.Pooled.Value) })
		found := Finding{Key: worse.Rows[0].Key, Fault: worse.Pooled.Value > 0, weight: worse.Pooled.Value, Text: fmt.Sprintf(
			"The model accepts %s%% of edits that change a sentence’s meaning, and rejects %s%% of harmless ones.",
			Value(harmful.Pooled), Value(harmless.Pooled))}
		if found.Passed = !found.Fault; found.Fault {
			found.Text += fmt.Sprintf(" The worst is “%s”, with %s wrong.", worse.Rows[0].Name, Cases(r.Metrics[found.Key]))
		}
		findings = append(findings, found)
	}
	for key, text := range map[metrics.Key]string{
		metrics.TestPinned:   "The verdict is wrong on %s pinned pairs.",
		metrics.TestCustom:   "The verdict is wrong on %s cases of your own tests.",
		metrics.Intransitive: "The model accepts a = b and b = c, but denies a = c, in %s such chains.",
	} {
		if figure := r.Metrics[key]; figure != nil && *figure.Count > 0 {
			found := Finding{Key: key, Text: fmt.Sprintf(text, Cases(figure)), Fault: true, weight: figure.Value}
			if key == metrics.TestPinned { // which must never fail
				found.weight++
			}
			findings = append(findings, found)
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Key, b.Key) })
	return findings
}
