package gate

import (
	"cmp"
	"fmt"
	"io"
	"strings"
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

// totals counts the rules checked, those of them that failed, and the results that are errors.
type totals struct {
	checked, failed, errors int
}

func count(results ...Result) (t totals) {
	for _, result := range results {
		if result.Error != "" {
			t.errors++
		}
		for _, outcome := range result.Outcomes {
			t.checked++
			if !outcome.Passed {
				t.failed++
			}
		}
	}
	return t
}

// Headline sums up results in a few words.
func Headline(results ...Result) string {
	switch t := count(results...); {
	case t.errors > 0 || t.checked == 0:
		return "Gate could not be checked"
	case t.failed > 0:
		return fmt.Sprintf("Gate failed: %d of %d checks failed", t.failed, t.checked)
	default:
		return fmt.Sprintf("Gate passed: %d of %d checks passed", t.checked, t.checked)
	}
}

// WriteText writes the outcomes for a terminal or a log, and nothing if there are none. Errors are
// the caller's to show.
func WriteText(w io.Writer, results ...Result) error {
	var text strings.Builder
	for _, result := range results {
		if len(result.Outcomes) == 0 {
			continue
		}
		fmt.Fprintln(&text, result.Title())
		for _, outcome := range result.Outcomes {
			mark := "FAIL"
			if outcome.Passed {
				mark = "pass"
			}
			fmt.Fprintf(&text, "  %s  %s\n        %s\n", mark, outcome.Rule, outcome.Detail)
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
