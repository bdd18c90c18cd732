package importer

import (
	"regexp"
	"strconv"
	"strings"

	"parascope/internal/dataset/tabular"
)

// Meaning is what a value in a column of verdicts says.
type Meaning string

// The meanings.
const (
	Yes  Meaning = "yes"
	No   Meaning = "no"
	None Meaning = "none" // it gives no verdict
	// Other is a label, in a list of them, that means no unless another label in the list means yes.
	Other Meaning = "other"
)

// wordOf makes equal the spellings of one value, such as "Yes" and "yes", or 1 and 1.0.
func wordOf(value string) string {
	if value = trim(plainForm(value)); isNumber(value) {
		number, _ := tabular.ParseNumber(value)
		return strconv.FormatFloat(number+0, 'g', -1, 64)
	}
	return labelKey(value)
}

func isNumber(cell string) bool {
	_, err := tabular.ParseNumber(cell)
	return err == nil
}

// These answer whatever a column asks.
const (
	anyYes = "1 true t yes y wahr ja vrai oui verdadero sí"
	anyNo  = "0 false f no n falsch nein faux non falso"
)

func isYesOrNo(word string) bool { return among(anyYes+" "+anyNo, word) }

var (
	yesWords = map[Role]string{Correct: "same paraphrase equivalent", Grammatical: "grammatical fluent"}
	noWords  = map[Role]string{
		Correct: "different notparaphrase nonparaphrase notequivalent notsame", Grammatical: "ungrammatical",
	}

	negation = regexp.MustCompile(
		`\b(?:no|not|non|never|cannot|unsure|partly|partially|somewhat|almost|whether)\b|n['’]t\b|\?`)
	differs = regexp.MustCompile(
		`^(?:no paraphrase|not a paraphrase|(?:a )?different meanings?|not the same meaning)\b`)
	meansTheSame  = regexp.MustCompile(`\b(?:same meaning|means? the same)\b`)
	ungrammatical = regexp.MustCompile(`\b(?:un|not )grammatical$`)
)

// plainMeaning returns what a word or a phrase says beyond doubt, or "".
func plainMeaning(role Role, word string) Meaning {
	key := keyOf(word)
	if strings.ContainsAny(word, "0123456789?") {
		key = word
	}
	switch {
	case optional(word) == "":
		return None
	case among(anyYes+" correct valid "+yesWords[role], key):
		return Yes
	case among(anyNo+" incorrect notcorrect wrong invalid "+noWords[role], key):
		return No
	case among("? unjudged unlabelled unlabeled", key):
		return None
	}
	aboutMeaning, _, _ := strings.Cut(word, " but ")
	same := meansTheSame.MatchString(aboutMeaning) && !negation.MatchString(aboutMeaning)
	switch {
	case role == Correct && differs.MatchString(word):
		return No
	case role == Correct && same:
		return Yes
	case role == Correct:
		return ""
	case ungrammatical.MatchString(word):
		return No
	case strings.HasSuffix(word, " grammatical") && !negation.MatchString(word):
		return Yes
	case !strings.Contains(word, "gramma") && (same || differs.MatchString(word)):
		return None
	}
	return ""
}
