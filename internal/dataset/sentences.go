package dataset

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

// sentenceSet numbers distinct sentences in order of first use. Unlike a map, it grows without
// hashing any text again, and the garbage collector has no pointers to follow in it.
type sentenceSet struct {
	sentences []string
	seed      maphash.Seed
	slots     []sentenceSlot // open addressing; the length is a power of two
	block     strings.Builder
}

type sentenceSlot struct {
	hash   uint32
	number int32 // the sentence's index plus 1, or 0 in a free slot
}

func newSentenceSet() *sentenceSet {
	return &sentenceSet{seed: maphash.MakeSeed(), slots: make([]sentenceSlot, 256)}
}

// Finder returns what gives the index of one of these distinct sentences, or -1, in far less memory than a map.
func Finder(sentences []string) func(string) int32 {
	s := &sentenceSet{sentences: sentences, seed: maphash.MakeSeed()}
	s.slots = make([]sentenceSlot, 1<<bits.Len(uint(len(sentences)*3/2)))
	for i, sentence := range sentences {
		slot, hash := s.slotOf(sentence)
		*slot = sentenceSlot{hash, int32(i + 1)}
	}
	return func(sentence string) int32 {
		slot, _ := s.slotOf(sentence)
		return slot.number - 1
	}
}

// slotOf returns the sentence's slot, or the free one that it would take.
func (s *sentenceSet) slotOf(sentence string) (_ *sentenceSlot, hash uint32) {
	hash = uint32(maphash.String(s.seed, sentence))
	mask := uint32(len(s.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if slot := &s.slots[at]; slot.number == 0 || slot.hash == hash && s.sentences[slot.number-1] == sentence {
			return slot, hash
		}
	}
}

// add returns the index of the sentence, and keeps a copy of it if it is new.
func (s *sentenceSet) add(sentence string) int32 {
	slot, hash := s.slotOf(sentence)
	if slot.number != 0 {
		return slot.number - 1
	}
	s.sentences = append(s.sentences, s.keep(sentence))
	*slot = sentenceSlot{hash, int32(len(s.sentences))}
	if 2*len(s.sentences) > len(s.slots) {
		s.grow()
	}
	return int32(len(s.sentences) - 1)
}

// keep copies a sentence into a shared block, so that it does not hold the rest of its line in memory.
func (s *sentenceSet) keep(sentence string) string {
	const blockBytes = 64 << 10
	if s.block.Cap()-s.block.Len() < len(sentence) {
		s.block = strings.Builder{}
		s.block.Grow(max(blockBytes, len(sentence)))
	}
	start := s.block.Len()
	s.block.WriteString(sentence)
	return s.block.String()[start:]
}

func (s *sentenceSet) grow() {
	slots := make([]sentenceSlot, 2*len(s.slots))
	mask := uint32(len(slots) - 1)
	for _, slot := range s.slots {
		if slot.number == 0 {
			continue
		}
		at := slot.hash & mask
		for slots[at].number != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	s.slots = slots
}
