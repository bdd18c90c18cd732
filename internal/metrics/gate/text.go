package gate

import (
	"fmt"
	"io"
	"strings"
)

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
