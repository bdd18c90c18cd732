package export

import (
	"fmt"
	"io"
	"strings"

	"parascope/internal/base/prose"
)

// Sheet is a small table for people to read. All of its text is plain, and is escaped on the way out.
type Sheet struct {
	Title  string
	Header []string
	Rows   [][]string // short rows are filled with empty cells
	// TextColumns is how many leading columns are aligned left. The rest are aligned right.
	TextColumns int
	// Repeated is how many columns after those stand again in each part of a LaTeX table that is too wide for a page.
	Repeated int
	// Bold holds the cells to set in bold, by their row and column in Rows.
	Bold map[[2]int]bool
	Note string
}

// WriteSheets writes Markdown tables, or LaTeX table environments for the booktabs package.
func WriteSheets(w io.Writer, format Format, sheets ...Sheet) error {
	render, known := map[Format]func(Sheet) string{Markdown: markdownSheet, LaTeX: latexSheet}[format]
	if !known {
		return fmt.Errorf("sheets cannot be written as %q: choose %s or %s", format, Markdown, LaTeX)
	}
	texts := make([]string, len(sheets))
	for i, sheet := range sheets {
		texts[i] = render(sheet)
	}
	_, err := io.WriteString(w, strings.Join(texts, "\n"))
	return err
}

// cells returns the header and then the rows, escaped, and all of one width. Bold is a format for one text.
func (s Sheet) cells(escape func(string) string, bold string) [][]string {
	rows := append([][]string{s.Header}, s.Rows...)
	width := 1
	for _, row := range rows {
		width = max(width, len(row))
	}
	for r, row := range rows {
		rows[r] = make([]string, width)
		for c, cell := range row {
			if rows[r][c] = escape(cell); s.Bold[[2]int{r - 1, c}] {
				rows[r][c] = fmt.Sprintf(bold, rows[r][c])
			}
		}
	}
	return rows
}

// oneLine turns each run of spaces, line breaks and control characters into one space.
func oneLine(text string) string {
	return prose.Tidy(prose.Printable(strings.ToValidUTF8(text, "\uFFFD")))
}
