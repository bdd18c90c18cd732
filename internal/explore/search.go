package explore

import (
	"bytes"
	"cmp"
	"slices"
)

// foldedText holds every sentence as searches see it, end to end.
type foldedText struct {
	text   []byte
	starts []int // sentence i is text[starts[i]:starts[i+1]]
}

func foldSentences(sentences []string) *foldedText {
	size := 0
	for _, sentence := range sentences {
		size += len(sentence)
	}
	f := &foldedText{text: make([]byte, 0, size), starts: make([]int, len(sentences)+1)}
	for i, sentence := range sentences {
		f.text = appendFolded(f.text, sentence)
		f.starts[i+1] = len(f.text)
	}
	return f
}

// searchTerms folds the words sought, and puts the longest first, since it rules out the most.
func searchTerms(search string) [][]byte {
	terms := bytes.Fields(appendFolded(nil, search))
	slices.SortFunc(terms, func(a, b []byte) int { return cmp.Or(len(b)-len(a), bytes.Compare(a, b)) })
	return slices.CompactFunc(terms, bytes.Equal)
}

// holdsAll reports whether each term occurs in one of the two sentences.
func (f *foldedText) holdsAll(a, b int32, terms [][]byte) bool {
	for _, term := range terms {
		if !f.holds(a, term) && (a == b || !f.holds(b, term)) {
			return false
		}
	}
	return true
}

func (f *foldedText) holds(sentence int32, term []byte) bool {
	return bytes.Contains(f.text[f.starts[sentence]:f.starts[sentence+1]], term)
}
