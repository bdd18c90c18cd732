package tabular

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 40

// splitHeader finds the header among a table's first rows, and drops any title above it.
// Without a header all the rows are data.
func (r *Reader) splitHeader(rows []Row) (data []Row) {
	if r.opts.Header == No {
		return rows
	}
	at := headingRow(rows, r.opts)
	if at < 0 {
		at = r.unnamedHeaderRow(rows)
	}
	if at < 0 {
		return rows
	}
	r.Header = slices.Clone(rows[at].Cells)
	for _, row := range rows[:at] {
		// A title is narrower than the table. A full row may be data, and must not vanish unreported.
		if filledCount(row) >= max(filledCount(rows[at]), 3) && slices.ContainsFunc(row.Cells, isNumeric) {
			data = append(data,
				Row{Line: row.Line, Cells: []string{strings.Join(row.Cells, " ")}, Problem: "is above the header"})
		}
	}
	if r.Source.Format == Delimited && hasRowNames(rows[at+1:], len(r.Header)) {
		r.Header = slices.Insert(r.Header, 0, "")
	}
	return append(data, rows[at+1:]...)
}

// headingRow returns the first of the top rows with the most names that the caller expects, at least two, or -1.
func headingRow(rows []Row, opts Options) int {
	best, most := -1, 1
	for i, row := range rows[:min(len(rows), maxTitleRows)] {
		if names := headingCount(row.Cells, opts); row.Problem == "" && names > most &&
			!slices.ContainsFunc(row.Cells, isLongSentence) {
			best, most = i, names
		}
	}
	return best
}

func headingCount(cells []string, opts Options) int {
	return count(cells, func(cell string) bool {
		return opts.IsHeading != nil && len(cell) < 100 && opts.IsHeading(strings.TrimSpace(cell))
	})
}

// unnamedHeaderRow returns the first row as wide as the table, if it is unlike the rest, or -1.
func (r *Reader) unnamedHeaderRow(rows []Row) int {
	usual := commonest(rows, extent)
	at := slices.IndexFunc(rows, func(row Row) bool {
		return row.Problem == "" && extent(row) >= usual && filledCount(row) >= min(usual, 2)
	})
	if at < 0 || at > maxTitleRows {
		return -1
	}
	isHeader, sure := looksLikeHeader(rows[at], rows[at+1:], r.opts)
	// Row names, or a bare decimal comma, make each row one field longer than the header.
	if top := rows[0]; !isHeader && r.Source.Format == Delimited && at == 1 && top.Line+1 == rows[1].Line &&
		filledCount(top) == usual-1 && usual > 2 &&
		!slices.ContainsFunc(top.Cells, func(cell string) bool { return isNumeric(cell) || !isName(cell) }) {
		return 0
	}
	if r.HeaderInDoubt = !sure && r.opts.Header == ""; isHeader || r.opts.Header == Yes {
		return at
	}
	return -1
}

// looksLikeHeader compares each of the row's cells with those below it. It is sure unless the columns disagree, or
// all are text that tells nothing.
func looksLikeHeader(row Row, below []Row, opts Options) (isHeader, sure bool) {
	if isDefaultHeader(row.Cells) && hasProse(below) {
		return true, true
	}
	unlike, like, allNames, overText := 0, 0, true, 0
	for column, cell := range row.Cells {
		if cell = strings.TrimSpace(cell); isMissing(cell) {
			continue
		}
		values := columnValues(below, column)
		mostly := func(test func(string) bool) bool { return 2*count(values, test) > len(values) }
		classes := len(slices.Compact(slices.Sorted(slices.Values(values))))
		switch {
		case isNumeric(cell), slices.Contains(values, cell):
			like++
		case mostly(isNumeric), mostly(isName) && classes > 1 && 3*classes <= 2*len(values):
			unlike++
		case endsSentence(cell) && !mostly(isName) && (mostly(isQuestion) || !isQuestion(cell) || !isName(cell[:len(cell)-1])):
			like++
		}
		allNames = allNames && isName(strings.TrimSuffix(cell, "?"))
		if mostly(func(value string) bool {
			return len(value) > 2*len(cell) || (endsSentence(value) && !endsSentence(cell)) ||
				(!isName(value) && !strings.Contains(cell, " "))
		}) {
			overText++
		}
	}
	if like+unlike > 0 {
		return unlike > like, min(like, unlike) == 0
	}
	// With only text to go by, a header is a row of names over longer text.
	sure = allNames && (overText >= 2 || headingCount(row.Cells, opts) > 0)
	return sure || (allNames && opts.IsHeading == nil), sure
}

