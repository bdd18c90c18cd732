package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// dialect is how a text file separates and quotes its fields.
type dialect struct {
	separator string // "" for a single column
	// plainQuotes prefers to read quotation marks as text. backslashes reads \" as a quotation mark in a quoted field.
	plainQuotes, backslashes bool
	// width is the usual number of fields, or 0 while that is unknown.
	width int
	// numeric lists the columns that hold numbers, which tell a whole row from a piece of one.
	numeric []int
}

// quoteUse is what one record shows about a file's quotation marks.
type quoteUse int

const (
	noQuotes       quoteUse = iota
	quotesAsText            // no CSV writer would have written them so
	quotesOptional          // they enclose fields that would be whole without them
	quotesNeeded            // they enclose a separator, a line end or an escaped mark
	quotesBroken
)

// splitter cuts lines into records. Unlike encoding/csv, it reads a damaged record
// on its own, so a stray quotation mark never swallows the lines after it.
type splitter struct {
	dialect
	lines *lineReader
}

func (s *splitter) next() (Row, error) {
	for {
		first, err := s.lines.next()
		if err != nil {
			return Row{}, err
		}
		if isFence(first.text) || (s.separator == "|" && strings.Trim(first.text, "|-: ") == "") {
			continue // the frame of a Markdown table
		}
		row, _, err := s.record(first)
		return row, err
	}
}

func (s *splitter) record(first line) (Row, quoteUse, error) {
	row := Row{Line: first.number, Cells: s.splitPlain(first.text)}
	if s.separator == "" || strings.IndexByte(first.text, '"') < 0 {
		return row, noQuotes, nil
	}
	plainFits := len(row.Cells) == s.width
	if s.plainQuotes && plainFits {
		return row, quotesAsText, nil
	}

	quoted := quotedRecord{splitter: s, rest: first.text, returns: first.returns}
	wellFormed, err := quoted.parse()
	if err != nil {
		return Row{}, quotesBroken, err
	}
	quotedFits := s.width == 0 || len(quoted.cells) == s.width
	if wellFormed && (quotedFits || !s.isWholeRow(row.Cells)) && !s.swallowsRows(first, quoted.extraLines) {
		row.Cells = quoted.cells
		return row, quoted.use(plainFits), nil
	}

	s.lines.putBack(quoted.extraLines)
	if cells := s.splitLeniently(first.text); s.isWholeRow(cells) {
		row.Cells = cells
	}
	switch {
	case s.isWholeRow(row.Cells):
		return row, quotesAsText, nil
	case quoted.tooLong:
		return Row{}, quotesBroken,
			fmt.Errorf("%w, or close the quotation mark that opens there", s.lines.limits.fieldError(first.number))
	case s.plainQuotes:
		return row, quotesAsText, nil
	}
	return Row{
		Line: first.number, Cells: []string{first.text},
		Problem: "has a quotation mark that opens a field and does not close it",
	}, quotesBroken, nil
}

func (s *splitter) splitPlain(text string) []string {
	if s.separator == "" {
		return []string{text}
	}
	return strings.Split(text, s.separator)
}

// splitLeniently splits one line, and keeps as text any quotation marks that do not enclose a field.
func (s *splitter) splitLeniently(text string) []string {
	var cells []string
	for more := true; more && (s.width == 0 || len(cells) <= s.width); {
		field := quotedRecord{splitter: s, rest: text, oneLine: true}
		if field.opensQuote() {
			if closed, _ := field.quotedField(); closed {
				cells = append(cells, field.cells[0])
				text, more = strings.CutPrefix(field.rest, s.separator)
				continue
			}
		}
		var cell string
		cell, text, more = strings.Cut(text, s.separator)
		cells = append(cells, cell)
	}
	return cells
}

func (s *splitter) isWholeRow(cells []string) bool {
	if s.width == 0 {
		return true
	}
	return len(cells) == s.width && !slices.ContainsFunc(s.numeric, func(column int) bool {
		return !isNumeric(cells[column]) && !isMissing(cells[column])
	})
}

