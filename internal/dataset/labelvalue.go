package dataset

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"parascope/internal/dataset/tabular"
)

// Blank stands for an empty cell among the values of a column.
const Blank = "(empty)"

type labelKind int

const (
	numberLabel labelKind = iota
	votesLabel
	wordLabel
	missingLabel
)

// labelValue is one of the distinct cells of a label column.
type labelValue struct {
	text string
	key  string // the same for different spellings of one label
	kind labelKind
	// plain is what the label means beyond doubt, or Unlabelled.
	plain  Label
	named  bool // the user has said what it means
	number float64
	votes  [2]int
	rows   int
	index  int32 // in its labelSet
}

// Words are in the form that fold gives.
var (
	missingWords = wordSet("na", "nan", "none", "null", "nil", "unlabelled", "unlabeled", "unknown", "missing")
	yesWords     = wordSet(
		"true", "t", "yes", "y", "positive", "pos", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "sì", "vero",
		"verdadeiro", "waar", "tak", "prawda", "истина", "да", "是", "はい", "예",
	)
	noWords = wordSet(
		"false", "f", "no", "n", "negative", "neg", "different", "differentmeaning", "dissimilar", "distinct", "unrelated",
		"mismatch", "inequivalent", "falsch", "nein", "faux", "non", "falso", "não", "onwaar", "nee", "nie", "fałsz", "ложь",
		"нет", "否", "不是", "いいえ", "아니오",
	)
	// sameWords mean a paraphrase, and its opposite after one of the negations.
	sameWords = wordSet(
		"paraphrase", "paraphrases", "paraphrased", "para", "duplicate", "duplicates", "duplicated", "dup", "equivalent",
		"equal", "same", "samemeaning", "similar", "match", "matching",
	)
	negations = []string{"not", "non", "no", "nota", "notthe", "isnot"}

	votesPattern = regexp.MustCompile(`^(?:[(\[]\s*(\d{1,4})\s*[,;]\s*(\d{1,4})\s*[)\]]|(\d{1,4})\s*/\s*(\d{1,4}))$`)
)

func parseLabel(text string) labelValue {
	if text == "" || text == Blank {
		return labelValue{text: Blank, key: Blank, kind: missingLabel, plain: Unlabelled}
	}
	value := labelValue{text: text, kind: wordLabel, plain: Unlabelled}
	const longestLabel = 100
	if len(text) > longestLabel {
		value.key = text
		return value
	}
	text = norm.NFKC.String(text) // full-width digits
	if number, err := tabular.ParseNumber(text); err == nil {
		value.kind, value.number, value.key = numberLabel, number, formatNumber(number)
		switch number {
		case 0, 1:
			value.plain = Label(number)
		case -1:
			value.kind = missingLabel
		}
		return value
	}
	if match := votesPattern.FindStringSubmatch(text); match != nil {
		value.kind, value.key = votesLabel, "("+match[1]+match[3]+","+match[2]+match[4]+")"
		value.votes[0], _ = strconv.Atoi(match[1] + match[3])
		value.votes[1], _ = strconv.Atoi(match[2] + match[4])
		return value
	}

	word := fold(text)
	value.key = cmp.Or(word, text)
	if strings.ContainsAny(text, "0123456789+<>") { // "4" is not "4s" or "<4"
		value.key = strings.ToLower(text)
	}
	switch {
	case missingWords[word] || strings.Trim(text, "-?.—") == "" || text == `\N`:
		value.kind = missingLabel
	case yesWords[word] || sameWords[word] || sameWords[strings.TrimPrefix(word, "is")]:
		value.plain = Paraphrase
	case noWords[word] ||
		slices.ContainsFunc(negations, func(not string) bool { return sameWords[strings.TrimPrefix(word, not)] }):
		value.plain = NotParaphrase
	}
	return value
}

// labelSet numbers the distinct cells of a label column, and counts their rows.
type labelSet struct {
	values  []labelValue
	indexes map[string]int32
}

func (s *labelSet) add(text string) int32 {
	index, known := s.indexes[text]
	if !known {
		text, index = strings.Clone(text), int32(len(s.values))
		s.indexes[text], s.values = index, append(s.values, parseLabel(text))
		s.values[index].index = index
	}
	s.values[index].rows++
	return index
}

// rows counts the rows whose label passes a test.
func (s *labelSet) rows(test func(labelValue) bool) int {
	rows := 0
	for _, value := range s.values {
		if test(value) {
			rows += value.rows
		}
	}
	return rows
}

func (s *labelSet) rowsOf(kind labelKind) int {
	return s.rows(func(v labelValue) bool { return v.kind == kind })
}

// span returns the range of the labels that are numbers or, in a column of votes, of the votes in favour.
func (s *labelSet) span() (low, high float64, found bool) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, value := range s.values {
		if grade, isGrade := value.grade(); isGrade {
			low, high, found = min(low, grade), max(high, grade), true
		}
	}
	if !found {
		return 0, 0, false
	}
	return low, high, true
}

func (v labelValue) grade() (float64, bool) {
	if v.kind == votesLabel {
		return float64(v.votes[0]), true
	}
	return v.number, v.kind == numberLabel
}

// update changes the values that pass a test, and reports whether there were any.
func (s *labelSet) update(test func(labelValue) bool, change func(*labelValue)) (found bool) {
	for i, value := range s.values {
		if test(value) {
			change(&s.values[i])
			found = true
		}
	}
	return found
}

// name gives values the meaning that the user has chosen, whatever they would mean otherwise.
func (s *labelSet) name(test func(labelValue) bool, meaning Label) bool {
	return s.update(test, func(v *labelValue) {
		switch v.named, v.plain = true, meaning; {
		case meaning == Unlabelled:
			v.kind = missingLabel
		case v.number == -1:
			v.kind = numberLabel
		case v.kind == missingLabel:
			v.kind = wordLabel
		}
	})
}

// isOpen is true of a value that usually marks a missing label, but could be the second class.
func (v labelValue) isOpen() bool {
	return v.kind == missingLabel && !v.named && !strings.HasPrefix(v.key, "unlabel")
}

func isMinusOne(v labelValue) bool { return v.number == -1 && !v.named }
