package stats

import (
	"math"
	"math/rand/v2"
)

// MeansAtOnce is how many means share one set of resamples.
const MeansAtOnce = 5

// Means resamples cases for several means at once. As in BootstrapMeansTest, very many cases are first dealt at
// random into groups, which bounds the cost.
type Means struct {
	groups []meansGroup
	dealer *rand.Rand // nil while each case is a group of its own
}

type meansGroup struct {
	sums  [MeansAtOnce]float64
	count float64
}

// NewMeans makes room for this many cases.
func NewMeans(cases int) *Means {
	if cases > maxResampled {
		return &Means{groups: make([]meansGroup, maxResampled), dealer: newRandom()}
	}
	return &Means{groups: make([]meansGroup, 0, cases)}
}

// Add takes a case that has count observations, with their sum for each mean.
func (m *Means) Add(sums [MeansAtOnce]float64, count int) {
	if m.dealer == nil {
		m.groups = append(m.groups, meansGroup{sums, float64(count)})
		return
	}
	group := &m.groups[m.dealer.IntN(maxResampled)]
	for i, sum := range sums {
		group.sums[i] += sum
	}
	group.count += float64(count)
}

// Tests returns each mean's percentile interval, and its p-value against zero. There must be a case.
func (m *Means) Tests() (tests [MeansAtOnce]Test) {
	var values [MeansAtOnce][Draws]float64
	source, size := rand.NewPCG(2017, 2020), uint64(len(m.groups))
	for draw := range Draws {
		var a, b, c, d, e, count float64 // not an array, so that they stay in registers
		var bits uint64
		for i := range size {
			if bits >>= 32; i%2 == 0 {
				bits = source.Uint64()
			}
			group := &m.groups[uint64(uint32(bits))*size>>32]
			a, b, c, d, e = a+group.sums[0], b+group.sums[1], c+group.sums[2], d+group.sums[3], e+group.sums[4]
			count += group.count
		}
		for i, sum := range [MeansAtOnce]float64{a, b, c, d, e} {
			values[i][draw] = sum / count
		}
	}
	for i := range tests {
		tests[i], _ = testAgainstZero(values[i][:])
	}
	return tests
}

// SignFlipP tests whether paired differences centre on zero, from their sum and the sum of their squares. It is the
// normal approximation to flipping their signs at random, so unlike a bootstrap it reaches any small p-value.
func SignFlipP(sum, squares float64) float64 {
	if squares == 0 {
		return 1
	}
	return normalP(sum / math.Sqrt(squares))
}
