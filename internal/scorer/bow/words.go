package bow

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// vocabulary numbers words in order of first use.
type vocabulary struct {
	ids  map[string]int32
	word []byte // reused between words
}

// appendWords appends the ids of what Python finds with re.findall(r"\b\w\w+\b", sentence.lower()).
func (v *vocabulary) appendWords(ids []int32, sentence string) []int32 {
	word, letters := v.word[:0], 0
	for i, r := range sentence {
		if r < utf8.RuneSelf {
			if lower := asciiWordBytes[r]; lower != 0 {
				word = append(word, lower)
				letters++
				continue
			}
		} else if unicode.IsLetter(r) || unicode.IsNumber(r) {
			word = utf8.AppendRune(word, lowerAt(sentence, i, r))
			letters++
			// Python lowers İ to i and a combining dot, and the dot ends the word.
			if r != 'İ' {
				continue
			}
		}
		if letters >= 2 {
			ids = append(ids, v.id(word))
		}
		word, letters = word[:0], 0
	}
	if letters >= 2 {
		ids = append(ids, v.id(word))
	}
	v.word = word
	return ids
}

func (v *vocabulary) id(word []byte) int32 {
	id, known := v.ids[string(word)]
	if !known {
		id = int32(len(v.ids))
		v.ids[string(word)] = id
	}
	return id
}

// asciiWordBytes holds the lower case of each ASCII word character, and 0 for the others.
var asciiWordBytes = func() (table [utf8.RuneSelf]byte) {
	for r := range rune(utf8.RuneSelf) {
		if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			table[r] = byte(unicode.ToLower(r))
		}
	}
	return table
}()

// lowerAt lowers the rune r found at text[i], with Unicode's rule for a sigma that ends a word.
func lowerAt(text string, i int, r rune) rune {
	if r != 'Σ' {
		return unicode.ToLower(r)
	}
	before, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(text[:i], isCaseIgnorable))
	after, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text[i+len("Σ"):], isCaseIgnorable))
	if isCased(before) && !isCased(after) {
		return 'ς'
	}
	return 'σ'
}

func isCased(r rune) bool {
	return unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

func isCaseIgnorable(r rune) bool {
	const insideWords = "'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a"
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) ||
		strings.ContainsRune(insideWords, r)
}
