package explore

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"parascope/internal/dataset"
)

const (
	// maxValues is the most slices that a column gives, apart from its empty cells.
	maxValues = 12
	// maxConditions is that for a study's conditions, of which each is worth a slice.
	maxConditions = 200
	numberBands   = 5
	// Among many values, one earns a slice when it has this many cells and this share of them.
	minCells, minShare = 5, 0.01
	// sampledCells decide how a column of many values is cut.
	sampledCells = 20_000

	otherValues = "(other)"
)

// idName matches id, qid1, "#1 ID", worker_id, pairID and index, but not valid or width.
var idName = regexp.MustCompile(`(?i:(^|[^a-z])([a-z]|uu|gu)?(ids?|idx|index)([^a-z]|$))|[a-z]I[dD]([^a-z]|$)`)

// groupByColumns leaves out the columns that tell pairs apart one by one, or not at all.
func groupByColumns(data *dataset.Dataset) []grouping {
	names := make([]string, len(data.Extra))
	for i, column := range data.Extra {
		names[i] = strings.ReplaceAll(column.Name, "=", "＝") // a filter's key ends at the first equals sign
	}
	names = displayNames(names)
	groupings := make([]grouping, len(data.Extra))
	inParallel(len(groupings), func(from, to int) {
		for i := from; i < to; i++ {
			groupings[i] = groupByColumn(&data.Extra[i], len(data.Pairs)).named(columnPrefix+names[i], names[i])
		}
	})
	return slices.DeleteFunc(groupings, func(g grouping) bool { return len(g.facet().Values) < 2 })
}

func groupByColumn(column *dataset.Column, pairs int) grouping {
	if counts, few := countFewValues(column, pairs); few {
		values := byFrequency(counts)
		if len(values) == 0 || counts[values[0]] == 1 {
			return grouping{}
		}
		if !slices.ContainsFunc(values, func(value string) bool { return math.IsNaN(number(value)) }) {
			slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(number(a), number(b)) })
		}
		return groupByValue(column, pairs, values)
	}

	counts, filled := sampleValues(column, pairs)
	if numbers := amounts(counts, filled); numbers != nil && !idName.MatchString(column.Name) {
		return groupByAmount(column, pairs, numbers)
	}
	maps.DeleteFunc(counts, func(_ string, cells int) bool {
		return cells < minCells || float64(cells) < minShare*float64(filled)
	})
	if len(counts) == 0 {
		return grouping{}
	}
	return groupByValue(column, pairs, byFrequency(counts)[:min(len(counts), maxValues-1)])
}

func countFewValues(column *dataset.Column, pairs int) (counts map[string]int, few bool) {
	counts = map[string]int{}
	most := maxValues
	if strings.EqualFold(column.Name, "condition") {
		most = maxConditions
	}
	for pair := 0; pair < pairs && len(counts) <= most; pair++ {
		if value := column.Value(pair); value != "" {
			counts[value]++
		}
	}
	return counts, len(counts) <= most
}

// sampleValues counts the filled cells of a seeded sample, one from each stretch of the file.
func sampleValues(column *dataset.Column, pairs int) (counts map[string]int, filled int) {
	counts = map[string]int{}
	random, stretch := rand.New(rand.NewPCG(1, 1)), pairs/sampledCells+1
	for from := 0; from < pairs; from += stretch {
		if value := column.Value(from + random.IntN(min(stretch, pairs-from))); value != "" {
			counts[value]++
			filled++
		}
	}
	return counts, filled
}

func byFrequency(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
}

func groupByValue(column *dataset.Column, pairs int, values []string) grouping {
	places := map[string]int{"": len(values) + 1}
	for i, value := range values {
		places[value] = i
	}
	return newGrouping(pairs, append(values, otherValues, ""), func(pair int) int {
		if place, listed := places[column.Value(pair)]; listed {
			return place
		}
		return len(values)
	})
}

// number returns NaN for all but a finite number.
func number(cell string) float64 {
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil || math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}

// amounts returns a column's numbers in order. It returns nil if under nine cells in ten hold one,
// or if they are whole and hardly repeat, as serial numbers are.
func amounts(counts map[string]int, filled int) []float64 {
	var numbers []float64
	whole := true
	for cell, cells := range counts {
		if value := number(cell); !math.IsNaN(value) {
			numbers = append(numbers, slices.Repeat([]float64{value}, cells)...)
			whole = whole && value == math.Trunc(value)
		}
	}
	if 10*len(numbers) < 9*filled || (whole && 10*len(counts) > 9*filled) {
		return nil
	}
	slices.Sort(numbers)
	return numbers
}

func groupByAmount(column *dataset.Column, pairs int, sorted []float64) grouping {
	edges := bandEdges(sorted)
	if len(edges) == 0 {
		return grouping{}
	}
	names := []string{"under " + formatNumber(edges[0])}
	for i, edge := range edges[1:] {
		names = append(names, formatNumber(edges[i])+" to under "+formatNumber(edge))
	}
	names = append(names, formatNumber(edges[len(edges)-1])+" or more", otherValues, "")
	return newGrouping(pairs, names, func(pair int) int {
		cell := column.Value(pair)
		if cell == "" {
			return len(names) - 1
		}
		value := number(cell)
		if math.IsNaN(value) {
			return len(names) - 2
		}
		return firstAbove(edges, value)
	})
}

// bandEdges cuts sorted numbers into bands of about equal size, at numbers that are short to write.
func bandEdges(sorted []float64) []float64 {
	var edges []float64
	slack := len(sorted) / (10 * numberBands)
	for i := 1; i < numberBands; i++ {
		// A band is never empty, so the lowest value gets one to itself where it is very common.
		at := max(i*len(sorted)/numberBands, firstAbove(sorted, sorted[0]))
		if at == len(sorted) {
			break
		}
		lowest := max(sorted[max(at-slack, 0)], math.Nextafter(sorted[0], math.Inf(1)))
		edges = append(edges, roundWithin(sorted[at], lowest, sorted[min(at+slack, len(sorted)-1)]))
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

func roundWithin(value, lowest, highest float64) float64 {
	for digits := 1; ; digits++ { // seventeen digits give the value itself
		if rounded := number(strconv.FormatFloat(value, 'g', digits, 64)); lowest <= rounded && rounded <= highest {
			return rounded
		}
	}
}

func firstAbove(sorted []float64, value float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > value })
}

func formatNumber(value float64) string {
	if plain := strconv.FormatFloat(value, 'f', -1, 64); len(plain) <= 16 {
		return plain
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}
