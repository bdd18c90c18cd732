package tokenizer

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// span is a range of bytes.
type span struct{ start, end int }

// pattern returns its matches in a text, in order.
type pattern func(text string) []span

type patternSpec struct{ String, Regex *string }

func (s patternSpec) build() (pattern, error) {
	switch {
	case s.Regex != nil:
		return regexPattern(*s.Regex)
	case s.String != nil && *s.String != "":
		return literalPattern(*s.String), nil
	}
	return nil, errors.New("a Replace or Split step has no pattern")
}

func literalPattern(literal string) pattern {
	return func(text string) (matches []span) {
		for at := 0; ; {
			i := strings.Index(text[at:], literal)
			if i < 0 {
				return matches
			}
			at += i + len(literal)
			matches = append(matches, span{at - len(literal), at})
		}
	}
}

// classPattern matches one character at a time.
func classPattern(c class) pattern {
	return func(text string) (matches []span) {
		for i, r := range text {
			if c.has(r) {
				matches = append(matches, span{i, i + utf8.RuneLen(r)})
			}
		}
		return matches
	}
}
