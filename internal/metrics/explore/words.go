package explore

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

type tokenKind uint8

const (
	symbolToken tokenKind = iota
	spaceToken
	wordToken
	// characterToken is a letter of a script without spaces. It counts as a word.
	characterToken
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	unicode.Tibetan,
}

const firstUnspacedRune = 0x0E00 // Thai

var asciiKinds = func() (kinds [utf8.RuneSelf]tokenKind) {
	for r := range kinds {
		kinds[r] = kindOf(rune(r))
	}
	return kinds
}()

func kindOf(r rune) tokenKind {
	switch {
	case unicode.IsSpace(r):
		return spaceToken
	case r >= firstUnspacedRune && unicode.In(r, unspacedScripts...) && unicode.IsLetter(r):
		return characterToken
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return wordToken
	}
	return symbolToken
}

// firstToken returns the size and kind of the word, space or symbol that a non-empty text starts with.
func firstToken(text []byte) (size int, kind tokenKind) {
	if text[0] < utf8.RuneSelf {
		size, kind = 1, asciiKinds[text[0]]
	} else {
		var r rune
		r, size = utf8.DecodeRune(text)
		kind = kindOf(r)
	}
	switch {
	case kind == wordToken:
		return endOfWord(text, size), kind
	case kind == spaceToken || size == len(text) || text[size] < utf8.RuneSelf:
		return size, kind
	}
	cluster, _, _, _ := uniseg.FirstGraphemeCluster(text, -1) // keeps accents and emoji whole
	return len(cluster), kind
}

// endOfWord takes in letters, their marks, and an apostrophe between letters.
func endOfWord(text []byte, at int) int {
	for at < len(text) {
		if c := text[at]; c < utf8.RuneSelf && c != '\'' {
			if asciiKinds[c] != wordToken {
				break
			}
			at++
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		if r == '\'' || r == '’' {
			r, _ = utf8.DecodeRune(text[at+size:])
		}
		if kindOf(r) != wordToken && !unicode.IsMark(r) && !unicode.Is(unicode.Join_Control, r) {
			break
		}
		at += size
	}
	return at
}

var caseFolder = cases.Fold() // stateless, unlike the other casers

var asciiLower = func() (lower [256]byte) {
	for c := range utf8.RuneSelf {
		lower[c] = byte(unicode.ToLower(rune(c)))
	}
	return lower
}()

// appendFolded appends text without its differences of letter case and of Unicode form.
func appendFolded(folded []byte, text string) []byte {
	start := len(folded)
	folded = append(folded, text...)
	added, allBits := folded[start:], byte(0)
	for i, c := range added {
		added[i], allBits = asciiLower[c], allBits|c
	}
	if allBits < utf8.RuneSelf {
		return folded
	}
	// Turkish İ folds to an i with a second dot, which nobody types.
	return append(folded[:start], strings.ReplaceAll(caseFolder.String(norm.NFKC.String(text)), "i\u0307", "i")...)
}