func isQuestion(cell string) bool { return strings.HasSuffix(cell, "?") }

// isDefaultHeader reports whether the cells are 0, 1, 2…, which pandas writes for unnamed columns.
func isDefaultHeader(cells []string) bool {
	if len(cells) > 0 && cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) >= 2
}

// hasRowNames reports whether every row starts with a row number that the header lacks, as R writes tables.
func hasRowNames(rows []Row, headerWidth int) bool {
	seen := make(map[string]bool)
	for _, row := range rows {
		if row.Problem != "" {
			continue
		}
		if _, err := strconv.Atoi(row.Cells[0]); err != nil || len(row.Cells) != headerWidth+1 || seen[row.Cells[0]] {
			return false
		}
		seen[row.Cells[0]] = true
	}
	// Rows of nothing but numbers are more likely split at a decimal comma.
	return hasProse(rows) && slices.ContainsFunc(rows, func(row Row) bool { return extent(row) > headerWidth })
}

func hasProse(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool {
		return slices.ContainsFunc(row.Cells, func(cell string) bool {
			return !isNumeric(cell) && !isName(cell) && !isBlank(cell)
		})
	})
}

func columnValues(rows []Row, column int) []string {
	var values []string
	for _, row := range rows {
		if cell := strings.TrimSpace(row.Cell(column)); row.Problem == "" && !isMissing(cell) {
			values = append(values, cell)
		}
	}
	return values
}

// isNumeric reports whether a cell has digits and no words: a number, a date or a count of votes.
func isNumeric(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") &&
		!strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' }) &&
		!strings.ContainsAny(cell[:1], "eE")
}

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "nan", "null", "none", "-", "?"},
		strings.ToLower(strings.TrimSpace(cell)))
}

func isName(cell string) bool {
	return len(strings.Fields(cell)) <= 3 && utf8.RuneCountInString(cell) <= 30 && !endsSentence(cell)
}

// isLongSentence leaves out questions, which a form's export may have for column names.
func isLongSentence(cell string) bool {
	cell = strings.TrimSpace(cell)
	return strings.HasSuffix(cell, ".") && len(strings.Fields(cell)) >= 5
}

func endsSentence(cell string) bool {
	last, _ := utf8.DecodeLastRuneInString(cell)
	return unicode.Is(unicode.Sentence_Terminal, last)
}

func cellCount(row Row) int {
	return len(row.Cells)
}

// extent returns the number of cells up to the last that is not blank.
func extent(row Row) int {
	end := len(row.Cells)
	for end > 0 && isBlank(row.Cells[end-1]) {
		end--
	}
	return end
}

func filledCount(row Row) int { return len(row.Cells) - count(row.Cells, isBlank) }

func count[Item any](items []Item, test func(Item) bool) (passed int) {
	for _, item := range items {
		if test(item) {
			passed++
		}
	}
	return passed
}

// commonest returns the measure that most rows have. Of equals it takes the first to be seen, unless that is 1.
func commonest(rows []Row, measure func(Row) int) int {
	counts := make(map[int]int)
	for _, row := range rows {
		counts[measure(row)]++
	}
	best := 0
	for _, row := range rows {
		if value := measure(row); counts[value] > counts[best] || (counts[value] == counts[best] && best <= 1) {
			best = value
		}
	}
	return best
}
