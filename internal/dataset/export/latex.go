package export

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// latexEscaper writes what plain pdflatex takes. Other scripts are left as they are, for an engine
// that has their fonts.
var latexEscaper = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "#", `\#`, "$", `\$`, "%", `\%`, "&", `\&`, "_", `\_`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`,
	"<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "`", `\textasciigrave{}`, `"`, `\texttt{\char34}`,
	"→", `$\rightarrow$`, "−", `$-$`, "–", `\textendash{}`, "—", `\textemdash{}`, "′", `$'$`, "±", `$\pm$`,
	"×", `$\times$`, "≤", `$\leq$`, "≥", `$\geq$`, "≈", `$\approx$`, "†", `\dag{}`, "…", `\dots{}`, "Δ", `$\Delta$`,
)

// ligatures are the pairs that TeX would join into another character.
var ligatures = []string{"--", "''", ",,"}

// tableNumber is left out of a caption, since LaTeX numbers tables itself.
var tableNumber = regexp.MustCompile(`^Table \d+\. `)

func escapeLaTeX(text string) string {
	text = latexEscaper.Replace(norm.NFC.String(oneLine(text)))
	for _, pair := range ligatures {
		for strings.Contains(text, pair) {
			text = strings.ReplaceAll(text, pair, pair[:1]+"{}"+pair[1:])
		}
	}
	// After a row break or a rule, these would be read as its argument.
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "*") {
		return "{}" + text
	}
	return text
}

func latexSheet(sheet Sheet) string {
	rows := sheet.cells(escapeLaTeX, `\textbf{%s}`)
	left := min(max(sheet.TextColumns, 0), len(rows[0]))
	lines := []string{`\begin{table}[htbp]`, `  \centering`}
	if title := escapeLaTeX(tableNumber.ReplaceAllString(sheet.Title, "")); title != "" {
		lines = append(lines, `  \caption{`+title+`}`, `  \smallskip`)
	}
	lines = append(lines, `  \begin{tabular}{`+strings.Repeat("l", left)+strings.Repeat("r", len(rows[0])-left)+`}`,
		`    \toprule`)
	for r, row := range rows {
		lines = append(lines, "    "+strings.Join(row, " & ")+` \\`)
		if r == 0 {
			lines = append(lines, `    \midrule`)
		}
	}
	lines = append(lines, `    \bottomrule`, `  \end{tabular}`)
	if note := escapeLaTeX(sheet.Note); note != "" {
		lines = append(lines, `  \par\smallskip`, `  {\footnotesize `+note+`\par}`)
	}
	return strings.Join(append(lines, `\end{table}`, ""), "\n")
}
