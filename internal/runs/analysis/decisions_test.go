package analysis

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"parascope/internal/metrics"
	"parascope/internal/metrics/gate"
	"parascope/internal/runs"
)

func TestALaterRunOvertakesAFailure(t *testing.T) {
	now := time.Now()
	ended := func(id, dataset string, status runs.Status, age time.Duration) News {
		return News{Run: runs.Run{ID: id, DatasetID: dataset, Status: status, FinishedAt: new(now.Add(-age))}}
	}
	steps := TroubleSteps([]News{
		ended("mended", "a", runs.Done, time.Minute),
		ended("overtaken", "a", runs.Failed, 2*time.Minute),
		ended("latest", "b", runs.Failed, 3*time.Minute),
		ended("earlier", "c", runs.Failed, 4*time.Minute),
	}, now.Add(-time.Hour))
	if len(steps) != 1 || steps[0].Action != RetryRun || steps[0].ID != "latest" {
		t.Errorf("steps = %+v", steps)
	}
	if steps := TroubleSteps([]News{ended("old", "a", runs.Failed, 2*time.Hour)}, now.Add(-time.Hour)); steps != nil {
		t.Errorf("an old failure gives %+v", steps)
	}
}

func TestOnlyDefinedFiguresGetASuggestedRule(t *testing.T) {
	figures := metrics.Summary{Metrics: map[metrics.Key]*metrics.Figure{metrics.ReverseFlips: {}}}
	got := suggestRules(&runs.Run{Summary: &runs.Summary{Model: figures}}, &Predecessor{Kind: gate.Baseline})
	if want := []string{"reverse_flips no worse than baseline by more than 1 point"}; !slices.Equal(got, want) {
		t.Errorf("rules = %q", got)
	}
}

func TestAnUncheckedRuleIsNoPass(t *testing.T) {
	run := &runs.Run{}
	review := GateReview{run: run, Result: gate.Result{Outcomes: []gate.Outcome{{Passed: true}, {Unchecked: true}}}}
	if got := review.Headline(); got != "1 of 2 rules cannot be checked, so "+run.Label()+" has not passed." {
		t.Errorf("headline = %q", got)
	}
}

func TestShellQuoteKeepsTextText(t *testing.T) {
	for _, word := range []string{"plain", "", "it's $(echo no) `x` \"q\" *;\n~"} {
		printed, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '[%s]' "+ShellQuote(word)).Output()
		if err != nil || string(printed) != "["+word+"]" {
			t.Errorf("%q came out as %q: %v", word, printed, err)
		}
	}
}
