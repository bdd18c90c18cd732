package endpoint

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// choice is a chat model's reply.
type choice struct {
	Message      struct{ Content, Refusal string }
	FinishReason string `json:"finish_reason"`
	Logprobs     struct{ Content []position }
}

type token struct {
	Token   string
	Logprob float64
}

// position is a token that was written, with the likeliest in its place.
type position struct {
	token
	Top []token `json:"top_logprobs"`
}

func (t token) word() string {
	return strings.ToLower(strings.TrimFunc(t.Token, func(r rune) bool {
		return !unicode.IsLetter(r) || r == 'Ġ' // a space, as some servers write it
	}))
}

func (c choice) wasCut() bool { return c.FinishReason == "length" }

const endOfThought = "</think>"

var (
	// The word must stand alone, since "No idea" and "Yes and no" are no verdicts.
	verdictLine = regexp.MustCompile(
		`(?i)^[^\pL\pN]*(?:(?:the )?(?:final )?(?:answer|verdict)(?: is)?[^\pL\pN]+)?(yes|no)[ \t]*(?:[^\pL\pN \t/-]|- |$)`)
	hedge = regexp.MustCompile(`(?i)^[^\pL\pN]*(yes\W+(and |or )?no|no\W+(and |or )?yes)[ \t]*([^\pL\pN \t]|$)`)
)

// verdict finds "yes" or "no" at the start of the reply, or else on its last line.
func (c choice) verdict() (word string, atEnd bool) {
	text := c.Message.Content
	if _, after, found := strings.Cut(text, endOfThought); found {
		text = after
	}
	text = strings.TrimSpace(text)
	for at, line := range []string{text, text[strings.LastIndexByte(text, '\n')+1:]} {
		if match := verdictLine.FindStringSubmatch(line); match != nil && !hedge.MatchString(line) &&
			(at == 0 || !c.wasCut()) {
			return strings.ToLower(match[1]), at > 0
		}
	}
	return "", false
}

// probabilityOfYes weighs yes against no where the verdict stands. Without log-probabilities it is 1 or 0.
func (c choice) probabilityOfYes() (score float64, found bool) {
	word, atEnd := c.verdict()
	if word == "" {
		return 0, false
	}
	written := c.Logprobs.Content
	written = slices.Clone(written[1+slices.IndexFunc(written, func(p position) bool {
		return strings.Contains(p.Token, endOfThought)
	}):])
	if atEnd {
		slices.Reverse(written)
	}
	at := slices.IndexFunc(written, func(p position) bool { return p.word() == word })
	if at < 0 {
		return map[string]float64{"yes": 1}[word], true
	}
	rivals := written[at].Top
	if !slices.ContainsFunc(rivals, func(t token) bool { return t.Token == written[at].Token }) {
		rivals = append(rivals, written[at].token)
	}
	mass, rest, least := map[string]float64{}, 1.0, 1.0
	for _, rival := range rivals {
		p := math.Exp(min(rival.Logprob, 0))
		mass[rival.word()], rest, least = mass[rival.word()]+p, rest-p, min(least, p)
	}
	if mass[word] == 0 {
		return map[string]float64{"yes": 1}[word], true
	}
	// A word that is not listed is no likelier than the last that is, and than all that is left.
	if other := map[string]string{"yes": "no", "no": "yes"}[word]; mass[other] == 0 {
		mass[other] = max(min(least, rest, mass[word]/2), 0)
	}
	return mass["yes"] / (mass["yes"] + mass["no"]), true
}
