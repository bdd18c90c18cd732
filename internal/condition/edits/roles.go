package edits

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// After these, "from A to B" has a direction. It has none after "ranges" or "the distance".
	directedWords = `go going went travel traveling travelling traveled move moving moved fly flying flew flight flights
		drive driving drove train switch switching switched change changing changed convert converting converted
		transfer transferring transferred migrate migrating migrated immigrate send sending sent ship shipping shipped
		import export copy translate upgrade shift shifting relocate relocating trip rose fell increased decreased
		dropped grew raised cut reduced lowered jumped climbed slipped soared surged slid declined up down shifted`
	comparatives = `better worse bigger smaller larger faster slower cheaper richer poorer stronger weaker older younger
		higher lower harder easier safer hotter colder taller heavier smarter more less`
	oneWayVerbs = `bought acquired sued defeated beat attacked invaded accused told killed hired fired paid owns hates
		replaced criticized attack invade defeat hate acquire conquer conquered support supports attacks invades
		love help helped buy kill sue dislike fear betray accuse owe urged asked blamed warned succeeded
		succeeds defeats beats buys dominate colonize prefer admire trust`
	influences = `effect effects impact influence affect affects`
)

// phrase is a run of tokens that can move as a whole.
type phrase struct {
	first, last int
	kind        class // capital for a name, digits for an amount, and 0 for a common noun
}

// phraseFrom reads the phrase that starts at i, if it clearly ends.
func (s *sentence) phraseFrom(i int) (p phrase, ok bool) {
	p = phrase{first: i, last: i}
	if s.at(i).in("the", "a", "an", "my", "$") {
		p.last++
	}
	switch head := s.at(p.last); {
	case head.is(measure) && head.is(capital), head.is(capital) && strings.Contains(head.text, "."):
		return p, false // "ruled Friday" has no object, and "U.S." would leave its last dot behind
	case head.is(capital) && (head.proper() || head.text == "US"):
		p.kind = capital
		for s.at(p.last+1).proper() || s.at(p.last+1).is(digits) {
			p.last++
		}
	case head.is(digits):
		p.kind = digits
		for s.at(p.last+1).in("%", "percent", "million", "billion", "cents") {
			p.last++
		}
	case !head.plain() || head.is(grammar) || head.ends("ly"):
		return p, false
	}
	return p, true
}

// closed says whether nothing after the phrase belongs to it.
func (s *sentence) closed(p phrase) bool {
	next := s.at(p.last + 1)
	if next.in(",", ".") {
		return !s.at(p.last + 2).proper()
	}
	return next.in("", "?", "!", "in", "on", "for", "by", "with", "without", "using", "via", "at", "when", "after",
		"during", "last", "if", "that")
}

// exchange swaps phrase a with the one that starts at token second, if they are of one kind.
func (s *sentence) exchange(a phrase, second int) string {
	b, ok := s.phraseFrom(second)
	if !ok || a.kind != b.kind || !s.closed(b) {
		return ""
	}
	one, other := s.span(a.first, a.last), s.span(b.first, b.last)
	if strings.EqualFold(s.at(a.last).text, s.at(b.last).text) || s.at(b.last).in("another", "next", "others") ||
		a.first == 0 && (a.kind != capital || s.at(0).is(grammar) || s.at(b.first).is(grammar)) {
		return ""
	}
	return s.replace(a.first, b.last, other+s.text[s.at(a.last).end():s.at(b.first).start]+one)
}

func swapRoles(s *sentence) string {
	if !s.has(directed|comparative|acting) ||
		s.mentions("versa", "or", "distance", "far", "long", "between", "back", "range", "ranging", "ranged",
			"nothing", "anything", "something") {
		return ""
	}
	return s.anywhere(directed|comparative|acting, func(i int) string {
		switch t := s.tokens[i]; {
		case t.is(directed):
			if s.mentions("safe", "possible", "route") { // as true of the way back
				return ""
			}
			return swapEnds(s, i)
		case s.yesOrNo(i):
			return ""
		case t.in("effect", "effects", "impact", "influence") && s.at(i+1).in("of"):
			if a, ok := s.phraseFrom(i + 2); ok && s.at(a.last+1).in("on") {
				return s.exchange(a, a.last+2)
			}
		case t.is(acting) && t.plain():
			if a, ok := s.subjectBefore(i); ok && (a.kind == capital || t.in("affect", "affects", "influence")) {
				return s.exchange(a, i+1)
			}
		case t.is(comparative):
			return swapCompared(s, i)
		}
		return ""
	})
}

// swapEnds handles "move from A to B", "move to B from A" and "convert A into B".
func swapEnds(s *sentence, verb int) string {
	for i := verb; i < verb+10; i++ {
		var links []string
		switch t := s.at(i); {
		case t.in("from"):
			links = []string{"to"}
		case t.in("to"):
			links = []string{"from"}
		case t.in("convert", "converting", "translate"):
			links = []string{"to", "into"}
		default:
			continue
		}
		if a, ok := s.phraseFrom(i + 1); ok && slices.Contains(links, s.at(a.last+1).lower) {
			year, _ := strconv.Atoi(s.at(a.last).text)
			if a.kind == 0 && s.at(i).in("to") || a.kind != digits && i > verb+5 || 1500 < year && year < 2100 {
				// "to" may begin a verb, a far "from" may belong to another, and years have one order.
				return ""
			}
			return s.exchange(a, a.last+2)
		}
	}
	return ""
}

// swapCompared handles "A is better than B" and "Why is A more useful than B".
func swapCompared(s *sentence, i int) string {
	than := i + 1
	if s.at(i).in("more", "less") {
		than++
	}
	if !s.at(than).in("than") {
		return ""
	}
	for s.at(i-1).in("is", "are", "so", "much", "considered") {
		i--
	}
	if a, ok := s.subjectBefore(i); ok && a.kind != digits && !s.at(a.first-1).in("it", "there") {
		return s.exchange(a, than+1)
	}
	return ""
}

// subjectBefore reads the phrase that ends before token i, if it clearly opens a clause.
func (s *sentence) subjectBefore(i int) (phrase, bool) {
	for first := max(0, i-4); first < i; first++ {
		before := s.at(first - 1)
		opens := first == 0 || before.in("that", "if", "when") ||
			before.is(auxiliary) && s.at(first-2).in("why", "how", "when")
		if p, ok := s.phraseFrom(first); ok && opens && p.last == i-1 {
			return p, true
		}
	}
	return phrase{}, false
}
