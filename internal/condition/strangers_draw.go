package condition

import (
	"iter"
	"math/bits"
	"math/rand/v2"
)

const strangersSeed = 2020_2017

// drawStrangers gives each sentence so many strangers, or all that it has, in order of query. A stranger is neither a
// partner of the query nor linked to it by a chain of paraphrases.
//
// The draw depends on the pairs alone, and a smaller number gives the first few of a larger one. Stored runs are read
// by drawing again, so the result must never change.
func drawStrangers(data *Text, each int) iter.Seq2[int32, int32] {
	return func(yield func(query, stranger int32) bool) {
		count := len(data.Sentences)
		circles, partners := newCircles(data.Dataset), newPartners(data.Dataset)
		partnerOf := make([]int32, count) // the last query, from 1, that each sentence was a partner of
		deck := newDeck(count)
		for query := range int32(count) {
			for link := partners.last[query]; link > 0; link = partners.links[link].previous {
				partnerOf[partners.links[link].sentence] = query + 1
			}
			// Only sentences outside the query's circle are in the deck, so the only cards wasted are its own partners.
			from, size := circles.span(query)
			deck.shuffle(count-int(size), uint64(query))
			for wanted := each; wanted > 0 && deck.left() > 0; {
				place := deck.deal()
				if place >= from {
					place += size
				}
				if other := circles.members[place]; partnerOf[other] != query+1 {
					if wanted--; !yield(query, other) {
						return
					}
				}
			}
		}
	}
}

// deck deals the numbers below a size in random order, at a cost that depends only on how many are dealt.
type deck struct {
	cards   []int32
	swapped []int // the place that each card dealt came from
	size    int
	source  rand.PCG
}

func newDeck(most int) *deck {
	d := &deck{cards: make([]int32, most)}
	for i := range d.cards {
		d.cards[i] = int32(i)
	}
	return d
}

func (d *deck) shuffle(size int, stream uint64) {
	for top, from := range d.swapped {
		d.cards[top], d.cards[from] = int32(top), int32(from)
	}
	d.swapped, d.size = d.swapped[:0], size
	d.source.Seed(stream, strangersSeed^stream)
}

func (d *deck) left() int { return d.size - len(d.swapped) }

func (d *deck) deal() int32 {
	offset, _ := bits.Mul64(d.source.Uint64(), uint64(d.left()))
	top := len(d.swapped)
	from := top + int(offset)
	d.cards[top], d.cards[from] = d.cards[from], d.cards[top]
	d.swapped = append(d.swapped, from)
	return d.cards[top]
}
