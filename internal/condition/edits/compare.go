package edits

import (
	"slices"
	"strconv"
	"strings"
)

// Differences says in what two sentences differ. It describes their wording, and is no verdict on their meaning.
type Differences struct {
	Negation bool // one has a negation and the other none
	Number   bool // one has a number, weekday or month that the other lacks; "3" is "three"
	Name     bool // one has a name that the other lacks
}

// Compare finds the differences between two sentences.
func Compare(a, b string) Differences {
	// Each token is looked for among the other's, so a long text is judged by its beginning.
	const most = 4 * longestSentence
	one, other := read(a[:min(len(a), most)]), read(b[:min(len(b), most)])
	defer one.release()
	defer other.release()
	return Differences{
		Negation: one.has(negative) != other.has(negative),
		Number:   hasOwnNumber(one, other) || hasOwnNumber(other, one),
		Name:     hasOwnName(one, other) || hasOwnName(other, one),
	}
}

// value is the number or date that a token stands for, or "".
func (t token) value() string {
	switch {
	case t.is(spelled):
		return strconv.Itoa(numberValues[t.lower])
	case t.is(digits):
		return strings.ReplaceAll(strings.TrimFunc(t.lower, func(r rune) bool { return 'a' <= r && r <= 'z' || r == '-' }),
			",", "")
	case t.is(measure) && (t.is(capital) && t.lower != "may" || t.in("million", "billion")):
		return t.lower
	}
	return ""
}

func hasOwnNumber(s, other *sentence) bool {
	return s.has(digits|spelled|measure) && slices.ContainsFunc(s.tokens, func(t token) bool {
		value := t.value()
		return value != "" && !slices.ContainsFunc(other.tokens, func(o token) bool {
			return o.lower == value || o.value() == value || value == "1" && o.lower == "one"
		})
	})
}

func hasOwnName(s, other *sentence) bool {
	for i, t := range s.tokens {
		// A capital that opens a sentence shows nothing, unless the name is a known one.
		if !t.proper() || t.is(measure|digits|common) || s.opening(i) == i && (!t.is(named) || t.is(english)) {
			continue
		}
		name := strings.TrimSuffix(t.lower, "'s")
		if !slices.ContainsFunc(other.tokens, func(o token) bool { return strings.TrimSuffix(o.lower, "'s") == name }) {
			return true
		}
	}
	return false
}
