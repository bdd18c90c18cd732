package studydata

import "cmp"

// Verdict is an answer to "is it correct?" or "is it grammatical?". The values are stored.
type Verdict int8

// The verdicts.
const (
	Unjudged Verdict = iota
	No
	Yes
)

// Answer gives the verdict as JSON has it: nil for Unjudged.
func (v Verdict) Answer() *bool {
	if v == Unjudged {
		return nil
	}
	return new(v == Yes)
}

// Judgment holds both verdicts on a paraphrase.
type Judgment struct {
	Correct     Verdict // it means the same as the original
	Grammatical Verdict
}

// Rating is what one judge said alone, before any consensus.
type Rating struct {
	Judge string // empty where a file does not say who rated
	Judgment
}

// Or fills in the verdicts that are Unjudged from another judgment.
func (j Judgment) Or(other Judgment) Judgment {
	return Judgment{cmp.Or(j.Correct, other.Correct), cmp.Or(j.Grammatical, other.Grammatical)}
}

// Tally holds how often each verdict was given.
type Tally [Yes + 1]int

// Split says whether both answers were given.
func (t Tally) Split() bool { return t[Yes] > 0 && t[No] > 0 }

func (t Tally) majority() Verdict {
	switch {
	case t[Yes] > t[No]:
		return Yes
	case t[No] > t[Yes]:
		return No
	}
	return Unjudged
}

// Votes counts the ratings on each question.
func Votes(ratings []Rating) (correct, grammatical Tally) {
	for _, rating := range ratings {
		correct[rating.Correct]++
		grammatical[rating.Grammatical]++
	}
	return correct, grammatical
}

// Decided returns the recorded consensus, or else the majority of the ratings. A tie stays unjudged.
func (p *Paraphrase) Decided() Judgment {
	correct, grammatical := Votes(p.Ratings)
	return p.Consensus.Or(Judgment{correct.majority(), grammatical.majority()})
}
