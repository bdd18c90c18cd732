package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// unigram splits a word into the tokens whose scores have the highest sum.
type unigram struct {
	vocab        *trie
	scores       []float64
	unknown      int32
	unknownScore float64
	bytes        *byteTokens
}

// unknownPenalty is SentencePiece's: an unknown character scores this much below the rarest token.
const unknownPenalty = 10

func newUnigram(s *modelSpec, vocab *trie) (*unigram, error) {
	scores := s.Vocab.scores
	if len(scores) == 0 {
		return nil, errors.New("a Unigram vocab must be a list of [token, score]")
	}
	if s.UnkID == nil {
		return nil, unsupported("model", "Unigram without unk_id")
	}
	if *s.UnkID < 0 || int(*s.UnkID) >= len(scores) {
		return nil, fmt.Errorf("unk_id %d is outside the vocabulary of %d tokens", *s.UnkID, len(scores))
	}
	m := &unigram{
		vocab: vocab, scores: scores, unknown: *s.UnkID, unknownScore: slices.Min(scores) - unknownPenalty,
	}
	m.vocab.tokens = len(scores) // added tokens are numbered after repeated entries too
	if s.ByteFallback {
		m.bytes = newByteTokens(m.vocab)
	}
	return m, nil
}

// latticeNode is the best split found of a word's first bytes: its score, and its last token.
type latticeNode struct {
	score  float64
	length int32 // 0 until a split is found
	id     int32
}

// offer keeps the earlier of two equal splits.
func (n *latticeNode) offer(score float64, length int, id int32) {
	if n.length == 0 || score > n.score {
		*n = latticeNode{score, int32(length), id}
	}
}

func (m *unigram) appendIDs(ids []int32, word string, work *scratch) []int32 {
	work.lattice = append(work.lattice[:0], make([]latticeNode, len(word)+1)...)
	best := work.lattice
	for start, r := range word {
		width, known := utf8.RuneLen(r), false
		for node, end := trieRoot, start+1; end <= len(word); end++ {
			if node = m.vocab.child(node, word[end-1]); node == none {
				break
			}
			if id := m.vocab.ids[node]; id != none {
				best[end].offer(best[start].score+m.scores[id], end-start, id)
				known = known || end-start == width
			}
		}
		if !known {
			best[start+width].offer(best[start].score+m.unknownScore, width, m.unknown)
		}
	}

	before := len(ids)
	for end := len(word); end > 0; {
		start := end - int(best[end].length)
		if best[end].id != m.unknown {
			ids = append(ids, best[end].id)
		} else {
			for start > 0 && best[start].id == m.unknown {
				start -= int(best[start].length)
			}
			mark := len(ids)
			ids = m.appendUnknown(ids, word[start:end])
			slices.Reverse(ids[mark:])
		}
		end = start
	}
	slices.Reverse(ids[before:])
	return ids
}

// appendUnknown encodes a run of unknown characters as one token, or else byte by byte.
func (m *unigram) appendUnknown(ids []int32, run string) []int32 {
	if id := m.vocab.id(run); id != none {
		return append(ids, id)
	}
	if !m.bytes.cover(run) {
		return append(ids, m.unknown)
	}
	for i := range len(run) {
		ids = append(ids, m.bytes[run[i]])
	}
	return ids
}
