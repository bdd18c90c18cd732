package tokenizer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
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

// spaceRunEnding closes the patterns of GPT-2 and its heirs: a run of spaces leaves its last to the next word.
const spaceRunEnding = `|\s+(?!\S)|\s+`

// maxRegexLength is several times the longest in use. Each \p{L} grows to kilobytes.
const maxRegexLength = 1000

// regexPattern uses Go's engine, which never backtracks, so that no uploaded pattern can take exponential time.
// The one lookahead in common use is done by hand.
func regexPattern(source string) (pattern, error) {
	if len(source) > maxRegexLength {
		return nil, unsupported("regular expression", fmt.Sprintf("%.40s... of %d bytes", source, len(source)))
	}
	head, hasSpaceRun := strings.CutSuffix(source, spaceRunEnding)
	if hasSpaceRun {
		head += `|(\s+)`
	}
	translated, hasLineStart, err := translateRegex(head)
	var re *regexp.Regexp
	if err == nil {
		re, err = regexp.Compile("(?m)" + translated)
	}
	// Oniguruma finds no empty line after a final newline, and spaceRunPattern cannot see behind it.
	if err != nil || (hasLineStart && hasSpaceRun) || ((hasLineStart || hasSpaceRun) && re.MatchString("")) {
		return nil, unsupported("regular expression", source)
	}
	if hasSpaceRun {
		return spaceRunPattern(re), nil
	}
	return func(text string) (matches []span) {
		for _, match := range re.FindAllStringIndex(text, -1) {
			matches = append(matches, span{match[0], match[1]})
		}
		return matches
	}, nil
}

func spaceRunPattern(re *regexp.Regexp) pattern {
	return func(text string) (matches []span) {
		for at := 0; at < len(text); {
			groups := re.FindStringSubmatchIndex(text[at:])
			if groups == nil || groups[1] == 0 {
				break
			}
			match := span{at + groups[0], at + groups[1]}
			if isSpaceRun := groups[len(groups)-1] >= 0; isSpaceRun {
				match.end = spaceRunEnd(text, match.start, match.end)
			}
			matches, at = append(matches, match), match.end
		}
		return matches
	}
}

// spaceRunEnd gives up the last space of a longer run that has text after it.
func spaceRunEnd(text string, start, end int) int {
	_, last := utf8.DecodeLastRuneInString(text[:end])
	if end < len(text) && end-last > start {
		return end - last
	}
	return end
}

// foreignSyntax finds what Go would accept but read differently: flags other than i,
// a bare (?i) after the start, POSIX classes and {n}?.
var foreignSyntax = regexp.MustCompile(`\(\?[a-zA-Z-]*[a-hj-zA-Z]|.\(\?-?i\)|\[:\^?[a-z]+:\]|\{\d+\}\?`)

// translateRegex rewrites Oniguruma's syntax as Go's, and fails where the two mean different things.
func translateRegex(source string) (translated string, hasLineStart bool, err error) {
	if foreignSyntax.MatchString(source) {
		return "", false, errors.ErrUnsupported
	}
	var out strings.Builder
	inSet := false
	for source != "" {
		token := nextRegexToken(source)
		source = source[len(token):]
		switch {
		case token[0] == '\\':
			if token, err = translateEscape(token, inSet); err != nil {
				return "", false, err
			}
		case inSet && (token == "[" || (token == "&" && strings.HasPrefix(source, "&"))):
			return "", false, errors.ErrUnsupported
		case !inSet && token == "^":
			hasLineStart = true
		case !inSet && token == "{" && strings.HasPrefix(source, ","):
			token = "{0"
		case token == "[" || token == "]":
			inSet = token == "["
		}
		out.WriteString(token)
	}
	return out.String(), hasLineStart, nil
}

func nextRegexToken(source string) string {
	if source[0] != '\\' || len(source) == 1 {
		return source[:1]
	}
	if end := strings.IndexByte(source, '}'); end > 2 && source[2] == '{' && strings.Contains("pPx", source[1:2]) {
		return source[:end+1]
	}
	return source[:2]
}

func translateEscape(escape string, inSet bool) (string, error) {
	var members string
	switch escape {
	case `\s`, `\S`, `\p{L}`, `\P{L}`, `\p{N}`, `\P{N}`:
		members = escapeSets()[escape]
	case `\d`:
		members = `\p{Nd}`
	case `\D`:
		members = `\P{Nd}`
	default:
		if len(escape) == 2 && unicode.IsLetter(rune(escape[1])) && !strings.Contains("fnrtvxz", escape[1:]) {
			return "", errors.ErrUnsupported
		}
		return escape, nil
	}
	if inSet {
		return members, nil
	}
	return "[" + members + "]", nil
}

var escapeSets = sync.OnceValue(func() map[string]string {
	return map[string]string{
		`\s`: classSpace.regexSet(false), `\S`: classSpace.regexSet(true),
		`\p{L}`: classLetter.regexSet(false), `\P{L}`: classLetter.regexSet(true),
		`\p{N}`: classNumber.regexSet(false), `\P{N}`: classNumber.regexSet(true),
	}
})

// regexSet lists the class, or everything else, for use between brackets.
func (c class) regexSet(negated bool) string {
	var out strings.Builder
	for r := rune(0); r <= unicode.MaxRune; r++ {
		first := r
		for r <= unicode.MaxRune && c.has(r) != negated {
			r++
		}
		if r > first {
			fmt.Fprintf(&out, `\x{%x}-\x{%x}`, first, r-1)
		}
	}
	return out.String()
}
