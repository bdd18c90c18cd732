package edits

import (
	"slices"
	"strconv"
	"strings"
)

// "one" is left out, since it is as often a pronoun.
var numberWords = map[int]string{
	2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight", 9: "nine", 10: "ten", 11: "eleven",
	12: "twelve", 13: "thirteen", 14: "fourteen", 15: "fifteen", 16: "sixteen", 17: "seventeen", 18: "eighteen",
	19: "nineteen", 20: "twenty", 30: "thirty", 40: "forty", 50: "fifty", 60: "sixty", 70: "seventy", 80: "eighty",
	90: "ninety",
}

var numberValues = func() map[string]int {
	all := map[string]int{}
	for value, word := range numberWords {
		all[word] = value
	}
	return all
}()

const (
	weekdays      = `Monday Tuesday Wednesday Thursday Friday Saturday Sunday`
	months        = `January February March April May June July August September October November December`
	countedThings = `seconds minutes hours days nights weeks months years times people children kids men women students
		friends employees workers members soldiers states countries cities companies books movies songs games things
		ways questions words points percent cents dollars euros pounds miles kilometers meters feet inches items
		tickets rooms cars others`
)

var otherUnits = table(`seconds>hours minutes>hours hours>days days>months weeks>years months>years years>weeks
	miles>feet km>meters kilometers>meters feet>miles inches>feet kg>grams grams>kilograms million=billion
	dollars>cents cents>dollars`)

func isNumber(t token) bool {
	return t.is(spelled|digits) || t.in("hundred", "thousand", "million", "billion", "point", "half")
}

// counts says whether the number at i stands alone and counts something, unlike that of "Windows 10" or "2 1/2".
func (s *sentence) counts(i int) bool {
	before, next := s.at(i-1), s.at(i+1)
	if isNumber(before) || isNumber(next) || isNumber(s.at(i-2)) || isNumber(s.at(i+2)) || !next.plain() {
		return false
	}
	return (i == 0 || before.plain() || before.is(grammar)) &&
		(next.is(counted) || s.tokens[i].is(spelled) && next.ends("s") && !next.is(grammar))
}

func changeNumberForm(s *sentence) string {
	return s.anywhere(digits|spelled, func(i int) string {
		t := s.tokens[i]
		if !s.counts(i) {
			return ""
		}
		if t.is(spelled) {
			return s.replace(i, i, strconv.Itoa(numberValues[t.lower]))
		}
		if value, _ := strconv.Atoi(t.text); numberWords[value] != "" && t.text[0] != '0' {
			return s.replace(i, i, numberWords[value])
		}
		return ""
	})
}

func changeNumber(s *sentence) string {
	if s.mentions("example", "e.g", "say") {
		return ""
	}
	return s.anywhere(digits|spelled|measure, func(i int) string {
		t, other := s.tokens[i], otherNumber(s, i)
		if other == "" || s.aside(i) || s.occurrences(t.lower) > 1 || s.mentions(strings.ToLower(other)) ||
			s.at(i-1).
				in("or", "-", "top") ||
			s.at(i+1).in("or", "-", "ways", "things", "reasons", "examples", "tips", "words", "worth") {
			return ""
		}
		return s.replace(i, i, other)
	})
}

var weekdayList, monthList = strings.Fields(weekdays), strings.Fields(months)

func otherNumber(s *sentence, i int) string {
	t, before, next := s.tokens[i], s.at(i-1), s.at(i+1)
	if day := slices.Index(weekdayList, t.text); day >= 0 {
		if before.is(capital) && !before.is(grammar) || next.is(capital) { // "Black Friday", "Sunday Times"
			return ""
		}
		return weekdayList[(day+2+s.pick(4))%7]
	}
	if month := slices.Index(monthList, t.text); month >= 0 {
		if !before.in("in", "on", "since", "until", "last", "next") || next.is(capital) || next.in("29", "30", "31") {
			return ""
		}
		return monthList[(month+3+s.pick(7))%12]
	}
	if t.is(measure) {
		if !t.plain() || !before.is(digits|spelled) || strings.HasPrefix(next.lower, "old") {
			return ""
		}
		return otherUnits[t.lower]
	}
	if t.is(spelled) {
		if !s.counts(i) || before.in("the", "these", "those") { // "the two sides" only repeats what is known
			return ""
		}
		if numberValues[t.lower] < 6 {
			return likeCase(numberWords[9+s.pick(4)], t)
		}
		return likeCase(numberWords[2+s.pick(2)], t)
	}
	if strings.Trim(t.text, "0123456789.,") != "" || t.text[0] == '0' || t.text == "1" {
		return ""
	}
	if year, _ := strconv.Atoi(t.text); 1500 <= year && year < 2100 && before.in("in", "since", "until", "by") {
		if s.asked(i) { // in a question, a year often means no more than "now"
			return ""
		}
		return strconv.Itoa(year - 4 - s.pick(6))
	}
	if !before.in("$", "£", "€", "₹") && !next.in("%", "million", "billion", "kg", "km") && !s.counts(i) {
		return ""
	}
	// The first digit changes by much, so that neither number is the other rounded.
	return string("456892234"[t.text[0]-'1']) + t.text[1:]
}
