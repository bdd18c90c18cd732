package edits

import "strings"

var antonyms = table(`before=after more=less best=worst better=worse higher=lower highest=lowest largest=smallest
	biggest>smallest larger=smaller faster=slower fastest=slowest easiest=hardest easier=harder oldest=youngest
	strongest=weakest stronger=weaker longest=shortest richest=poorest maximum=minimum increase=decrease
	increased=decreased increasing=decreasing rose=fell gained>lost buy=sell bought=sold love=hate
	advantages=disadvantages positive=negative legal=illegal cheap=expensive rich=poor always>never accepted=rejected
	approved>rejected won>lost enable=disable`)

func useAntonym(s *sentence) string {
	if !s.has(opposed) || s.has(negative) ||
		s.mentions("or", "difference", "differences", "versus", "vs", "pros", "cons") {
		return ""
	}
	return s.anywhere(opposed, func(i int) string {
		t := s.tokens[i]
		other := antonyms[t.lower]
		if !t.plain() || s.occurrences(t.lower, other) > 1 || s.yesOrNo(i) || !reverses(s, i) ||
			s.aside(i) || s.at(i-1).in("and") || s.at(i+1).in("and") {
			return ""
		}
		if article := s.at(i - 1); article.in("a", "an") {
			if strings.ContainsRune("aeiou", rune(other[0])) {
				return s.replace(i-1, i, likeCase("an ", article)+other)
			}
			return s.replace(i-1, i, likeCase("a ", article)+other)
		}
		return s.replace(i, i, other)
	})
}

// reverses says whether the word at i has the sense that its antonym is the opposite of.
func reverses(s *sentence, i int) bool {
	before, next := s.at(i-1), s.at(i+1)
	switch s.tokens[i].lower {
	case "before", "after":
		return !next.is(mark|auxiliary) && !next.in("all", "the") && !next.ends("ed") &&
			!before.in("look", "looking", "looks", "named", "go", "going", "went", "life", "sought", "ever", "even")
	case "more", "less":
		return next.in("than") && (isNumber(s.at(i+2)) || s.at(i+2).in("$")) ||
			next.ends("ive", "ful", "ant", "ent", "able", "ous", "ular", "ely") && s.at(i+2).in("than")
	case "best":
		// It is in every tenth question of some datasets, and would crowd out the rest.
		return before.in("the") && !next.is(mark|grammar) && s.pick(4) == 0
	case "better", "worse":
		return next.in("than")
	case "rose", "fell", "gained":
		return isNumber(next) || next.in("$")
	case "lower":
		return next.in("than") || next.is(mark)
	case "love", "hate":
		return before.is(pronoun) || before.in("people")
	case "legal", "illegal":
		return next.is(mark) || next.in("in", "to")
	case "poor", "rich":
		return next.in("people", "countries", "country", "person") || before.in("become", "get") && next.is(mark)
	case "buy", "sell", "bought", "sold": // "a house to buy" is also one to sell
		return !next.is(mark|preposition) && !next.in("out", "off", "back", "up")
	case "won":
		return next.in("the")
	}
	return true
}
