// Package strangers pairs each sentence of a dataset with others that the dataset does not relate it to.
package strangers

import (
	"math/bits"
	"math/rand/v2"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

const (
	// Usual is the number for each sentence that pages offer.
	Usual = 5
	// MaxPairs bounds the strangers of one run.
	MaxPairs = 20_000_000

	seed = 2020_2017
)

// Check refuses a number of strangers that is negative, or too large for a dataset of so many sentences.
func Check(each, sentences int) error {
	switch {
	case each < 0 || each > MaxPairs:
		return fault.Invalid.Errorf("%d is no number of strangers: give one such as %d, or 0 for none", each, Usual)
	case min(each, sentences-1)*sentences > MaxPairs:
		return fault.Invalid.Errorf("%d strangers for each of %s sentences is over the limit of %s pairs: ask for at most %d",
			each, prose.Count(sentences), prose.Count(MaxPairs), MaxPairs/sentences)
	}
	return nil
}

// Draw gives each sentence so many strangers, or all that it has, in order of query and without scores. A stranger is
// neither a partner of the query nor linked to it by a chain of paraphrases.
//
// The draw depends on the pairs alone, and a smaller number gives the first few of a larger one. Stored runs are read
// by drawing again, so the result must never change.
func Draw(data *dataset.Dataset, each int) []metrics.Stranger {
	if each == 0 {
		return nil
	}
	count := len(data.Sentences)
	circles, partners := newCircles(data), newPartners(data)
	drawn := make([]metrics.Stranger, 0, count*min(each, count))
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
				drawn = append(drawn, metrics.Stranger{Query: query, Other: other})
				wanted--
			}
		}
	}
	return drawn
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
	d.source.Seed(stream, seed^stream)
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
