package explore

import (
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset"
)

const (
	lengthKey    = "length"
	overlapKey   = "overlap"
	partKey      = "part"
	columnPrefix = "column:"

	maxNameRunes = 60
)

// Facet is one way to cut a dataset into slices. The slice of a value is asked for as Key=Value.
type Facet struct {
	Key    string   `json:"key"`
	Name   string   `json:"name"`
	Values []string `json:"values"` // those that some pair has
}

// grouping gives each pair one value of a facet.
type grouping struct {
	key, name string
	values    []string
	valueOf   []uint16
	sizes     []int // the pairs that have each value
}

// band is a range of whole numbers that ends where the next one starts.
type band struct {
	from int
	name string
}

var (
	lengthBands = []band{
		{0, "under 10 words"}, {10, "10 to 19 words"}, {20, "20 to 29 words"},
		{30, "30 to 39 words"}, {40, "40 to 59 words"}, {60, "60 words or more"},
	}
	overlapBands = []band{
		{0, "under 20%"}, {20, "20 to 39%"}, {40, "40 to 59%"}, {60, "60 to 79%"}, {80, "80 to 99%"}, {100, "100%"},
	}
)

// Facets lists the ways to slice the dataset.
func (ix *Index) Facets() []Facet {
	var facets []Facet
	for _, g := range ix.groupings() {
		facets = append(facets, g.facet())
	}
	return facets
}

func (ix *Index) buildGroupings() []grouping {
	pairs, words := ix.data.Pairs, ix.wording()
	length := func(pair int) int { return int(words.lengths[pairs[pair].A] + words.lengths[pairs[pair].B]) }
	overlap := func(pair int) int { return int(words.overlap[pair]) }
	groupings := []grouping{
		groupInBands(len(pairs), lengthBands, length).named(lengthKey, "Length of both sentences"),
		groupInBands(len(pairs), overlapBands, overlap).named(overlapKey, "Words in common"),
	}
	if len(ix.data.Parts) > 1 {
		groupings = append(groupings, groupByPart(ix.data).named(partKey, "Part"))
	}
	return append(groupings, groupByColumns(ix.data)...)
}

func newGrouping(pairs int, values []string, valueOf func(pair int) int) grouping {
	g := grouping{values: displayNames(values), valueOf: make([]uint16, pairs), sizes: make([]int, len(values))}
	for pair := range pairs {
		value := valueOf(pair)
		g.valueOf[pair] = uint16(value)
		g.sizes[value]++
	}
	return g
}

func groupInBands(pairs int, bands []band, measure func(pair int) int) grouping {
	var names []string
	for _, b := range bands {
		names = append(names, b.name)
	}
	return newGrouping(pairs, names, func(pair int) int {
		at, amount := len(bands)-1, measure(pair)
		for amount < bands[at].from {
			at--
		}
		return at
	})
}

func groupByPart(data *dataset.Dataset) grouping {
	var names []string
	for _, part := range data.Parts {
		names = append(names, part.Name)
	}
	part, end := 0, data.Parts[0].Pairs
	return newGrouping(len(data.Pairs), names, func(pair int) int {
		for pair >= end && part+1 < len(names) {
			part++
			end += data.Parts[part].Pairs
		}
		return part
	})
}

func (g grouping) named(key, name string) grouping {
	g.key, g.name = key, name
	return g
}

func (g grouping) facet() Facet {
	facet := Facet{Key: g.key, Name: g.name, Values: []string{}}
	for i, value := range g.values {
		if g.sizes[i] > 0 {
			facet.Values = append(facet.Values, value)
		}
	}
	return facet
}

func (g grouping) filter(value int) string { return g.key + "=" + g.values[value] }

// displayNames makes texts short, distinct and of one line, so that they survive a menu and a URL.
func displayNames(texts []string) []string {
	names, taken := make([]string, len(texts)), map[string]bool{}
	for i, text := range texts {
		name := shorten(prose.Tidy(text))
		if name == "" {
			name = "(empty)"
		}
		names[i] = name
		for n := 2; taken[names[i]]; n++ {
			names[i] = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[names[i]] = true
	}
	return names
}

// sliceTest keeps the pairs that have one of the chosen values of a facet.
type sliceTest struct {
	valueOf []uint16
	chosen  []bool
}

func (ix *Index) resolveSlices(filters []string) ([]sliceTest, error) {
	if len(filters) == 0 {
		return nil, nil
	}
	groupings := ix.groupings()
	chosen := make([][]bool, len(groupings))
	for _, filter := range filters {
		key, value, _ := strings.Cut(filter, "=")
		at := slices.IndexFunc(groupings, func(g grouping) bool { return g.key == key })
		if at < 0 {
			var keys []string
			for _, g := range groupings {
				keys = append(keys, g.key)
			}
			return nil, fault.Invalid.Errorf("this dataset cannot be sliced by %q: choose %s",
				shorten(key), prose.Or(prose.Quoted(keys)))
		}
		g := groupings[at]
		if !slices.Contains(g.values, value) {
			return nil, fault.Invalid.Errorf("%s has no slice %q: choose %s",
				key, shorten(value), prose.Or(prose.Quoted(g.facet().Values)))
		}
		if chosen[at] == nil {
			chosen[at] = make([]bool, len(g.values))
		}
		chosen[at][slices.Index(g.values, value)] = true
	}
	var tests []sliceTest
	for at, values := range chosen {
		if values != nil {
			tests = append(tests, sliceTest{groupings[at].valueOf, values})
		}
	}
	return tests, nil
}

func shorten(text string) string { return prose.Shorten(text, maxNameRunes) }

// PairsIn lists the pairs of a slice. Its key may be a column's plain name, in any letter case.
// Where the dataset has no such column, found is false.
func (ix *Index) PairsIn(key, value string) (pairs []int, found bool, err error) {
	groupings := ix.groupings()
	at := slices.IndexFunc(groupings, func(g grouping) bool { return strings.EqualFold(g.key, columnPrefix+key) })
	if at >= 0 {
		key = groupings[at].key
	}
	tests, err := ix.resolveSlices([]string{key + "=" + value})
	if err != nil {
		return nil, slices.ContainsFunc(groupings, func(g grouping) bool { return g.key == key }), err
	}
	for pair, value := range tests[0].valueOf {
		if tests[0].chosen[value] {
			pairs = append(pairs, pair)
		}
	}
	return pairs, true, nil
}
