package export

import (
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
)

var (
	// Besides CommonMark's own marks, these cover GitHub's bare links, mentions, mathematics and strikethrough.
	markdownEscaper = strings.NewReplacer(
		`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "#", `\#`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", `\@`, "://", `\://`, "www.", `www\.`,
	)
	// blockStart matches up to the character that would make a line a list or a rule.
	blockStart = regexp.MustCompile(`^(\d+[.)](?: |$)|[-+])`)
)

func escapeMarkdown(text string) string { return markdownEscaper.Replace(oneLine(text)) }

func markdownSheet(sheet Sheet) string {
	var out strings.Builder
	if title := escapeMarkdown(sheet.Title); title != "" {
		out.WriteString("### " + title + "\n\n")
	}
	rows := sheet.cells(escapeMarkdown, "**%s**")
	widths := columnWidths(rows)
	rule := make([]string, len(widths))
	for c, width := range widths {
		if rule[c] = strings.Repeat("-", width-1) + ":"; c < sheet.TextColumns {
			rule[c] = ":" + strings.Repeat("-", width-1)
		}
	}
	for _, row := range append([][]string{rows[0], rule}, rows[1:]...) {
		for c, cell := range row {
			padding := strings.Repeat(" ", max(widths[c]-uniseg.StringWidth(cell), 0))
			if c < sheet.TextColumns {
				out.WriteString("| " + cell + padding + " ")
			} else {
				out.WriteString("| " + padding + cell + " ")
			}
		}
		out.WriteString("|\n")
	}
	if note := escapeMarkdown(sheet.Note); note != "" {
		if blockStart.MatchString(note) {
			mark := strings.IndexAny(note, ".)-+")
			note = note[:mark] + `\` + note[mark:]
		}
		out.WriteString("\n" + note + "\n")
	}
	return out.String()
}

// columnWidths lines the source up for those who read it raw. One long cell does not pad all the others.
func columnWidths(rows [][]string) []int {
	const narrowest, widest = 4, 60
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for c, cell := range row {
			widths[c] = max(widths[c], narrowest, min(uniseg.StringWidth(cell), widest))
		}
	}
	return widths
}
