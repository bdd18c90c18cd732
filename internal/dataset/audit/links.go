package audit

import "parascope/internal/dataset"

// link is a distinct pair of sentences, whatever their order, with the rows that list it.
type link struct {
	low, high         int32
	forward, backward int32 // rows in the order low, high, and in the other
	sharedPartners    int32
	labels            [2]bool // whether some row says no, and whether some row says yes
}

func (l link) conflicting() bool { return l.labels[0] && l.labels[1] }

// links is a dataset as a graph of sentences.
type links struct {
	all   []link  // in order of first use
	ofRow []int32 // indexes into all
	index map[uint64]int32
}

func linkKey(a, b int32) uint64 { return uint64(min(a, b))<<32 | uint64(max(a, b)) }

func newLinks(data *dataset.Dataset) *links {
	g := &links{
		all: make([]link, 0, len(data.Pairs)), ofRow: make([]int32, len(data.Pairs)),
		index: make(map[uint64]int32, len(data.Pairs)),
	}
	for row, pair := range data.Pairs {
		key := linkKey(pair.A, pair.B)
		at, known := g.index[key]
		if !known {
			at = int32(len(g.all))
			g.index[key], g.all = at, append(g.all, link{low: min(pair.A, pair.B), high: max(pair.A, pair.B)})
		}
		g.ofRow[row] = at
		if pair.A <= pair.B {
			g.all[at].forward++
		} else {
			g.all[at].backward++
		}
		if pair.Label != dataset.Unlabelled {
			g.all[at].labels[pair.Label] = true
		}
	}
	g.countSharedPartners(len(data.Sentences))
	return g
}

func (g *links) of(row int) *link { return &g.all[g.ofRow[row]] }

type partner struct{ sentence, link int32 }

// countSharedPartners walks, for each link, the partners of the sentence that has fewer. So a sentence with
// very many partners is walked once, and not once for each of them.
func (g *links) countSharedPartners(sentences int) {
	partnersOf := g.partners(sentences)
	markedBy := make([]int32, sentences) // the last sentence, plus 1, whose partner this one is
	for s := range int32(sentences) {
		own := partnersOf(s)
		for _, p := range own {
			markedBy[p.sentence] = s + 1
		}
		for _, p := range own {
			theirs := partnersOf(p.sentence)
			if len(theirs) > len(own) || (len(theirs) == len(own) && p.sentence > s) {
				continue
			}
			shared := 0
			for _, third := range theirs {
				shared += countIf(markedBy[third.sentence] == s+1)
			}
			g.all[p.link].sharedPartners = int32(shared)
		}
	}
}

// partners lists each sentence's partners other than itself, packed into one slice.
func (g *links) partners(sentences int) func(sentence int32) []partner {
	starts := make([]int32, sentences+1)
	for _, l := range g.all {
		if l.low != l.high {
			starts[l.low]++
			starts[l.high]++
		}
	}
	for s := range sentences {
		starts[s+1] += starts[s]
	}
	packed := make([]partner, starts[sentences])
	for at, l := range g.all {
		if l.low != l.high {
			starts[l.low]--
			starts[l.high]--
			packed[starts[l.low]], packed[starts[l.high]] = partner{l.high, int32(at)}, partner{l.low, int32(at)}
		}
	}
	return func(s int32) []partner { return packed[starts[s]:starts[s+1]] }
}
