package metrics

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sort"

	"parascope/internal/base/stats"
)

const (
	withoutStrangers = "the run has no strangers"
	allRelated       = "the dataset has no two unrelated sentences"
)

// Stranger is an unrelated sentence, scored with the query first.
type Stranger struct {
	Query, Other int32
	Score        float64
}

// StrangerMargin is how far a stranger outscores its query with itself.
func (s Scores) StrangerMargin(stranger Stranger) float64 {
	return stranger.Score - s.Identical[stranger.Query]
}

// cutStrangers splits off those at the start of a list that belong to a query.
func cutStrangers(strangers []Stranger, query int32) (own, rest []Stranger) {
	end := 0
	for end < len(strangers) && strangers[end].Query == query {
		end++
	}
	return strangers[:end], strangers[end:]
}

// strangersByQuery yields the bounds, within Strangers, of each query that has any.
func (s Scores) strangersByQuery() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < len(s.Strangers); {
			own, _ := cutStrangers(s.Strangers[from:], s.Strangers[from].Query)
			if !yield(from, from+len(own)) {
				return
			}
			from += len(own)
		}
	}
}

func (s Scores) shortOfStrangers() (short, fewest int) {
	served, fewest := 0, s.StrangersEach
	for from, to := range s.strangersByQuery() {
		served, short, fewest = served+1, short+one(to-from < s.StrangersEach), min(fewest, to-from)
	}
	if s.StrangersEach > 0 && served < len(s.Identical) {
		return short + len(s.Identical) - served, 0
	}
	return short, fewest
}

func (s Scores) whyNoStrangers() string {
	if s.StrangersEach == 0 {
		return withoutStrangers
	}
	return allRelated
}

// strangerFaults counts those of one query's strangers that are at fault, for one of StrangerKeys.
func (side *Side) strangerFaults(key Key, from, to int) (count int) {
	own, bar := side.Scores.Strangers[from:to], side.Threshold
	if key == StrangerOverIdentical {
		bar = side.Scores.Identical[own[0].Query]
	}
	for _, stranger := range own {
		count += one(stranger.Score > bar)
	}
	return count
}

// setStrangerShare resamples whole queries, since the strangers of one are not independent.
func (s Summary) setStrangerShare(key Key, side Side) {
	if len(side.Scores.Strangers) == 0 {
		s.leaveUndefined(side.Scores.whyNoStrangers(), key)
		return
	}
	type kind struct{ faults, strangers int32 }
	queries, faults := map[kind]int{}, 0
	for from, to := range side.Scores.strangersByQuery() {
		own := side.strangerFaults(key, from, to)
		queries[kind{int32(own), int32(to - from)}]++
		faults += own
	}
	kinds := slices.SortedFunc(maps.Keys(queries), func(a, b kind) int {
		return cmp.Or(cmp.Compare(a.faults, b.faults), cmp.Compare(a.strangers, b.strangers))
	})
	counts, served := make([]int, len(kinds)), 0
	for i, kind := range kinds {
		counts[i], served = queries[kind], served+queries[kind]
	}
	share := newShare(faults, len(side.Scores.Strangers))
	interval, _ := stats.BootstrapCounts(counts, func(counts []int) float64 {
		var faults, strangers int
		for i, count := range counts {
			faults, strangers = faults+count*int(kinds[i].faults), strangers+count*int(kinds[i].strangers)
		}
		return ratio(faults, strangers)
	})
	if interval.Low == interval.High { // as when there are no faults
		interval = stats.Wilson(share.Value, served)
	}
	s.Metrics[key] = share.within(interval, true)
}

// ClosestStrangers returns the n with the highest scores, the highest first.
func ClosestStrangers(scores Scores, n int) (closest []Stranger) {
	for _, stranger := range scores.Strangers {
		if len(closest) < n || stranger.Score > closest[n-1].Score {
			at := sort.Search(len(closest), func(i int) bool { return closest[i].Score < stranger.Score })
			closest = slices.Insert(closest, at, stranger)[:min(n, len(closest)+1)]
		}
	}
	return closest
}
