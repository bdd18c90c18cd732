package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/threshold"
)

// Title names the run that a result is of.
func (r Result) Title() string {
	if r.Model != "" && r.Precision != "" {
		r.Model += " (" + r.Precision + ")"
	}
	switch {
	case r.Model != "" && r.Dataset != "":
		return r.Model + " on " + r.Dataset
	case r.RunID != "":
		return "run " + r.RunID
	}
	return cmp.Or(r.Model, r.Dataset, "gate")
}

// Judged says at which threshold the run was judged, or nothing if it was not.
func (r Result) Judged() string {
	if r.Source == "" {
		return ""
	}
	return "Judged with " + threshold.FromNumber(r.Threshold, r.Origin).String() + "."
}

// totals counts the outcomes of each kind. An error is an unchecked rule, or a run on which none could be checked.
type totals struct {
	checked, failed, errors, skipped int
}

func count(results ...Result) (t totals) {
	for _, result := range results {
		if result.Error != "" {
			t.errors++
		}
		for _, outcome := range result.Outcomes {
			switch {
			case outcome.Unchecked:
				t.errors++
			case outcome.Skipped:
				t.skipped++
			case outcome.Passed:
				t.checked++
			default:
				t.checked, t.failed = t.checked+1, t.failed+1
			}
		}
	}
	return t
}

// Passed is the one verdict over some runs: something was checked, all of it holds, and nothing is left unchecked.
func Passed(results ...Result) bool {
	t := count(results...)
	return t.checked > 0 && t.failed+t.errors == 0
}

// Problems joins the reasons why rules could not be checked. It is nil where the verdict is a clear pass or failure.
func Problems(results ...Result) error {
	var all []error
	for _, result := range results {
		if result.Error != "" {
			all = append(all, errors.New(result.Error))
		}
		for _, outcome := range result.Outcomes {
			if outcome.Unchecked {
				all = append(all,
					cmp.Or(fault.KindOf(outcome.cause), fault.Invalid).Errorf("%s: %s", result.Title(), outcome.Detail))
			}
		}
	}
	if len(all) == 0 && count(results...).checked == 0 {
		return fault.Invalid.Errorf("no rule applies, so nothing was checked")
	}
	return errors.Join(all...)
}

// Join makes results on several datasets one verdict. A rule on a slice is skipped where a dataset lacks its column,
// as long as another dataset has it.
func Join(results []Result) {
	applies := map[string]bool{}
	for _, result := range results {
		for _, outcome := range result.Outcomes {
			applies[outcome.Rule] = applies[outcome.Rule] || !outcome.NoSuchColumn
		}
	}
	for i, result := range results {
		for j, outcome := range result.Outcomes {
			if outcome.NoSuchColumn && applies[outcome.Rule] {
				result.Outcomes[j] = Outcome{Rule: outcome.Rule, Skipped: true, Detail: "This dataset has no such column."}
			}
		}
		results[i].Passed = Passed(result)
	}
}

// Headline sums up results in a few words.
func Headline(results ...Result) string {
	switch t := count(results...); {
	case t.failed > 0 && t.errors > 0:
		return fmt.Sprintf("Gate failed: %d of %d checks failed, and %d more could not be made", t.failed, t.checked,
			t.errors)
	case t.failed > 0:
		return fmt.Sprintf("Gate failed: %d of %d checks failed", t.failed, t.checked)
	case t.errors > 0 || t.checked == 0:
		return "Gate could not be checked"
	default:
		return fmt.Sprintf("Gate passed: %d of %d checks passed", t.checked, t.checked)
	}
}

// Word names the outcome.
func (o Outcome) Word() string {
	switch {
	case o.Passed:
		return "passed"
	case o.Skipped:
		return "skipped"
	case o.Unchecked:
		return "unchecked"
	}
	return "failed"
}

var marks = map[string]string{"passed": "pass", "skipped": "skip", "unchecked": "????", "failed": "FAIL"}

// WriteText writes the outcomes for a terminal or a log, and nothing if there are none. Problems are
// the caller's to show.
func WriteText(w io.Writer, results ...Result) error {
	var text strings.Builder
	for _, result := range results {
		if len(result.Outcomes) == 0 {
			continue
		}
		fmt.Fprintln(&text, result.Title())
		for _, outcome := range result.Outcomes {
			fmt.Fprintf(&text, "  %s  %s\n        %s\n", marks[outcome.Word()], outcome.Rule, outcome.Detail)
		}
		if judged := result.Judged(); judged != "" {
			fmt.Fprintf(&text, "  %s\n", judged)
		}
		for _, warning := range result.Warnings {
			fmt.Fprintf(&text, "  warning: %s\n", warning)
		}
		fmt.Fprintln(&text)
	}
	if text.Len() == 0 {
		return nil
	}
	_, err := fmt.Fprintln(w, text.String()+Headline(results...))
	return err
}