// swallowsRows reports whether a field of several lines is really whole rows between two stray quotation marks.
func (s *splitter) swallowsRows(first line, extra []line) bool {
	// Overruling well-formed CSV takes more than isWholeRow: an empty cell is no evidence.
	standsAlone := func(l line) bool {
		cells := s.splitLeniently(l.text)
		return len(cells) == s.width &&
			!slices.ContainsFunc(s.numeric, func(column int) bool { return !isNumeric(cells[column]) })
	}
	if len(extra) == 0 || !standsAlone(first) {
		return false
	}
	whole := count(extra, standsAlone)
	// Without numbers to check, two lines of prose may well have a row's count of commas.
	if len(s.numeric) == 0 && s.separator != "\t" {
		return whole == len(extra) && whole >= 2
	}
	return 2*whole > len(extra)
}

// quotedRecord parses one record by the rules of CSV.
type quotedRecord struct {
	*splitter
	rest       string // what is left of the current line
	returns    string // that end it
	oneLine    bool
	cells      []string
	extraLines []line

	sawQuoted, sawEscape, sawBare, tooLong bool
}

// parse reports whether the record is well formed.
func (q *quotedRecord) parse() (bool, error) {
	for more := true; more; {
		if !q.opensQuote() {
			var cell string
			cell, q.rest, more = strings.Cut(q.rest, q.separator)
			q.cells = append(q.cells, cell)
			q.sawBare = q.sawBare || strings.IndexByte(cell, '"') >= 0
			continue
		}
		if closed, err := q.quotedField(); !closed {
			return false, err
		}
		q.rest, more = strings.CutPrefix(q.rest, q.separator)
		if len(q.extraLines) > 0 && q.width > 0 && len(q.cells) > 2*q.width {
			return false, nil
		}
	}
	return true, nil
}

func (q *quotedRecord) opensQuote() bool {
	return strings.HasPrefix(q.withoutPadding(q.rest), `"`)
}

func (q *quotedRecord) withoutPadding(text string) string {
	if q.separator == " " {
		return text
	}
	return strings.TrimLeft(text, " ")
}

// quotedField reads the field that opens here, and reports whether it closes where a field can end.
func (q *quotedRecord) quotedField() (bool, error) {
	q.sawQuoted = true
	rest := q.withoutPadding(q.rest)[1:]
	var cell strings.Builder
	for {
		at := strings.IndexByte(rest, '"')
		if q.backslashes {
			at = strings.IndexAny(rest, `"\`)
		}
		switch {
		case at < 0:
			cell.WriteString(rest + q.returns + "\n")
			if q.tooLong = cell.Len() > q.lines.limits.FieldBytes; q.tooLong || q.oneLine {
				return false, nil
			}
			next, err := q.lines.next()
			if errors.Is(err, io.EOF) {
				return false, nil
			} else if err != nil {
				return false, err
			}
			q.extraLines, rest, q.returns = append(q.extraLines, next), next.text, next.returns
		case at+1 < len(rest) && (rest[at+1] == '"' || rest[at:at+2] == `\\`):
			q.sawEscape = true
			cell.WriteString(rest[:at])
			cell.WriteByte(rest[at+1])
			rest = rest[at+2:]
		case rest[at] == '\\':
			cell.WriteString(rest[:at+1])
			rest = rest[at+1:]
		default:
			text := rest[:at]
			if cell.Len() > 0 {
				text = cell.String() + text
			}
			q.cells, q.rest = append(q.cells, text), q.withoutPadding(rest[at+1:])
			return q.rest == "" || strings.HasPrefix(q.rest, q.separator), nil
		}
	}
}

func (q *quotedRecord) use(plainFits bool) quoteUse {
	switch {
	case q.sawEscape || len(q.extraLines) > 0 || (q.sawQuoted && !plainFits):
		return quotesNeeded
	case q.sawBare:
		return quotesAsText
	}
	return quotesOptional
}
