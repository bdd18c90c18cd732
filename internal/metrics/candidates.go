package metrics

import (
	"cmp"
	"iter"
	"slices"
)

// Candidate is a sentence that a query is scored against, with the query first.
type Candidate struct {
	Score    float64
	Sentence int32
	Label    Label // NotParaphrase for a stranger
	Stranger bool
}

// Queries yields every sentence with its candidates, the highest score first. The slice is reused.
func (s Scores) Queries() iter.Seq2[int32, []Candidate] {
	return func(yield func(int32, []Candidate) bool) {
		partners, starts := s.partners()
		var own []Candidate
		strangers := s.Cases[Strangers].Cases
		for query := range int32(len(s.Identical)) {
			var theirs []Case
			theirs, strangers = cutQuery(strangers, query)
			own = own[:0]
			for _, at := range partners[starts[query]:starts[query+1]] {
				own = append(own, s.Pairs[at].partnerOf(query))
			}
			if own = arrange(own, theirs); !yield(query, own) {
				return
			}
		}
	}
}

// Candidates returns those of one query, as Queries does.
func (s Scores) Candidates(query int32) []Candidate {
	var partners []Candidate
	for _, pair := range s.Pairs {
		if (pair.A == query) != (pair.B == query) {
			partners = append(partners, pair.partnerOf(query))
		}
	}
	all := s.Cases[Strangers].Cases
	from, _ := slices.BinarySearchFunc(all, query, func(c Case, query int32) int { return cmp.Compare(c.A, query) })
	strangers, _ := cutQuery(all[from:], query)
	return arrange(partners, strangers)
}

func (p Pair) partnerOf(query int32) Candidate {
	if p.A == query {
		return Candidate{Score: p.Original, Sentence: p.B, Label: p.Label}
	}
	return Candidate{Score: p.Reversed, Sentence: p.A, Label: p.Label}
}

// partners lists the pairs that each query is in, with a counting sort. Those of q are all[starts[q]:starts[q+1]].
func (s Scores) partners() (all, starts []int32) {
	starts = make([]int32, len(s.Identical)+2)
	for _, pair := range s.Pairs {
		if pair.A != pair.B {
			starts[pair.A+2]++
			starts[pair.B+2]++
		}
	}
	for i := range s.Identical {
		starts[i+2] += starts[i+1]
	}
	all = make([]int32, starts[len(starts)-1])
	for at, pair := range s.Pairs {
		if pair.A != pair.B {
			all[starts[pair.A+1]], all[starts[pair.B+1]] = int32(at), int32(at)
			starts[pair.A+1]++
			starts[pair.B+1]++
		}
	}
	return all, starts
}

// arrange turns a query's partners, as often as the dataset has them, and its strangers into its candidates.
func arrange(partners []Candidate, strangers []Case) []Candidate {
	candidates := distinctPartners(partners)
	for _, stranger := range strangers {
		candidates = append(candidates, Candidate{stranger.Score, stranger.B, NotParaphrase, true})
	}
	slices.SortFunc(candidates, func(a, b Candidate) int {
		switch {
		case a.Score > b.Score:
			return -1
		case a.Score < b.Score:
			return 1
		}
		return int(a.Sentence - b.Sentence)
	})
	return candidates
}

// distinctPartners keeps each partner once, with its label if any row gives one, and drops those that have both labels.
func distinctPartners(partners []Candidate) []Candidate {
	if len(partners) < 2 {
		return partners
	}
	slices.SortFunc(partners, func(a, b Candidate) int { return int(a.Sentence - b.Sentence) })
	kept := partners[:0]
	for rest := partners; len(rest) > 0; {
		partner, conflict := rest[0], false
		for rest = rest[1:]; len(rest) > 0 && rest[0].Sentence == partner.Sentence; rest = rest[1:] {
			if label := rest[0].Label; label != Unlabelled {
				conflict = conflict || partner.Label != Unlabelled && partner.Label != label
				partner.Label = label
			}
		}
		if !conflict {
			kept = append(kept, partner)
		}
	}
	return kept
}
