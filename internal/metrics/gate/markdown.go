package gate

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// WriteMarkdown writes a summary for a pull request or a CI job's page, with a table for each run.
func WriteMarkdown(w io.Writer, results ...Result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s\n", Headline(results...))
	for _, result := range results {
		fmt.Fprintf(&text, "\n### %s\n", escapeMarkdown(result.Title()))
		if result.RunID != "" && result.Model != "" {
			fmt.Fprintf(&text, "\nRun %s\n", escapeMarkdown(result.RunID))
		}
		if judged := result.Judged(); judged != "" {
			fmt.Fprintf(&text, "\n%s\n", escapeMarkdown(judged))
		}
		if result.Error != "" {
			fmt.Fprintf(&text, "\n**Error:** %s\n", escapeMarkdown(result.Error))
		}
		for _, warning := range result.Warnings {
			fmt.Fprintf(&text, "\n**Warning:** %s\n", escapeMarkdown(warning))
		}
		if len(result.Outcomes) > 0 {
			text.WriteString("\n| Result | Rule | Detail |\n|---|---|---|\n")
		}
		for _, outcome := range result.Outcomes {
			mark := outcome.Word()
			if outcome.Failed() || outcome.Unchecked {
				mark = "**" + mark + "**"
			}
			fmt.Fprintf(&text, "| %s | %s | %s |\n", mark, escapeMarkdown(outcome.Rule), escapeMarkdown(outcome.Detail))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// escapeMarkdown keeps text on its line and in its cell, and stops it from becoming markup.
func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsControl(r) || unicode.IsSpace(r):
			r = ' '
		case strings.ContainsRune("\\`*_[]<>|&~#$!", r):
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
