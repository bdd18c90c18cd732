package crowdstats

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"parascope/internal/base/stats"
	"parascope/internal/crowd/studydata"
)

// longestGram is the longest run of words that PINC looks at.
const longestGram = 4

// grams holds a sentence's distinct runs of 1 to 4 words, as sorted 64-bit hashes.
type grams [longestGram][]uint64

// PINC is the share of a paraphrase's distinct n-grams that the original lacks, averaged over the n from 1 to 4 that
// it is long enough for (Chen and Dolan 2011). ok is false for a paraphrase without words.
func PINC(original, paraphrase string) (pinc float64, ok bool) {
	var from, to grams
	from.read(original)
	to.read(paraphrase)
	return to.pinc(&from)
}

// UsesAnswer reports whether a paraphrase holds every word of the answer shown that its prompt and original lack.
func UsesAnswer(p *studydata.Paraphrase) bool {
	if p.Answer == "" {
		return false
	}
	var answer, asked, written grams
	answer.read(p.Answer)
	asked.read(p.Prompt + " " + p.Original)
	written.read(p.Text)
	telling := slices.DeleteFunc(answer[0], func(word uint64) bool {
		_, found := slices.BinarySearch(asked[0], word)
		return found
	})
	return len(telling) > 0 && lacking(telling, written[0]) == 0
}

// read replaces the grams with those of a sentence, and reuses their memory.
func (g *grams) read(sentence string) {
	g[0] = appendWords(g[0][:0], sentence)
	for n := 1; n < longestGram; n++ {
		g[n] = g[n][:0]
		for i := n; i < len(g[0]); i++ {
			g[n] = append(g[n], stats.Mix(g[n-1][i-n])+g[0][i])
		}
	}
	for n := range g {
		slices.Sort(g[n])
		g[n] = slices.Compact(g[n])
	}
}

func (g *grams) pinc(original *grams) (float64, bool) {
	sum, n := 0.0, 0
	for ; n < longestGram && len(g[n]) > 0; n++ {
		sum += float64(lacking(g[n], original[n])) / float64(len(g[n]))
	}
	return sum / float64(max(n, 1)), n > 0
}

// lacking counts the values of one sorted set that another lacks.
func lacking(values, other []uint64) int {
	missing := 0
	for _, value := range values {
		for len(other) > 0 && other[0] < value {
			other = other[1:]
		}
		if len(other) == 0 || other[0] != value {
			missing++
		}
	}
	return missing
}

// appendWords appends a hash for each word that Python finds with re.findall(r"\w+", sentence.lower()).
func appendWords(words []uint64, sentence string) []uint64 {
	if strings.ContainsAny(sentence, "Σİ") { // the only letters that are not lowered one for one
		sentence = cases.Lower(language.Und).String(sentence)
	}
	word := uint64(0)
	for _, r := range sentence {
		switch {
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '_':
		case 'A' <= r && r <= 'Z' || r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsNumber(r)):
			r = unicode.ToLower(r)
		default:
			if word != 0 {
				words, word = append(words, word), 0
			}
			continue
		}
		word = stats.Mix(word + uint64(r))
	}
	if word != 0 {
		words = append(words, word)
	}
	return words
}
