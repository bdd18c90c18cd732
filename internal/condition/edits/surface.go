package edits

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// changeCase writes the sentence in lower case, or gives it a first capital if it has none.
func changeCase(s *sentence) string {
	if !s.has(capital) {
		first, size := utf8.DecodeRuneInString(s.text)
		if !unicode.IsLower(first) || first == 'i' && s.has(accented) { // Turkish has two kinds of i
			return ""
		}
		return string(unicode.ToTitle(first)) + s.text[size:]
	}
	if strings.ContainsAny(s.text, "İıΣ") || s.mentions("uppercase", "lowercase", "capitalized", "capitalize") {
		return ""
	}
	for i, t := range s.tokens {
		if t.is(capital) && needsCapitals(s, i) {
			return ""
		}
	}
	return strings.ToLower(s.text)
}

// needsCapitals finds "US", "Polish", "5 MW" and the like, which are something else in lower case.
func needsCapitals(s *sentence, i int) bool {
	t := s.tokens[i]
	_, size := utf8.DecodeRuneInString(t.text)
	if rest := t.text[size:]; rest != strings.ToLower(rest) {
		return t.is(grammar|digits) || s.at(i-1).is(digits) || t.in("cat", "act", "sat", "gate", "aids", "led", "ram")
	}
	return t.in("polish", "turkey")
}

// changeFinalMark drops or adds the last mark. Where only a question mark shows a question, it changes the spacing.
func changeFinalMark(s *sentence) string {
	n := len(s.tokens) - 1
	last, before := s.at(n), s.at(n-1)
	if n == 0 || last.is(mark) && before.is(mark) && !before.in(")", "%") {
		return ""
	}
	opening := s.at(s.opening(n))
	worded := s.isEnglish() && (opening.is(asking) || opening.is(auxiliary) && s.at(s.opening(n)+1).is(pronoun))
	switch {
	case last.in(".", "。", "।"), last.in("?") && worded:
		return s.text[:before.end()]
	case last.in("?", "!", "？", "！", "؟") && before.end() == last.start:
		return s.replace(n, n, " "+last.text)
	case last.in("?", "!", "？", "！", "؟"):
		return s.text[:before.end()] + last.text
	case last.is(mark) || !s.isEnglish():
		return ""
	case s.asked(n):
		return s.text[:last.end()] + "?"
	}
	return s.text[:last.end()] + "."
}

// misspell swaps two letters inside a common word.
func misspell(s *sentence) string {
	if s.mentions("spell", "spelled", "spelling", "word", "pronounce") {
		return ""
	}
	return s.anywhere(common, func(i int) string {
		word := []byte(s.tokens[i].text)
		at := 2 + s.pick(len(word)-4)
		if !s.tokens[i].plain() || word[at] == word[at+1] {
			return ""
		}
		word[at], word[at+1] = word[at+1], word[at]
		return s.replace(i, i, string(word))
	})
}

// Each has at least seven letters, and no swap of two neighbours makes another word, as it would of "complaint".
const commonWords = `according account actually address against agreement already although american analysts android
	announced another anything application attorney authorities available average because becoming beginner believe
	benefits between billion biggest building business businesses campaign changes chemical chicken children college
	companies company compared computer conference continue control countries country currency current currently
	customer customers decision delivery department describe develop development difference differences different
	difficult director earlier earnings economic economy education effective effects election electrical employees
	engineer engineering environment especially evening everyone everything evidence example examples exchange
	executive exercise expected experience explain favorite favourite features federal finance financial following
	foreign foreigner forward friends function general getting girlfriend government happened happens history
	hospital however hundred important improve including increase industry information insurance interest
	interesting international internet interview investigation investment investors knowledge language languages
	learning machine machines management marketing material meaning mechanical medical meeting members message
	messages military million minutes morning national natural network nothing numbers officer officers official
	officials operating opinion outside package parents password payment percent personal physics picture political
	popular position possible practice preparation prepare president pressure previous private probably problem
	problems process product products program programming project property purpose quality quarter question questions
	reading reasons receive received recover relationship remember reported reporters research resources results
	revenue science security service services several similar software someone something sometimes special spokesman
	started starting statement student students studying subject success support technology themselves thinking
	thought thousand through together tomorrow training treatment understand university usually watching weather
	website websites without working writing yesterday yourself`
