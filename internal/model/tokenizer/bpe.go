package tokenizer

import (
	"fmt"
	"sync/atomic"
	"unicode/utf8"
)

// bpe starts from characters and joins neighbours, in the order of its list of merges.
type bpe struct {
	vocab          *trie
	merges         map[[2]int32]merge
	prefix, suffix string // mark the characters after a word's first, and its last
	unknown        int32  // none drops unknown characters
	fuseUnknown    bool
	ignoreMerges   bool
	bytes          *byteTokens
	// mergesWhole marks, by trie node, the tokens seen to merge into themselves. Most words are such tokens.
	mergesWhole []atomic.Bool
}

type merge struct{ rank, id int32 }

func newBPE(s *modelSpec, vocab *trie) (*bpe, error) {
	if s.Dropout != 0 {
		return nil, fmt.Errorf("the BPE model has dropout %g, which makes its ids random (set it to null)", s.Dropout)
	}
	m := &bpe{
		vocab: vocab, merges: make(map[[2]int32]merge, len(s.Merges)), mergesWhole: make([]atomic.Bool, len(vocab.ids)),
		prefix: valueOr(s.SubwordPrefix, ""), suffix: s.WordSuffix,
		unknown: none, fuseUnknown: s.FuseUnk, ignoreMerges: s.IgnoreMerges,
	}
	if s.UnkToken != nil {
		if m.unknown = vocab.id(*s.UnkToken); m.unknown == none {
			return nil, fmt.Errorf("the vocabulary lacks the unknown token %q", *s.UnkToken)
		}
	}
	if s.ByteFallback {
		m.bytes = newByteTokens(vocab)
	}
	for rank, pair := range s.Merges {
		left, right := vocab.id(pair[0]), vocab.id(pair[1])
		joined := vocab.id(pair[0], pair[1][min(len(m.prefix), len(pair[1])):])
		if left == none || right == none || joined == none {
			return nil, fmt.Errorf("merge %d, of %q and %q, needs a token that the vocabulary lacks", rank+1, pair[0], pair[1])
		}
		m.merges[[2]int32{left, right}] = merge{int32(rank), joined}
	}
	return m, nil
}

// symbol is a link in the list of a word's tokens. Its id is none once it has been merged away.
type symbol struct{ id, previous, next int32 }

func (m *bpe) appendIDs(ids []int32, word string, work *scratch) []int32 {
	node, whole := m.vocab.walk(trieRoot, word), none
	if node != none {
		whole = m.vocab.ids[node]
	}
	if whole != none && (m.ignoreMerges || m.mergesWhole[node].Load()) {
		return append(ids, whole)
	}
	work.symbols = m.appendCharacters(work.symbols[:0], word)
	m.mergeAll(work.symbols, &work.candidates)
	before := len(ids)
	for _, s := range work.symbols {
		if s.id != none {
			ids = append(ids, s.id)
		}
	}
	if len(ids) == before+1 && ids[before] == whole {
		m.mergesWhole[node].Store(true)
	}
	return ids
}

func (m *bpe) appendCharacters(symbols []symbol, word string) []symbol {
	add := func(id int32) {
		at := int32(len(symbols))
		symbols = append(symbols, symbol{id, at - 1, at + 1})
	}
	unknownPending := false
	for i, r := range word {
		end := i + utf8.RuneLen(r)
		token := word[i:end]
		if i > 0 {
			token = m.prefix + token
		}
		if end == len(word) {
			token += m.suffix
		}
		switch id := m.vocab.id(token); {
		case id != none:
			if unknownPending {
				add(m.unknown)
			}
			add(id)
			unknownPending = false
		case m.bytes.cover(token):
			for j := range len(token) {
				add(m.bytes[token[j]])
			}
		case m.unknown != none:
			if unknownPending && !m.fuseUnknown {
				add(m.unknown)
			}
			unknownPending = true
		}
	}
	if unknownPending {
		add(m.unknown)
	}
	return symbols
}

// mergeAll takes the merges from a queue, so a long word costs n log n.
func (m *bpe) mergeAll(symbols []symbol, queue *mergeQueue) {
	mergeAt := func(at int32) (merge, bool) {
		if at < 0 || int(symbols[at].next) == len(symbols) {
			return merge{}, false
		}
		found, ok := m.merges[[2]int32{symbols[at].id, symbols[symbols[at].next].id}]
		return found, ok
	}
	consider := func(at int32) {
		if found, ok := mergeAt(at); ok {
			queue.push(candidate{found, at})
		}
	}
	for at := range symbols {
		consider(int32(at))
	}
	for len(*queue) > 0 {
		top := queue.pop()
		if current, ok := mergeAt(top.at); !ok || current.id != top.id {
			continue // a neighbour was merged first
		}
		left := &symbols[top.at]
		right := &symbols[left.next]
		left.id, left.next, right.id = top.id, right.next, none
		if int(left.next) < len(symbols) {
			symbols[left.next].previous = top.at
		}
		consider(left.previous)
		consider(top.at)
	}
}

// candidate is a merge that was possible between the symbol at a place and the next one.
type candidate struct {
	merge
	at int32
}

func (c candidate) before(other candidate) bool {
	return c.rank < other.rank || (c.rank == other.rank && c.at < other.at)
}

// mergeQueue is a binary heap. container/heap would allocate for every candidate.
type mergeQueue []candidate

func (q *mergeQueue) push(c candidate) {
	heap := append(*q, c)
	for i := len(heap) - 1; i > 0 && heap[i].before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
	*q = heap
}

func (q *mergeQueue) pop() candidate {
	heap, last := *q, len(*q)-1
	top := heap[0]
	heap[0], *q = heap[last], heap[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	return top
}
