package tokenizer

import (
	"fmt"
	"unicode/utf8"
)

// wordPiece takes the longest token each time. A word that cannot be finished is unknown as a whole.
type wordPiece struct {
	vocab        *trie
	continuation int32 // the node of "##"
	unknown      int32
	maxRunes     int
}

func newWordPiece(s *modelSpec, vocab *trie) (*wordPiece, error) {
	unknown := valueOr(s.UnkToken, "[UNK]")
	m := &wordPiece{
		vocab:        vocab,
		continuation: vocab.walk(trieRoot, valueOr(s.SubwordPrefix, "##")),
		unknown:      vocab.id(unknown),
		maxRunes:     valueOr(s.MaxWordLength, 100),
	}
	if m.unknown == none {
		return nil, fmt.Errorf("the vocabulary lacks the unknown token %q", unknown)
	}
	return m, nil
}

func (m *wordPiece) appendIDs(ids []int32, word string, _ *scratch) []int32 {
	if len(word) > m.maxRunes && utf8.RuneCountInString(word) > m.maxRunes {
		return append(ids, m.unknown)
	}
	before := len(ids)
	for from := trieRoot; word != ""; from = m.continuation {
		id, length := m.vocab.longest(from, word)
		if length == 0 {
			return append(ids[:before], m.unknown)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}
