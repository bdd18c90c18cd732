package tokenizer

import (
	_ "embed" // for unicode.txt
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Python's tokenizers mixes several versions of Unicode, and Go's changes with each release,
// so the character classes come from a table made by asking that library.
//
//go:embed unicode.txt
var unicodeText string

// class is a set of character classes.
type class uint16

const (
	classControl     class = 1 << iota // dropped by BertNormalizer
	classChinese                       // set apart by BertNormalizer
	classNonspacing                    // an accent to BertNormalizer
	classMark                          // an accent to StripAccents
	classPunctuation                   // includes the ASCII symbols
	classWord                          // \w
	classDigit                         // a digit to the Digits pre-tokenizer
	classLetter                        // \p{L}
	classNumber                        // \p{N}
	classDecomposes                    // changed by NFKD
	classReorders                      // has a combining class
	classExtends                       // joins the grapheme before it
	classPrepends                      // joins the grapheme after it
	classUpper                         // changed by lowercasing
	classSpace                         // \s
)

var classNames = map[string]class{
	"control": classControl, "chinese": classChinese, "nonspacing": classNonspacing, "mark": classMark,
	"punctuation": classPunctuation, "word": classWord, "digit": classDigit, "letter": classLetter,
	"number": classNumber, "decomposes": classDecomposes, "reorders": classReorders,
	"extends": classExtends, "prepends": classPrepends,
}

var (
	classes   [unicode.MaxRune + 1]class
	lowercase = map[rune]string{}
)

// loadUnicode fills classes and lowercase. Load calls it, so that commands without a tokenizer do not pay for it.
var loadUnicode = sync.OnceFunc(func() {
	for line := range strings.Lines(unicodeText) {
		name, entries, _ := strings.Cut(line, " ")
		for entry := range strings.FieldsSeq(entries) {
			if name == "lowercase" {
				addLowercase(entry)
			} else if c, ok := classNames[name]; ok {
				addRange(entry, c)
			}
		}
	}
	for _, span := range unicode.White_Space.R16 {
		for r := span.Lo; r <= span.Hi; r += span.Stride {
			classes[r] |= classSpace
		}
	}
})

// addRange reads "41-5a" or "aa".
func addRange(entry string, c class) {
	first, last, isRange := strings.Cut(entry, "-")
	if !isRange {
		last = first
	}
	for r, end := hexRune(first), hexRune(last); r <= end; r++ {
		classes[r] |= c
	}
}

// addLowercase reads "41>61" or "130>69+307".
func addLowercase(entry string) {
	from, to, _ := strings.Cut(entry, ">")
	upper := hexRune(from)
	classes[upper] |= classUpper
	for digits := range strings.SplitSeq(to, "+") {
		lowercase[upper] += string(hexRune(digits))
	}
}

func hexRune(digits string) rune {
	r, err := strconv.ParseInt(digits, 16, 32)
	if err != nil {
		panic("tokenizer: the embedded unicode.txt is damaged: " + err.Error())
	}
	return rune(r)
}

// has reports whether r is in any of the classes in c.
func (c class) has(r rune) bool { return classes[r]&c != 0 }

// occursIn reports whether any character of text is in any of the classes in c.
func (c class) occursIn(text string) bool {
	for _, r := range text {
		if c.has(r) {
			return true
		}
	}
	return false
}

// removeFrom drops the characters that are in any of the classes in c.
func (c class) removeFrom(text string) string {
	if !c.occursIn(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if c.has(r) {
			return -1
		}
		return r
	}, text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// toLower works a character at a time, so a final Σ becomes σ.
func toLower(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		if classUpper.has(r) {
			out.WriteString(lowercase[r])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
