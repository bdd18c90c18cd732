package studydata

// Decided returns the recorded consensus, or else the majority of the ratings. A tie stays unjudged.
func (p *Paraphrase) Decided() Judgment {
	var correct, grammatical [Yes + 1]int
	for _, rating := range p.Ratings {
		correct[rating.Correct]++
		grammatical[rating.Grammatical]++
	}
	return Judgment{decide(p.Consensus.Correct, correct), decide(p.Consensus.Grammatical, grammatical)}
}

func decide(recorded Verdict, votes [Yes + 1]int) Verdict {
	switch {
	case recorded != Unjudged:
		return recorded
	case votes[Yes] > votes[No]:
		return Yes
	case votes[No] > votes[Yes]:
		return No
	}
	return Unjudged
}
