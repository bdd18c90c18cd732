package studydata

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold makes duplicates equal: sentences that differ only in letter case, in the amount and kind of space between
// their words, or in how Unicode spells an accent. Punctuation counts, and "a part" is not "apart".
func Fold(text string) string {
	folded := make([]byte, 0, 128)
	for i := range len(text) {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			return strings.Join(strings.Fields(norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))), " ")
		case 'A' <= c && c <= 'Z':
			folded = append(folded, c+'a'-'A')
		case c != ' ' && (c < '\t' || c > '\r'):
			folded = append(folded, c)
		case len(folded) > 0 && folded[len(folded)-1] != ' ':
			folded = append(folded, ' ')
		}
	}
	return strings.TrimSuffix(string(folded), " ")
}
