package explore

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// entry is a row with its sort key. Rows with equal keys keep file order, so pages never overlap.
type entry struct {
	key float64
	row int
}

func (e entry) before(other entry) bool {
	return e.key < other.key || (e.key == other.key && e.row < other.row)
}

// window returns the entries that a full sort would put at [offset, offset+limit), in linear time at any offset.
// It reorders the entries.
func window(entries []entry, offset, limit int) []entry {
	if offset >= len(entries) {
		return nil
	}
	if limit <= 0 {
		limit = defaultLimit
	}
	selectFirst(entries, offset)
	entries = entries[offset:]
	limit = min(limit, len(entries))
	selectFirst(entries, limit)
	entries = entries[:limit]
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), a.row-b.row) })
	return entries
}

// selectFirst moves the first n entries of the sorted order to the front, by quickselect.
func selectFirst(entries []entry, n int) {
	for 0 < n && n < len(entries) {
		last, chosen := len(entries)-1, rand.IntN(len(entries))
		entries[chosen], entries[last] = entries[last], entries[chosen]
		pivot, split := entries[last], 0
		for i, e := range entries[:last] {
			if e.before(pivot) {
				entries[i], entries[split] = entries[split], e
				split++
			}
		}
		entries[split], entries[last] = pivot, entries[split]
		if n <= split {
			entries = entries[:split]
		} else {
			entries, n = entries[split+1:], n-split-1
		}
	}
}
