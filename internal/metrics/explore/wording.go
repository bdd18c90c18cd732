package explore

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"parascope/internal/dataset"
)

// wording holds what a dataset's words alone tell.
type wording struct {
	lengths []int32 // the words in each sentence
	overlap []uint8 // for each pair, distinct words in both sentences over those in either, in percent, rounded down
}

func measureWording(data *dataset.Dataset) wording {
	w := wording{make([]int32, len(data.Sentences)), make([]uint8, len(data.Pairs))}
	byPair := make([][2]int32, len(data.Pairs)) // pairs share sentences, so workers cannot write to w.lengths
	inParallel(len(data.Pairs), func(from, to int) {
		counter := wordCounter{seed: maphash.MakeSeed()}
		for i := from; i < to; i++ {
			byPair[i], w.overlap[i] = counter.measure(data.Sentences[data.Pairs[i].A], data.Sentences[data.Pairs[i].B])
		}
	})
	for i, pair := range data.Pairs {
		w.lengths[pair.A], w.lengths[pair.B] = byPair[i][0], byPair[i][1]
	}
	return w
}

// wordCounter keeps its buffers from pair to pair. It knows words by their 64-bit hashes, and so needs no vocabulary.
type wordCounter struct {
	seed   maphash.Seed
	folded []byte
	hashes []uint64
	table  []uint64
}

func (c *wordCounter) measure(a, b string) (lengths [2]int32, overlap uint8) {
	c.hashes = c.hashes[:0]
	lengths = [2]int32{c.addWords(a), c.addWords(b)}
	if a == b {
		return lengths, 100
	}
	shared, distinct := c.countShared(int(lengths[0]))
	return lengths, uint8(100 * shared / max(distinct, 1))
}

func (c *wordCounter) addWords(sentence string) (words int32) {
	c.folded = appendFolded(c.folded[:0], sentence)
	for rest := c.folded; len(rest) > 0; {
		size, kind := firstToken(rest)
		if kind == wordToken || kind == characterToken {
			c.hashes = append(c.hashes, maphash.Bytes(c.seed, rest[:size]))
			words++
		}
		rest = rest[size:]
	}
	return words
}

// countShared puts the hashes in an open-addressed set, whose two lowest bits say which sentences hold the word.
func (c *wordCounter) countShared(inFirst int) (shared, distinct int) {
	const first, second, both = 1, 2, 3
	size := 4 << bits.Len(uint(len(c.hashes)))
	c.table = slices.Grow(c.table[:0], size)[:size]
	clear(c.table)
	for i, hash := range c.hashes {
		holder := uint64(first)
		if i >= inFirst {
			holder = second
		}
		at := int(hash>>32) & (size - 1)
		for c.table[at] != 0 && c.table[at]|both != hash|both {
			at = (at + 1) & (size - 1)
		}
		switch before := c.table[at] & both; {
		case before == 0:
			distinct++
		case before == first && holder == second:
			shared++
		}
		c.table[at] |= hash&^both | holder
	}
	return shared, distinct
}
