package explore

import (
	"slices"

	"parascope/internal/dataset"
)

// Profile describes a dataset without any model.
type Profile struct {
	MedianWords  float64 `json:"median_words"` // over distinct sentences
	LongestWords int     `json:"longest_words"`
	// RepeatedPairs have the sentences of an earlier pair, in either order.
	RepeatedPairs int `json:"repeated_pairs"`
	// SelfPairs are pairs of a sentence with itself.
	SelfPairs int           `json:"self_pairs"`
	Facets    []FacetCounts `json:"facets"`
}

// FacetCounts gives the size of each slice of a facet.
type FacetCounts struct {
	Facet
	Counts []SliceCount `json:"counts"`
}

// SliceCount is the size of a slice and the balance of its labels.
type SliceCount struct {
	Value          string `json:"value"`
	Pairs          int    `json:"pairs"`
	Paraphrases    int    `json:"paraphrases"`
	NonParaphrases int    `json:"non_paraphrases"`
}

// Profile describes the dataset. Callers share the result, and must not change it.
func (ix *Index) Profile() Profile { return ix.profile() }

func (ix *Index) buildProfile() Profile {
	var profile Profile
	if lengths := slices.Clone(ix.wording().lengths); len(lengths) > 0 {
		slices.Sort(lengths)
		last := len(lengths) - 1
		profile.MedianWords, profile.LongestWords = float64(lengths[last/2]+lengths[(last+1)/2])/2, int(lengths[last])
	}
	unordered := make([]int64, len(ix.data.Pairs))
	for i, pair := range ix.data.Pairs {
		unordered[i] = int64(min(pair.A, pair.B))<<32 | int64(max(pair.A, pair.B))
		if pair.A == pair.B {
			profile.SelfPairs++
		}
	}
	slices.Sort(unordered)
	profile.RepeatedPairs = len(unordered) - len(slices.Compact(unordered))
	for _, g := range ix.groupings() {
		profile.Facets = append(profile.Facets, FacetCounts{g.facet(), countLabels(g, ix.data.Pairs)})
	}
	return profile
}

func countLabels(g grouping, pairs []dataset.Pair) []SliceCount {
	counts := make([]SliceCount, len(g.values))
	for i, value := range g.values {
		counts[i] = SliceCount{Value: value, Pairs: g.sizes[i]}
	}
	for i, pair := range pairs {
		switch pair.Label {
		case dataset.Paraphrase:
			counts[g.valueOf[i]].Paraphrases++
		case dataset.NotParaphrase:
			counts[g.valueOf[i]].NonParaphrases++
		}
	}
	return slices.DeleteFunc(counts, func(count SliceCount) bool { return count.Pairs == 0 })
}
