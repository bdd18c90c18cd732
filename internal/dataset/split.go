package dataset

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/prose"
)

// SplitError says that no clean split comes near the share asked for, and which ones exist.
type SplitError struct {
	Pairs, Wanted int
	// Largest is the number of pairs in the largest group that shared sentences link.
	Largest int
	// Possible holds the nearest sizes of a held-out side, below and above Wanted, where there are any.
	Possible []int
}

// Fractions returns the share to ask for to get each of the possible sizes, in as few digits as will do.
func (e *SplitError) Fractions() []string {
	var fractions []string
	for _, size := range e.Possible {
		for digits := 1; ; digits++ {
			text := strconv.FormatFloat(float64(size)/float64(e.Pairs), 'f', digits, 64)
			if share, _ := strconv.ParseFloat(text, 64); share > 0 && share < 1 && heldOutSize(share, e.Pairs) == size {
				fractions = append(fractions, text)
				break
			}
		}
	}
	return fractions
}

func (e *SplitError) Error() string {
	if e.Pairs == 1 {
		return "a dataset of 1 pair cannot be split; it can still be augmented whole"
	}
	if len(e.Possible) == 0 {
		return fmt.Sprintf("no clean split exists: all %s are linked through shared sentences, "+
			"so any split has a sentence on both sides. "+
			"The dataset can still be augmented whole; hold out another one", prose.Plural(e.Pairs, "pair"))
	}
	var offers []string
	for i, fraction := range e.Fractions() {
		offers = append(offers, fmt.Sprintf("%s (a share of %s)", prose.Plural(e.Possible[i], "pair"), fraction))
	}
	return fmt.Sprintf("no clean split holds out about %s: pairs that share a sentence must stay together, "+
		"and the largest such group has %d of the %s. The nearest can hold out %s",
		prose.Plural(e.Wanted, "pair"), e.Largest, prose.Plural(e.Pairs, "pair"), strings.Join(offers, " or "))
}

// Split holds out about the given share of the pairs so that no sentence is on both sides. Each side keeps the order
// of its pairs, and the same seed gives the same sides. If no such split comes within a tenth of the smaller side's
// size, or within one pair, the error is a *SplitError.
func (d *Dataset) Split(share float64, seed uint64) (training, heldOut *Dataset, err error) {
	if err := CheckSplit(share); err != nil {
		return nil, nil, err
	}
	groupOf, sizes := d.linkedGroups()
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(sizes))
	held, err := chooseGroups(sizes, order, heldOutSize(share, len(d.Pairs)), len(d.Pairs))
	if err != nil {
		return nil, nil, err
	}
	side := func(heldOut bool) *Dataset {
		return d.Without(func(pair Pair) bool { return held[groupOf[pair.A]] != heldOut })
	}
	return side(false), side(true), nil
}

// CheckSplit refuses a share that leaves one side empty.
func CheckSplit(share float64) error {
	if share > 0 && share < 1 {
		return nil
	}
	return fmt.Errorf("the share to hold out must lie between 0 and 1, such as 0.1 for a tenth, and %v does not", share)
}

func heldOutSize(share float64, pairs int) int {
	return max(1, min(int(math.Round(share*float64(pairs))), pairs-1))
}

// linkedGroups numbers the groups of sentences that pairs connect, in order of first use, and counts each one's pairs.
func (d *Dataset) linkedGroups() (groupOf []int32, sizes []int) {
	groupOf = make([]int32, len(d.Sentences))
	for s, first := range d.FirstLinked(func(Pair) bool { return true }) {
		if first == int32(s) {
			groupOf[s], sizes = int32(len(sizes)), append(sizes, 0)
		} else {
			groupOf[s] = groupOf[first]
		}
	}
	for _, pair := range d.Pairs {
		sizes[groupOf[pair.A]]++
	}
	return groupOf, sizes
}

// chooseGroups takes the groups in the given order while they fit, and searches all sums only if that falls short.
func chooseGroups(sizes, order []int, wanted, pairs int) (held []bool, err error) {
	slack := max(1, min(wanted, pairs-wanted)/10)
	held, taken := make([]bool, len(sizes)), 0
	for _, group := range order {
		if taken+sizes[group] <= wanted {
			held[group], taken = true, taken+sizes[group]
		}
	}
	if taken > 0 && taken < pairs && wanted-taken <= slack {
		return held, nil
	}

	last := reachableSums(sizes, pairs)
	refusal := &SplitError{Pairs: pairs, Wanted: wanted, Largest: slices.Max(sizes)}
	best := 0
	for _, step := range []int{-1, 1} {
		sum := wanted
		for sum > 0 && sum < pairs && last[sum] == 0 {
			sum += step
		}
		if sum > 0 && sum < pairs {
			refusal.Possible = append(refusal.Possible, sum)
			if distance := step * (sum - wanted); distance <= slack {
				best, slack = sum, distance-1
			}
		}
	}
	if best == 0 {
		return nil, refusal
	}
	needed := map[int]int{}
	for sum := best; sum > 0; sum -= last[sum] {
		needed[last[sum]]++
	}
	for _, group := range order {
		held[group] = needed[sizes[group]] > 0
		needed[sizes[group]]--
	}
	return held, nil
}

// reachableSums returns, for each sum that some of the groups add up to, the size of one group in it, and 0 for
// any other sum. It makes one pass for each distinct size, of which n pairs allow at most √(2n).
func reachableSums(sizes []int, pairs int) (last []int) {
	available := map[int]int{}
	for _, size := range sizes {
		available[size]++
	}
	last, used := make([]int, pairs+1), make([]int, pairs+1)
	for _, size := range slices.Sorted(maps.Keys(available)) {
		clear(used)
		for sum, limit := size, available[size]; sum <= pairs; sum++ {
			if rest := sum - size; last[sum] == 0 && (rest == 0 || last[rest] != 0) && used[rest] < limit {
				last[sum], used[sum] = size, used[rest]+1
			}
		}
	}
	return last
}

// Without returns the other pairs as a dataset of their own.
func (d *Dataset) Without(leaveOut func(Pair) bool) *Dataset {
	dropped := make([]bool, len(d.Pairs))
	for i, pair := range d.Pairs {
		dropped[i] = leaveOut(pair)
	}
	rest := &Dataset{Sentences: d.Sentences, Pairs: slices.Clone(d.Pairs), Extra: d.Extra}
	rest.drop(dropped)
	for _, part := range d.Parts {
		kept := 0
		for _, gone := range dropped[:part.Pairs] {
			kept += countIf(!gone)
		}
		rest.addPart(part.Name, kept)
		dropped = dropped[part.Pairs:]
	}
	rest.Warnings = rest.contentWarnings()
	return rest
}
