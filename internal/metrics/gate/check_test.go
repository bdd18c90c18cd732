package gate

import (
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/testenv"
)

// model scores paraphrases only. It misses the first pairs, in their original order alone, so each miss is also a flip.
func model(pairs, misses int) metrics.Side {
	scores := metrics.Scores{Identical: []float64{1}}
	for i := range pairs {
		pair := metrics.Pair{Label: metrics.Paraphrase, Original: 0.9, Reversed: 0.9}
		if i < misses {
			pair.Original = 0.1
		}
		scores.Pairs = append(scores.Pairs, pair)
	}
	return metrics.Side{Scores: scores, Threshold: metrics.DefaultThreshold}
}

func check(t *testing.T, text string, own metrics.Side, reference *metrics.Side) (Outcome, error) {
	t.Helper()
	rule, err := Parse(text)
	testenv.Check(t, err)
	summary := metrics.InPaper().Summarize(own)
	outcome := rule.CheckReport(&report.Report{Summary: summary})
	if reference != nil {
		outcome = rule.Check(Evidence{Summary: summary, Against: new(metrics.InPaper().Compare(*reference, own))})
	}
	return outcome, Problems(Result{Outcomes: []Outcome{outcome}})
}

func TestCheck(t *testing.T) {
	const (
		accuracy = "accuracy no worse than version 3 by more than 1 point"
		flips    = "reverse_flips no worse than previous by more than 2 points"
	)
	for _, c := range []struct {
		rule      string
		own       metrics.Side
		reference *metrics.Side
		passed    bool
		detail    string
	}{
		{"reverse_flips <= 0.7%",
			model(1000, 7), nil, true, "reverse_flips is 0.70% (7 of 1,000; 95% interval 0.34 to 1.44), which is at most 0.7%."},
		{"reverse_flips < 0.7%", model(1000, 7), nil, false, "which is not below 0.7%."},
		{"accuracy >= 0.993", model(1000, 7), nil, true, "which is at least 99.3%."},
		{"accuracy > 0.993", model(1000, 7), nil, false, "which is not above 99.3%."},
		{"reverse_flips <= 33.33%", model(3, 1), nil, false, "is 33.333%"},

		{accuracy, model(1000, 50), new(model(1000, 50)), true,
			"95.00% against 95.00% for version 3, a change of 0.00 points (95% interval -0.38 to +0.38). That rules out"},
		{accuracy, model(100, 5), new(model(100, 5)), false,
			"A loss of up to 3.70 points cannot be ruled out, and the rule allows 1 point. Too little data cannot pass"},
		{accuracy, model(100, 5), new(model(100, 30)), true, "rules out a loss of more than 1 point"},
		{accuracy, model(1000, 62), new(model(1000, 50)), false,
			"The loss seen is more than 1 point, and the true one may be as much as 2.09"},
		{accuracy, model(1000, 150), new(model(1000, 50)), false, "The loss is clearly more than 1 point"},
		{flips, model(1000, 150), new(model(1000, 50)), false, "for the previous version, a change of +10.00 points"},
		{flips, model(1000, 50), new(model(1000, 150)), true, "rules out a loss of more than 2 points"},
	} {
		got, err := check(t, c.rule, c.own, c.reference)
		if err != nil || got.Rule != c.rule || got.Passed != c.passed || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("got %+v, %v; want %v and %s", got, err, c.passed, c.detail)
		}
	}
}

func TestAGapWithTooFewViolationsCannotPass(t *testing.T) {
	side := model(2, 0)
	side.Scores.Identical[0] = 0.8
	got, err := check(t, "paraphrase_over_identical_gap no worse than baseline by more than 50 points", side, &side)
	if err != nil || got.Passed || !strings.Contains(got.Detail, "too little data cannot pass") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatCannotBeCheckedIsAnError(t *testing.T) {
	for _, c := range []struct {
		rule      string
		reference *metrics.Side
		want      string
	}{
		{"auc >= 0", nil, "auc is undefined, since no pair is labelled a non-paraphrase"},
		{"f1 no worse than run abc by more than 100%", nil, "needs the scores of run abc"},
		{"f1 no worse than v1 by more than 100%", new(model(11, 0)), "not on the same pairs"},
		{"precision no worse than v1 by more than 100%",
			new(model(10, 10)), "from version 1 is undefined, since in the base run"},
	} {
		got, err := check(t, c.rule, model(10, 1), c.reference)
		if got.Passed || fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %+v, %v", c.rule, got, err)
		}
	}
}

func TestAResultPassesOnlyIfEveryRuleDoes(t *testing.T) {
	var result Result
	for i, c := range []struct{ outcome, want bool }{{true, true}, {true, true}, {false, false}, {true, false}} {
		if result.Add(Outcome{Passed: c.outcome}); result.Passed != c.want {
			t.Errorf("after %d outcomes, passed = %v", i+1, result.Passed)
		}
	}
}

func TestAFigureThatWasTunedOnMustHoldAtItsWorseEnd(t *testing.T) {
	summary := metrics.InPaper().Summarize(model(26, 0))
	for text, want := range map[string]bool{"precision >= 99%": false, "precision >= 85%": true, "reverse_flips <= 1%": true} {
		rule, _ := Parse(text)
		got := rule.Check(Evidence{Summary: summary, Tuned: true})
		if got.Passed != want || !rule.Check(Evidence{Summary: summary}).Passed {
			t.Errorf("got %+v", got)
		}
	}
}

func TestFurtherFormsOfRule(t *testing.T) {
	for text, want := range map[string]string{
		"recall at precision 95% >= 60%":                             "recall at precision 95%",
		"Recall at precision 0.995>=0.6":                             "recall at precision 99.5%",
		"accuracy on kind=negation>=80%":                             "accuracy on kind=negation",
		"f1 ON Kind = a b no worse than v1 by more than 1%":          "f1 on Kind=a b",
		`recall at precision 9% on x="<a> # no worse b" > 0.1`:       "recall at precision 9% on x=<a> # no worse b",
		"accuracy on length=under 10 words beats the commoner label": "accuracy on length=under 10 words",
	} {
		if rule, err := Parse(Uncommented(text + " # why")); err != nil || rule.Subject() != want {
			t.Errorf("%s: %q, %v", text, rule.Subject(), err)
		}
	}
	for _, text := range []string{
		"mrr on kind=a >= 1%", "recall at precision 95% no worse than v1 by more than 1%", "recall at 95% >= 1%",
		"f1 beats the commoner label", "accuracy on kind >= 1%",
	} {
		if rule, err := Parse(text); err == nil {
			t.Errorf("%s is read as %+v", text, rule)
		}
	}
}

func TestARuleOnASliceMustApplyToSomeDataset(t *testing.T) {
	lacking := func() Result {
		return Result{Outcomes: []Outcome{{Rule: "all", Passed: true}, {Rule: "slice", Unchecked: true, NoSuchColumn: true}}}
	}
	none, one := []Result{lacking(), lacking()}, []Result{lacking(), {Outcomes: []Outcome{{Rule: "slice", Passed: true}}}}
	Join(none)
	if Join(one); Passed(none...) || !Passed(one...) || Passed(Result{Outcomes: []Outcome{{Skipped: true}}}) {
		t.Errorf("none: %+v; one: %+v", none, one)
	}
}
