package dataset

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"parascope/internal/dataset/tabular"
)

// profile counts the kinds of value in a column's first rows.
type profile struct {
	filled, distinct int
	prose, words     int // cells of running text; cells with letters that are no URL
	numbers, votes   int
	yes, no          int // labels whose meaning is plain
	telling          int // those of them that say "paraphrase" or the like, and not just yes
	nested           int // lists and objects
	minusOnes        int
	spaceFirst       int // cells that start with a space
	runes            int
	wholeNumbers     bool
	rising           bool
	largest          float64
}

func profileColumn(rows []tabular.Row, column int) profile {
	p := profile{wholeNumbers: true, rising: true}
	seen := make(map[string]bool)
	previous := math.Inf(-1)
	for _, row := range rows {
		cell := trim(row.Cell(column))
		value := parseLabel(cell)
		if value.kind == missingLabel {
			p.minusOnes += countIf(value.number == -1)
			continue
		}
		seen[cell] = true
		p.filled++
		p.nested += countIf(tabular.IsNested(cell))
		p.runes += utf8.RuneCountInString(cell)
		p.spaceFirst += countIf(strings.HasPrefix(row.Cell(column), " "))
		p.yes += countIf(value.plain == Paraphrase)
		p.no += countIf(value.plain == NotParaphrase)
		p.telling += countIf(value.plain == Paraphrase && sameWords[value.key])
		switch value.kind {
		case numberLabel:
			p.numbers++
			p.wholeNumbers = p.wholeNumbers && value.number == math.Trunc(value.number)
			p.rising, previous = p.rising && value.number > previous, value.number
			p.largest = max(p.largest, math.Abs(value.number))
		case votesLabel:
			p.votes++
		default:
			p.words += countIf(strings.ContainsFunc(cell, unicode.IsLetter) && (!strings.Contains(cell, "://") || isProse(cell)))
			p.prose += countIf(value.plain == Unlabelled && isProse(cell))
		}
	}
	p.distinct = len(seen)
	return p
}

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// unspacedScripts put no spaces between words, or have words as long as a phrase.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer,
	unicode.Myanmar, unicode.Tibetan,
}

// isProse reports whether a cell could be a sentence, as an id, a date, a URL or a list could not.
func isProse(cell string) bool {
	letters, unspaced, runes := 0, 0, 0
	for _, r := range cell {
		runes++
		letters += countIf(unicode.IsLetter(r) || unicode.IsMark(r))
		unspaced += countIf(r > unicode.MaxLatin1 && unicode.In(r, unspacedScripts...))
	}
	if tabular.IsNested(cell) || 3*letters < runes {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(cell)
	return unspaced >= 3 ||
		(letters >= 2 && (strings.ContainsFunc(cell, unicode.IsSpace) || unicode.Is(unicode.Sentence_Terminal, last)))
}

func (p profile) isText() bool {
	return 2*p.prose > p.filled
}

func (p profile) isNumeric() bool {
	return 2*(p.numbers+p.votes) > p.filled
}

// isPlainLabel reports whether the values are ones that only a label would have.
func (p profile) isPlainLabel() bool {
	return p.filled > 0 && 5*(p.yes+p.no+p.votes) >= 4*p.filled && (p.numbers <= p.yes+p.no || p.filled >= 20)
}

// isID reports whether the values number the rows. A short rising run after the sentences may be grades instead.
func (p profile) isID(beforeSentences bool) bool {
	return p.numbers > 0 && p.wholeNumbers && p.rising && (p.numbers > 11 || (beforeSentences && p.numbers >= 3))
}

// couldBeLabel reports whether the values are grades, votes or a few categories.
func (p profile) couldBeLabel(beforeSentences bool) bool {
	switch {
	case p.filled == 0:
		return p.minusOnes > 0
	case p.isNumeric():
		return p.largest <= 100 && !p.isID(beforeSentences)
	}
	return p.isPlainLabel() ||
		((p.words > 0 || p.runes <= 2*p.filled) && p.distinct <= 10 && p.runes <= 25*p.filled && (p.distinct < p.filled || p.filled <= 3))
}
