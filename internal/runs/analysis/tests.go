package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// mostInMatrix bounds the versions whose scores a matrix of tests reads.
const mostInMatrix = 12

// TestSearch chooses cases of the behavioural tests.
type TestSearch struct {
	Test  string `query:"outcome" doc:"The key of a test, such as test_negation, or test_custom:NAME. Default: all"`
	Show  string `query:"show" enum:"failed,all" doc:"Default: failed, or all for a run without a threshold"`
	Words string `query:"q" doc:"Words that must all occur"`
}

// TestCases returns every case of the run's tests, in the order of the table.
func (v View) TestCases(ctx context.Context) ([]report.TestCase, error) {
	loaded, err := v.Load(ctx)
	if err != nil {
		return nil, err
	}
	return report.TestCases(loaded.Dataset, loaded.Side), nil
}

// WorstTestCases gives each test's case that lies furthest on the wrong side. It has none for a large run, where that
// would hold up the report, or for one that is not stored.
func (v View) WorstTestCases(ctx context.Context) (map[metrics.Key]report.TestCase, error) {
	if v.analyst == nil || v.isLarge() || v.Run.Conditions[metrics.Tests] == 0 {
		return nil, nil
	}
	all, err := v.TestCases(ctx)
	failed, _ := TestSearch{}.Find(all, v.Point.Value)
	worst := map[metrics.Key]report.TestCase{}
	for _, c := range slices.Backward(failed) {
		worst[c.Key()] = c
	}
	return worst, err
}

// Find returns the cases that match, those furthest from the right verdict first.
func (s TestSearch) Find(all []report.TestCase, threshold float64) ([]report.TestCase, error) {
	key, _, _ := strings.Cut(s.Test, ":")
	if metric := metrics.Key(key).Metric(); key != "" && (metric == nil || metric.Table != metrics.TestsTable) {
		return nil, fault.Invalid.Errorf("%.40q is no test: choose from %s", s.Test, metrics.In(metrics.TestsTable))
	}
	words := strings.Fields(strings.ToLower(s.Words))
	found := slices.DeleteFunc(slices.Clone(all), func(c report.TestCase) bool {
		text := strings.ToLower(c.Sentence1 + " " + c.Sentence2)
		ofTest := s.Test == "" || s.Test == string(metrics.TestOrder) || s.Test == c.Test || s.Test == string(c.Key())
		return !ofTest || s.Show != "all" && c.Failed != nil && !*c.Failed ||
			slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	shortfall := func(c report.TestCase) float64 { return (c.Score - threshold) * float64(1-2*c.Expected) }
	slices.SortStableFunc(found, func(a, b report.TestCase) int { return cmp.Compare(shortfall(b), shortfall(a)) })
	return found, nil
}

// StrikeCase strikes out a case of one of the run's built-in edits, by its id, for all runs on those pairs.
func (v View) StrikeCase(ctx context.Context, id string) error {
	c, err := v.findCase(ctx, id)
	if err != nil {
		return err
	}
	if !c.CanBeStruck() {
		return fault.Invalid.Errorf("only a case of a built-in edit or of your own tests can be struck out")
	}
	return v.analyst.catalog.Strike(ctx, &v.Run.Dataset, c.Sentence1, c.Sentence2)
}

func (v View) findCase(ctx context.Context, id string) (report.TestCase, error) {
	all, err := v.TestCases(ctx)
	for _, c := range all {
		if runs.PairID(c.Sentence1, c.Sentence2) == id {
			return c, nil
		}
	}
	return report.TestCase{},
		cmp.Or(err, fault.NotFound.Errorf("this run has no case %.40q: it may have been struck out", id))
}

// Pin adds a pair of the run, by its id, to its model's regression suite: a case of any condition, a labelled pair in
// either order, or a sentence with itself.
func (v View) Pin(ctx context.Context, id string) error {
	loaded, err := v.Load(ctx)
	if err != nil {
		return err
	}
	pin := func(a, b string, paraphrase bool) error {
		_, err := v.analyst.catalog.AddPin(ctx, v.Run.VersionID,
			runs.Pin{TextPair: runs.TextPair{Sentence1: a, Sentence2: b}, Paraphrase: paraphrase})
		return err
	}
	if c, err := v.findCase(ctx, id); err == nil {
		return pin(c.Sentence1, c.Sentence2, c.Expected == 1)
	}
	for _, of := range condition.Judged() {
		for _, c := range loaded.Scores.Cases[of.Name].Cases {
			if row := report.NewCase(loaded.Dataset, loaded.Scores, c); runs.PairID(row.Query, row.Text) == id {
				return pin(row.Query, row.Text, of.Option.Expected == metrics.Paraphrase)
			}
		}
	}
	for _, pair := range loaded.Scores.Pairs {
		a, b := loaded.Sentences[pair.A], loaded.Sentences[pair.B]
		for i, each := range [][2]string{{a, a}, {b, b}, {a, b}, {b, a}} {
			if identical := i < 2; (identical || pair.Label != metrics.Unlabelled) && runs.PairID(each[0], each[1]) == id {
				return pin(each[0], each[1], identical || pair.Label == metrics.Paraphrase)
			}
		}
	}
	return fault.NotFound.Errorf("this run has no labelled pair %.40q", id)
}

// TestColumn is a version in a matrix of tests, set against the baseline or else the version before it.
type TestColumn struct {
	Run     runs.Run
	Against *runs.Run
	Tests   metrics.Comparison
}

// TestMatrix takes a model's runs on one dataset, in order of version, and keeps the latest of those that have tests.
func (a *Analyst) TestMatrix(ctx context.Context, all []runs.Run) (columns []TestColumn, err error) {
	all = slices.DeleteFunc(slices.Clone(all), func(run runs.Run) bool { return run.Conditions[metrics.Tests] == 0 })
	baseline := slices.IndexFunc(all, func(run runs.Run) bool { return run.Version.IsBaseline() })
	for i := max(0, len(all)-mostInMatrix); i < len(all); i++ {
		column, against := TestColumn{Run: all[i]}, i-1
		if baseline >= 0 && baseline != i {
			against = baseline
		}
		if against >= 0 {
			sides, err := a.sides(ctx, false, all[against], all[i])
			if err != nil {
				return nil, err
			}
			column.Against, column.Tests = &all[against], metrics.In(metrics.TestsTable).Compare(sides[0], sides[1])
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// withPinnedRule adds the rule that a run passes the pairs which were pinned before it began, unless one speaks of
// them.
func (v View) withPinnedRule(ctx context.Context, rules []gate.Rule) ([]gate.Rule, error) {
	_, pins, err := v.analyst.catalog.FindTests(ctx, v.Run.Version.ModelID)
	if err != nil || len(rules) == 0 || len(pins) == 0 || pins[0].CreatedAt.After(v.Run.CreatedAt) ||
		slices.ContainsFunc(rules, func(rule gate.Rule) bool { return rule.Key == metrics.TestPinned }) {
		return rules, err
	}
	rule, err := gate.Parse(string(metrics.TestPinned) + " <= 0%")
	return append(slices.Clip(rules), rule), err
}
