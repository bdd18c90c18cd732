package edits

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Case is a pair with its right verdict.
type Case struct {
	A, B string
	Same bool
}

// Custom is one of a team's own tests.
type Custom struct {
	Name         string
	same         bool
	fixed        []Case
	replacements [][2]string
}

// Cases returns the test's pairs. A template or a plain list ignores both arguments. Replacements take the first
// most sentences to which one of them applies.
func (c Custom) Cases(sentences iter.Seq[string], most int) []Case {
	if c.replacements == nil || most <= 0 {
		return slices.Clone(c.fixed)
	}
	var cases []Case
	for text := range sentences {
		for _, r := range c.replacements {
			if edited := replaceWords(text, r[0], r[1]); edited != text {
				cases = append(cases, Case{text, edited, c.same})
				break
			}
		}
		if len(cases) == most {
			break
		}
	}
	return cases
}

// replaceWords replaces old wherever it is not part of a longer word.
func replaceWords(text, old, replacement string) string {
	var edited strings.Builder
	done := 0
	for from := 0; ; {
		at := strings.Index(text[from:], old)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(old)
		from = start + 1
		if !insideWord(text, start) && !insideWord(text, end) {
			edited.WriteString(text[done:start] + replacement)
			done, from = end, end
		}
	}
	if done == 0 {
		return text
	}
	return edited.String() + text[done:]
}

// These scripts put no spaces between words, or none before a particle.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer,
	unicode.Myanmar, unicode.Tibetan,
}

func insideWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	spaced := func(r rune) bool { return inWord(r) && r != 'ー' && !unicode.In(r, unspaced...) }
	return spaced(before) && spaced(after)
}
