package stats

import (
	"math"
	"math/bits"
)

// Random is a small seeded generator (SplitMix64) whose calls are inlined, since shuffles make millions of them.
type Random uint64

// Uint64 returns the next number.
func (r *Random) Uint64() uint64 {
	*r += 0x9e3779b97f4a7c15
	return Mix(uint64(*r))
}

// IntN returns a number below n.
func (r *Random) IntN(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// Mix scrambles a number, one to one.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Lanes is how many shuffles are drawn at once: one in each bit of a word.
const Lanes = 64

// Choose draws k of the units, in every lane on its own: afterwards a unit has a lane's bit if it was chosen there.
func (r *Random) Choose(units []uint64, k int) {
	n := len(units)
	if k > n/2 {
		r.Choose(units, n-k)
		for i := range units {
			units[i] = ^units[i]
		}
		return
	}
	clear(units)
	random := *r
	// Floyd's sampling: take any of the first units, or the last of them if that one is taken already.
	for last := n - k; last < n; last++ {
		var again uint64
		for lane := uint64(1); lane != 0; lane <<= 2 {
			first, rest := bits.Mul64(random.Uint64(), uint64(last+1))
			second, _ := bits.Mul64(rest, uint64(last+1))
			again |= units[first] & lane
			units[first] |= lane
			again |= units[second] & (lane << 1)
			units[second] |= lane << 1
		}
		units[last] |= again
	}
	*r = random
}

// lowBits has the lowest bit of each byte.
const lowBits = 0x0101010101010101

// SubsetsOfEight returns for each lane which of the first eight words have its bit.
func SubsetsOfEight(words []uint64) (subsets [Lanes]uint8) {
	var eight [8]uint64
	copy(eight[:], words)
	for bit := range 8 {
		gathered := eight[0]>>bit&lowBits | eight[1]>>bit&lowBits<<1 | eight[2]>>bit&lowBits<<2 | eight[3]>>bit&lowBits<<3 |
			eight[4]>>bit&lowBits<<4 | eight[5]>>bit&lowBits<<5 | eight[6]>>bit&lowBits<<6 | eight[7]>>bit&lowBits<<7
		for at := 0; at < Lanes; at += 8 {
			subsets[at+bit] = uint8(gathered >> at)
		}
	}
	return subsets
}

// CountLanes returns for each lane how many of the words have its bit.
func CountLanes(words []uint64) (counts [Lanes]int) {
	for len(words) > 0 {
		// Each byte of these sums counts one lane, so they are emptied before it can overflow.
		var s0, s1, s2, s3, s4, s5, s6, s7 uint64
		part := words[:min(len(words), math.MaxUint8)]
		words = words[len(part):]
		for _, w := range part {
			s0, s1, s2, s3 = s0+w&lowBits, s1+w>>1&lowBits, s2+w>>2&lowBits, s3+w>>3&lowBits
			s4, s5, s6, s7 = s4+w>>4&lowBits, s5+w>>5&lowBits, s6+w>>6&lowBits, s7+w>>7&lowBits
		}
		for bit, sum := range [...]uint64{s0, s1, s2, s3, s4, s5, s6, s7} {
			for at := 0; at < Lanes; at += 8 {
				counts[at+bit] += int(sum >> at & math.MaxUint8)
			}
		}
	}
	return counts
}

// Tails places an observed difference of fractions among shuffled ones.
type Tails struct {
	Observed float64
	// Slack is how far from Observed a difference may lie and still be a tie.
	Slack float64

	atMost, atLeast, draws int
}

// Add counts a shuffled difference. One that is NaN, because the shuffle left a side empty, is left out.
func (t *Tails) Add(shuffled float64) {
	const rounding = 1e-12 // equal differences reached by different sums are ties
	var atMost, atLeast int
	if shuffled <= t.Observed+t.Slack+rounding {
		atMost = 1
	}
	if shuffled >= t.Observed-t.Slack-rounding {
		atLeast = 1
	}
	t.atMost += atMost
	t.atLeast += atLeast
	t.draws += atMost | atLeast
}

// P is twice the smaller tail, at most 1. Each tail holds the ties and one draw more, so it is never 0.
func (t *Tails) P() float64 {
	return min(1, 2*float64(min(t.atMost, t.atLeast)+1)/float64(t.draws+1))
}
