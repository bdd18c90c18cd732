package edits

import (
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// token is a word, a number or a single mark. "don't", "3.5" and "well-known" are one each.
type token struct {
	text, lower string
	start       int
	class       class
}

func (t token) end() int                { return t.start + len(t.text) }
func (t token) is(c class) bool         { return t.class&c != 0 }
func (t token) in(words ...string) bool { return slices.Contains(words, t.lower) }

// plain says whether it is a word without capitals.
func (t token) plain() bool { return !t.is(mark | capital | digits) }

// ends says whether it is a longer word with one of these endings.
func (t token) ends(endings ...string) bool {
	return slices.ContainsFunc(endings, func(e string) bool {
		return len(t.lower) > len(e)+1 && strings.HasSuffix(t.lower, e)
	})
}

type sentence struct {
	text    string
	tokens  []token
	classes class // of all its tokens
}

// Most sentences are read only to be skipped, and allocating their tokens would cost more than reading them.
var spare = sync.Pool{New: func() any { return new(sentence) }}

func (s *sentence) release() { spare.Put(s) }

func read(text string) *sentence {
	s := spare.Get().(*sentence)
	*s = sentence{text: text, tokens: s.tokens[:0]}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if unicode.IsSpace(r) {
			at += size
			continue
		}
		end, shape := scanWord(text, at)
		if end == at {
			end, shape = at+size, mark
		}
		t := token{text: text[at:end], lower: text[at:end], start: at}
		if shape&(capital|accented) != 0 {
			t.lower = strings.ReplaceAll(strings.ToLower(t.text), "’", "'")
		}
		t.class = shape | lexicon[t.lower]
		if t.is(capital) && len(s.tokens) > 0 { // "Los Angeles"
			t.class &^= foreign
		}
		s.tokens, s.classes, at = append(s.tokens, t), s.classes|t.class, end
	}
	return s
}

func scanWord(text string, start int) (end int, shape class) {
	for end = start; end < len(text); {
		if c := text[end]; 'a' <= c && c <= 'z' {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		switch {
		case r == ' ':
			return end, shape
		case unicode.IsUpper(r):
			shape |= capital
		case unicode.IsDigit(r):
			shape |= digits
		case !inWord(r) && !joins(r, text[start:end], text[end+size:]):
			return end, shape
		case r == '_' || r == '@':
			shape |= code
		}
		if r >= utf8.RuneSelf {
			shape |= accented
		}
		end += size
	}
	return end, shape
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// joins says whether a mark is part of the word before and after it.
func joins(r rune, before, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case !inWord(next):
		return false
	case before == "": // the "'s" of tokenised text
		return r == '\'' && slices.ContainsFunc(clitics, func(c string) bool { return strings.HasPrefix(after, c) })
	case r == ',' || r == ':':
		return unicode.IsDigit(next) && unicode.IsDigit(rune(before[len(before)-1]))
	}
	return strings.ContainsRune("'’-./&_@", r)
}

var clitics = []string{"s ", "re ", "m ", "ve ", "ll ", "d "}

// at returns an empty mark outside the sentence.
func (s *sentence) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{class: mark}
	}
	return s.tokens[i]
}

func (s *sentence) has(c class) bool { return s.classes&c != 0 }

func (s *sentence) count(c class) (n int) {
	for i := range s.tokens {
		if s.tokens[i].is(c) {
			n++
		}
	}
	return n
}

func (s *sentence) occurrences(words ...string) (n int) {
	for i := range s.tokens {
		if slices.Contains(words, s.tokens[i].lower) {
			n++
		}
	}
	return n
}

func (s *sentence) mentions(words ...string) bool { return s.occurrences(words...) > 0 }

// span is the text from token first to token last.
func (s *sentence) span(first, last int) string {
	return s.text[s.tokens[first].start:s.tokens[last].end()]
}

// replace puts text in the place of the tokens from first to last.
func (s *sentence) replace(first, last int, text string) string {
	return s.text[:s.tokens[first].start] + text + s.text[s.tokens[last].end():]
}

// pick chooses a number below n from the text, so that a test does not always make the same change.
func (s *sentence) pick(n int) int { return int(crc32.ChecksumIEEE([]byte(s.text)) >> 1 % uint32(n)) }

// anywhere tries an edit at each token of a class, and returns one of those that apply.
func (s *sentence) anywhere(c class, edit func(i int) string) string {
	if !s.has(c) {
		return ""
	}
	var found []string
	for i := range s.tokens {
		if s.tokens[i].is(c) {
			if edited := edit(i); edited != "" {
				found = append(found, edited)
			}
		}
	}
	if len(found) == 0 {
		return ""
	}
	return found[s.pick(len(found))]
}

// opening returns the first word of the sentence that token i is in, for a text may hold several.
func (s *sentence) opening(i int) int {
	for i > 0 && !s.at(i-1).in(".", "?", "!") {
		i--
	}
	for i < len(s.tokens)-1 && s.tokens[i].is(mark) {
		i++
	}
	return i
}

// asked says whether token i is in a question.
func (s *sentence) asked(i int) bool {
	if s.at(s.opening(i)).is(auxiliary) || s.at(s.opening(i)).in("what", "why", "how", "which", "who", "where") {
		return true
	}
	return strings.Contains(s.text[s.tokens[i].start:], "?")
}

// yesOrNo says whether token i may be in a question that its opposite also asks, as "Is it open?" and "Is it shut?" do.
func (s *sentence) yesOrNo(i int) bool {
	return s.mentions("whether") || s.asked(i) && !s.at(s.opening(i)).is(asking)
}

// aside says whether token i is in brackets, or in a text that tells a story around its question. A detail there can
// change and leave the question what it was.
func (s *sentence) aside(i int) bool {
	before := s.text[:s.tokens[i].start]
	if strings.Count(before, "(") > strings.Count(before, ")") {
		return true
	}
	return strings.Contains(s.text, "?") && s.opening(len(s.tokens)-1) > s.opening(0)
}

func (s *sentence) isEnglish() bool {
	ours, words := s.count(english), len(s.tokens)-s.count(mark)
	return ours > 2*s.count(foreign) && ours*12 >= words && s.count(accented)*4 <= words
}

// likeCase gives a word the first capital of the one that it replaces.
func likeCase(word string, old token) string {
	if old.is(capital) {
		return strings.ToUpper(word[:1]) + word[1:]
	}
	return word
}
