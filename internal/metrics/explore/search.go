package explore

import (
	"bytes"
	"cmp"
	"slices"
)

// foldedText holds every sentence as searches see it, end to end.
type foldedText struct {
	text       []byte
	starts     []int // sentence i is text[starts[i]:starts[i+1]]
	signatures []signature
}

// signature has a bit set for each two bytes in a row. It rules out most sentences without reading them.
type signature struct{ low, high uint64 }

func signatureOf(text []byte) signature {
	const goldenRatio = 0x9E3779B1
	var low, high uint64
	for i := 1; i < len(text); i++ {
		place := (uint32(text[i-1])<<8 | uint32(text[i])) * goldenRatio >> 25
		bit, inHigh := uint64(1)<<(place&63), -uint64(place>>6)
		low, high = low|bit&^inHigh, high|bit&inHigh
	}
	return signature{low, high}
}

func (s signature) covers(other signature) bool { return other.low&^s.low|other.high&^s.high == 0 }

func foldSentences(sentences []string) *foldedText {
	size := 0
	for _, sentence := range sentences {
		size += len(sentence)
	}
	f := &foldedText{make([]byte, 0, size), make([]int, len(sentences)+1), make([]signature, len(sentences))}
	for i, sentence := range sentences {
		f.text = appendFolded(f.text, sentence)
		f.starts[i+1] = len(f.text)
	}
	inParallel(len(sentences), func(from, to int) {
		for i := from; i < to; i++ {
			f.signatures[i] = signatureOf(f.sentence(int32(i)))
		}
	})
	return f
}

func (f *foldedText) sentence(i int32) []byte { return f.text[f.starts[i]:f.starts[i+1]] }

// term is a folded word of a search.
type term struct {
	text      []byte
	signature signature
}

// searchTerms puts the longest word first, since it rules out the most.
func searchTerms(search string) []term {
	words := bytes.Fields(appendFolded(nil, search))
	slices.SortFunc(words, func(a, b []byte) int { return cmp.Or(len(b)-len(a), bytes.Compare(a, b)) })
	var terms []term
	for _, word := range slices.CompactFunc(words, bytes.Equal) {
		terms = append(terms, term{word, signatureOf(word)})
	}
	return terms
}

// holdsAll reports whether each term occurs in one of the two sentences.
func (f *foldedText) holdsAll(a, b int32, terms []term) bool {
	inA, inB := f.signatures[a], f.signatures[b]
	for _, t := range terms {
		if !inA.covers(t.signature) && !inB.covers(t.signature) {
			return false
		}
	}
	for _, t := range terms {
		if !f.holds(a, t) && (a == b || !f.holds(b, t)) {
			return false
		}
	}
	return true
}

func (f *foldedText) holds(sentence int32, t term) bool {
	return f.signatures[sentence].covers(t.signature) && bytes.Contains(f.sentence(sentence), t.text)
}
