package crowdstats

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/crowd/studydata"
)

// aliases replaces the ids of a study's workers, judges and submissions with numbers, given in order of first
// appearance. A platform's ids can lead to a person, and a submission's id often holds its worker's.
// A nil aliases keeps every id.
type aliases struct {
	workers, judges, submissions series
}

type series map[string]string

func (s series) add(prefix, id string) {
	if _, known := s[id]; !known && id != "" {
		s[id] = prefix + strconv.Itoa(len(s)+1)
	}
}

// newAliases numbers the ids of a study.
func newAliases(study *studydata.Study) *aliases {
	a := &aliases{series{}, series{}, series{}}
	for i := range study.Paraphrases {
		p := &study.Paraphrases[i]
		a.workers.add("worker", p.Worker)
		a.submissions.add("submission", p.Submission)
		for _, rating := range p.Ratings {
			a.judges.add("judge", rating.Judge)
		}
	}
	for _, stint := range study.Stints {
		a.workers.add("worker", stint.Worker)
	}
	return a
}

// worker returns what a worker is called.
func (a *aliases) worker(id string) string {
	if a == nil {
		return id
	}
	return a.workers[id]
}

// paraphrase returns a copy with its ids replaced, also where a worker pasted one into the text.
func (a *aliases) paraphrase(p studydata.Paraphrase) studydata.Paraphrase {
	if a == nil {
		return p
	}
	p.Worker, p.Submission, p.Ratings = a.workers[p.Worker], a.submissions[p.Submission], slices.Clone(p.Ratings)
	for i := range p.Ratings {
		p.Ratings[i].Judge = a.judges[p.Ratings[i].Judge]
	}
	p.Text, p.Prompt = a.scrub(p.Text), a.scrub(p.Prompt)
	return p
}

// longToken is too long to be a worker's id and an ordinary number or word at once, provided that it has a digit.
var longToken = regexp.MustCompile(`[\w-]{8,}`)

func (a *aliases) scrub(text string) string {
	const digits = "0123456789"
	if !strings.ContainsAny(text, digits) {
		return text
	}
	return longToken.ReplaceAllStringFunc(text, func(token string) string {
		if alias, known := a.workers[token]; known && strings.ContainsAny(token, digits) {
			return alias
		}
		return token
	})
}
