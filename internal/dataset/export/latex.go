package export

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// What fits a table of the article class: at its footnote size, and below its caption.
const (
	mostColumns = 6
	mostLines   = 42
	// longestWord is how many small letters fit the narrowest column. A capital counts as two.
	longestWord = 12
)

var words = regexp.MustCompile(`[^ ]+`)

// escapeCell lets a long word break, such as a model's name: after a mark if it can. A number never does.
func escapeCell(text string) string {
	return words.ReplaceAllStringFunc(norm.NFC.String(oneLine(text)), func(word string) string {
		var pieces []string
		for runes := []rune(word); len(runes) > 0; {
			size, width, afterMark := 0, 0, 0
			for ; size < len(runes) && width < longestWord; size++ {
				if width++; unicode.IsUpper(runes[size]) {
					width++
				} else if unicode.IsPunct(runes[size]) && size > 0 {
					afterMark = size + 1
				}
			}
			if dash := slices.Index(runes, '–'); !strings.ContainsFunc(word, unicode.IsLetter) && len(runes) < 2*longestWord {
				if size = len(runes); size > longestWord && dash > 0 { // an interval
					size = dash + 1
				}
			} else if size < len(runes) && afterMark > 0 {
				size = afterMark
			}
			pieces, runes = append(pieces, escapeLaTeX(string(runes[:size]))), runes[size:]
		}
		return strings.Join(pieces, `\allowbreak{}`)
	})
}

// latexSheet writes a sheet in as many tables as it takes to fit the width and the height of a page.
func latexSheet(sheet Sheet) string {
	rows := sheet.cells(escapeCell, `\textbf{%s}`)
	left := min(max(sheet.TextColumns, 0), len(rows[0]))
	kept := min(left+sheet.Repeated, len(rows[0]), mostColumns-1)
	each := mostColumns - kept
	if sheet.Repeated > 0 {
		each = min(each, 3) // a run, its difference and its verdict
	}
	title, tables := escapeLaTeX(tableNumber.ReplaceAllString(sheet.Title, "")), []string{}
	for from := kept; from == kept || from < len(rows[0]); from += each {
		var narrowed [][]string
		for _, row := range rows {
			narrowed = append(narrowed, slices.Concat(row[:kept], row[from:min(from+each, len(row))]))
		}
		for _, part := range paginate(narrowed) {
			caption := title
			if len(tables) > 0 && title != "" {
				caption += " (continued)"
			}
			tables = append(tables, latexTable(caption, part, min(left, kept), sheet.Note))
		}
	}
	return strings.Join(tables, "\n")
}

var markup = regexp.MustCompile(`\\[a-z]+|[{}$]`)

// paginate cuts rows into parts of one page, each with the heading. It takes the columns to share a page's width.
func paginate(rows [][]string) (parts [][][]string) {
	height := func(row []string) (lines int) {
		for _, cell := range row {
			lines = max(lines, 1+utf8.RuneCountInString(markup.ReplaceAllString(cell, ""))*len(row)/(mostColumns*longestWord))
		}
		return lines
	}
	parts, lines := [][][]string{rows[:1:1]}, height(rows[0])
	for _, row := range rows[1:] {
		if lines += height(row); lines > mostLines && len(parts[len(parts)-1]) > 1 {
			parts, lines = append(parts, rows[:1:1]), height(rows[0])+height(row)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], row)
	}
	return parts
}

// latexTable spans the text in one column or two. Its cells wrap, and it needs no package but booktabs.
func latexTable(caption string, rows [][]string, left int, note string) string {
	lines := []string{`\begin{table*}[tp]`, `  \centering`}
	if caption != "" {
		lines = append(lines, `  \caption{`+caption+`}`, `  \smallskip`)
	}
	const textWeight = 1.2 // of a column of text, beside one of figures
	weights, columns := textWeight*float64(left)+float64(len(rows[0])-left), ""
	for c := range rows[0] {
		weight := 1.0
		if c < left {
			weight = textWeight
		}
		columns += "\n      " + fmt.Sprintf(`p{\dimexpr%.3f\textwidth-2\tabcolsep}`, math.Floor(999*weight/weights)/1000)
	}
	lines = append(lines, `  \footnotesize\setlength{\tabcolsep}{2pt}`, `  \begin{tabular}{`+columns+`}`, `    \toprule`)
	for r, row := range rows {
		row = slices.Clone(row)
		for c, cell := range row {
			if row[c] = `\raggedleft ` + cell; c < left {
				row[c] = `\raggedright ` + cell
			}
		}
		if lines = append(lines, "    "+strings.Join(row, " & ")+` \tabularnewline`); r == 0 {
			lines = append(lines, `    \midrule`)
		}
	}
	lines = append(lines, `    \bottomrule`, `  \end{tabular}`)
	if note != "" {
		lines = append(lines, `  \par\smallskip`, `  `+escapeCell(note)+`\par`)
	}
	return strings.Join(append(lines, `\end{table*}`, ""), "\n")
}
