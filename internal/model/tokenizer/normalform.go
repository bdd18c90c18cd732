package tokenizer

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The normal forms take their data from x/text but not its algorithm, which knows newer characters
// than tokenizers does, and inserts U+034F into a run of more than 30 marks.
var (
	nfd  = normalForm(norm.NFD, norm.NFD)
	nfkd = normalForm(norm.NFKD, norm.NFKD)
	nfc  = normalForm(norm.NFC, norm.NFD)
	nfkc = normalForm(norm.NFKC, norm.NFKD)
)

func normalForm(form, decomposition norm.Form) normalizer {
	return func(text string) string {
		if form.QuickSpanString(text) == len(text) {
			return text
		}
		runes := decompose(text, decomposition)
		if form != decomposition {
			runes = compose(runes)
		}
		return string(runes)
	}
}

func decompose(text string, form norm.Form) []rune {
	runes := make([]rune, 0, len(text))
	for i, r := range text {
		if !classDecomposes.has(r) {
			runes = append(runes, r)
			continue
		}
		for _, part := range form.String(text[i : i+utf8.RuneLen(r)]) {
			runes = append(runes, part)
		}
	}
	for start := 0; start < len(runes); start++ {
		end := start
		for end < len(runes) && classReorders.has(runes[end]) {
			end++
		}
		if end-start > 1 {
			slices.SortStableFunc(runes[start:end], func(a, b rune) int {
				return cmp.Compare(combiningClass(a), combiningClass(b))
			})
		}
		start = end
	}
	return runes
}

func combiningClass(r rune) uint8 {
	if !classReorders.has(r) {
		return 0
	}
	return norm.NFD.PropertiesString(string(r)).CCC()
}

// compose applies canonical composition in place.
func compose(runes []rune) []rune {
	pairs := composites()
	out := runes[:0]
	starter := -1
	var previous uint8
	for _, r := range runes {
		current := combiningClass(r)
		if starter >= 0 && r >= utf8.RuneSelf && (starter == len(out)-1 || previous < current) {
			if composite, ok := pairs[[2]rune{out[starter], r}]; ok {
				out[starter] = composite
				continue
			}
		}
		if current == 0 {
			starter = len(out)
		}
		out, previous = append(out, r), current
	}
	return out
}

// composites maps two characters to the one that they compose into.
var composites = sync.OnceValue(func() map[[2]rune]rune {
	pairs := map[[2]rune]rune{}
	for r := range rune(len(classes)) {
		if !classDecomposes.has(r) || !norm.NFC.IsNormalString(string(r)) {
			continue
		}
		if parts := []rune(norm.NFD.String(string(r))); len(parts) > 1 {
			last := len(parts) - 1
			base, _ := utf8.DecodeRuneInString(norm.NFC.String(string(parts[:last])))
			pairs[[2]rune{base, parts[last]}] = r
		}
	}
	return pairs
})
