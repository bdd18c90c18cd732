package edits

import "strings"

// affirmed takes the negation out of a contraction, or out of the half that tokenised text puts before "n't".
var affirmed = table(`isn't>is aren't>are wasn't>was weren't>were don't>do doesn't>does didn't>did hasn't>has
	haven't>have hadn't>had can't>can cannot>can couldn't>could won't>will wouldn't>would shouldn't>should`)

var expansions = table(`i'm>i_am you're>you_are we're>we_are they're>they_are i've>i_have we've>we_have
	they've>they_have you've>you_have i'll>i_will we'll>we_will you'll>you_will they'll>they_will he'll>he_will
	she'll>she_will it's>it_is what's>what_is that's>that_is there's>there_is he's>he_is she's>she_is`)

var contractions = func() map[string]string {
	all := map[string]string{}
	for short, long := range expansions {
		all[long] = short
	}
	for short, verb := range affirmed {
		all[verb+" not"] = short
	}
	delete(all, "can not") // may mean "is free not to"
	for _, subject := range []string{"i", "we", "you", "they"} {
		delete(all, subject+" have") // may be the full verb
	}
	return all
}()

// contracted reads a contraction that ends at token i, whether it is one token or two.
func (s *sentence) contracted(i int) (first int, word string) {
	if t := s.tokens[i]; i > 0 && (t.lower == "n't" || t.lower[0] == '\'') {
		return i - 1, s.at(i-1).lower + t.lower
	}
	return i, s.tokens[i].lower
}

func changeContraction(s *sentence) string {
	return s.anywhere(contractible, func(i int) string {
		first, word := s.contracted(i)
		before, next := s.at(first-1), s.at(i+1)
		if next.is(mark) || s.tokens[i].is(capital) && s.tokens[i].text[1:] != s.tokens[i].lower[1:] {
			return ""
		}
		if verb := affirmed[word]; verb != "" {
			switch {
			case before.is(mark|asking) || before.in("and", "or", "but", "so") || next.is(pronoun):
				return "" // "Why don't they" would become "Why do not they"
			case word == "cannot":
				return s.replace(first, i, "can't")
			case verb == "can":
				return s.replace(first, i, "cannot")
			}
			return s.replace(first, i, verb+" not")
		}
		if long := expansions[word]; long != "" {
			if strings.HasSuffix(word, "'s") && !next.in("a", "an", "the", "your", "my", "not", "no", "so", "it") {
				return "" // may stand for "has"
			}
			return s.replace(first, i, likeCase(long, s.at(first)))
		}
		short := contractions[before.lower+" "+word]
		opens := i == 1 || s.at(i-2).is(mark|subordinating) || s.at(i-2).in("but", "said", "think", "so")
		switch {
		case short == "" || next.in("only", "just") || before.text[1:] != before.lower[1:]:
			return ""
		case word != "not" && (!opens || next.is(preposition|auxiliary) || next.in("and", "or", "now", "today")):
			return "" // the verb may end its clause, as in "who I am today"
		}
		return s.replace(i-1, i, likeCase(short, before))
	})
}

func negate(s *sentence) string {
	if s.has(polar) || s.aside(0) {
		return ""
	}
	switch s.count(negative) {
	case 0:
		return addNegation(s)
	case 1:
		return s.anywhere(negative, func(i int) string { return removeNegation(s, i) })
	}
	return ""
}

func removeNegation(s *sentence, i int) string {
	first, word := s.contracted(i)
	verb := affirmed[word]
	if word == "not" && s.at(i-1).is(auxiliary) {
		first, verb = i-1, s.at(i-1).lower
	}
	if verb == "" || s.at(i+1).is(mark) || s.yesOrNo(i) || s.aside(i) || s.mentions("or", "wonder", "care", "help") ||
		verb == "may" || verb == "might" || s.asked(i) && !s.at(s.opening(i)).in("why", "what") {
		return ""
	}
	return s.replace(first, i, likeCase(verb, s.at(first)))
}

// addNegation negates the main verb of a statement, or a question that asks why or what to do.
func addNegation(s *sentence) string {
	if s.mentions("or", "than", "least", "total", "estimated") { // "40 were not hurt" may go with "40 were hurt"
		return ""
	}
	if strings.Contains(s.text, "?") || s.asked(0) {
		verb, subject := s.at(1), s.at(2)
		reverses := s.at(0).in("why") && verb.is(auxiliary) || s.at(0).in("what") && verb.in("should")
		if !reverses || !subject.is(pronoun) && !subject.in("people") || !s.at(3).plain() || s.at(3).is(grammar) ||
			s.at(3).ends("ly") || s.at(3).in("always", "sometimes", "often") || strings.Count(s.text, "?") > 1 {
			return ""
		}
		return s.replace(2, 2, subject.text+" not")
	}
	for i, t := range s.tokens {
		next := s.at(i + 1)
		if t.is(subordinating) {
			return ""
		}
		if !t.is(auxiliary) {
			continue
		}
		var fits bool
		switch t.text {
		case "is", "are", "was", "were", "am":
			fits = next.ends("ed", "ing", "able", "ible") || next.in("a", "an", "the")
		case "has", "have", "had":
			fits = next.in("been") || next.ends("ed")
		case "will", "would", "should":
			fits = (next.in("be") || !next.is(grammar)) && !next.ends("ly") && !s.at(i-1).in("the", "a", "his", "her")
		}
		if !fits || !next.plain() || s.at(i-1).is(mark) || s.at(i-1).in("to") {
			return ""
		}
		return s.replace(i, i, t.text+" not")
	}
	return ""
}
