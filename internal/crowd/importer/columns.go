package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"parascope/internal/base/prose"
)

// side tells what a platform showed a worker from what the worker gave back.
type side int

const (
	plain side = iota
	shown
	given
)

var (
	sidePrefixes = map[string]side{
		"input.": shown, "input:": shown, "answer.": given, "output:": given, "assignment:": plain,
	}
	digits = regexp.MustCompile(`\d+`)
)

type column struct {
	name    string
	bare    string // without a platform's prefix
	key     string // the letters of the part that says what it holds
	side    side
	numbers []int // as 2 and 1 in "Answer.Paraphrase2-1"
}

func newColumn(name string) column {
	c := column{name: name, bare: name}
	end := strings.IndexAny(name, ".:") + 1
	if side, known := sidePrefixes[strings.ToLower(name[:end])]; known && end < len(name) {
		c.bare, c.side = name[end:], side
	}
	if !strings.Contains(c.bare, ".") {
		c.key = keyOf(c.bare)
		return c
	}
	// Of a path such as "paraphrases.text" or "worker.id", the last part that says anything counts.
	parts := strings.Split(c.bare, ".")
	for len(parts) > 1 && among("text value label id name on", keyOf(parts[len(parts)-1])) {
		parts = parts[:len(parts)-1]
	}
	whole := keyOf(strings.Join(parts, ""))
	if c.key = keyOf(parts[len(parts)-1]); c.key == "" || rolesByKey[whole].rank > 0 {
		c.key = whole
	}
	return c
}

// field is one column, or a run of columns whose names differ only in their numbers.
type field struct {
	column  // the first
	name    string
	columns []int
}

// setHeader names the columns, each differently, and gathers them into fields.
func (s *sheet) setHeader(header []string) {
	s.columns, s.fields, s.Choices = nil, nil, nil
	taken, runs := map[string]bool{}, map[string]*field{}
	for i, name := range header {
		if name == "" {
			name = "column " + strconv.Itoa(i+1)
		}
		run := digits.ReplaceAllString(name, "#")
		if header[i] == "" {
			run = name
		}
		for taken[strings.ToLower(name)] {
			name += " (" + strconv.Itoa(i+1) + ")"
			run = name
		}
		taken[strings.ToLower(name)] = true
		c := newColumn(name)
		if name == header[i] { // and not made up here
			for _, number := range digits.FindAllString(c.bare, -1) {
				c.numbers = append(c.numbers, atoi(number))
			}
		}
		s.columns = append(s.columns, c)
		if f := runs[run]; f != nil {
			f.name, f.columns = run, append(f.columns, i)
		} else {
			runs[run] = &field{c, name, []int{i}}
			s.fields = append(s.fields, runs[run])
		}
	}
	for _, f := range s.fields {
		if len(f.columns) > 1 {
			s.offer(f)
		}
		for _, at := range f.columns {
			s.offer(s.single(at))
		}
	}
}

func (s *sheet) offer(f *field) {
	choice := Choice{Name: f.name}
	if values := s.values(f, 1); len(values) > 0 {
		choice.Sample = prose.Excerpt(values[0])
	}
	s.Choices = append(s.Choices, choice)
}

func (s *sheet) single(at int) *field { return &field{s.columns[at], s.columns[at].name, []int{at}} }

// fieldNamed returns nil if the file has no such column or run.
func (s *sheet) fieldNamed(name string) *field {
	if at := slices.IndexFunc(s.fields, func(f *field) bool { return strings.EqualFold(f.name, name) }); at >= 0 {
		return s.fields[at]
	}
	if at := slices.IndexFunc(s.columns, func(c column) bool { return strings.EqualFold(c.name, name) }); at >= 0 {
		return s.single(at)
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(s.columns) {
		return s.single(number - 1)
	}
	return nil
}

// sampleSize is how many values show what a column holds.
const sampleSize = 300

// values returns the first cells of a field that are not empty.
func (s *sheet) values(f *field, limit int) (values []string) {
	for _, r := range s.rows {
		for _, at := range f.columns {
			if cell := optional(r.Cell(at)); cell != "" {
				if values = append(values, cell); len(values) == limit {
					return values
				}
			}
		}
	}
	return values
}

// share returns the part of a field's first values that pass a test.
func (s *sheet) share(f *field, test func(string) bool) float64 {
	values, passed := s.values(f, sampleSize), 0
	for _, value := range values {
		if test(value) {
			passed++
		}
	}
	return float64(passed) / float64(max(len(values), 1))
}

// firstUnspaced starts Thai, the first of the scripts that put no spaces between words.
const firstUnspaced = 0x0e00

// isProse also takes those scripts.
func (s *sheet) isProse(f *field) bool {
	return s.share(f, func(cell string) bool {
		return strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r >= firstUnspaced }) &&
			2*len(keyOf(cell)) > len(cell)
	}) >= 0.5
}

// optional trims a cell, and empties one that marks a missing value.
func optional(cell string) string {
	cell = trim(cell)
	if len(cell) <= len("#n/a") && among(`na n/a #n/a nan nat null none - {} [] \n`, strings.ToLower(cell)) {
		return ""
	}
	return cell
}
