package data

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var labelOfKind = map[string]string{
	"paraphrase": "1", "reordering": "1",
	"word swap": "0", "negation": "0", "changed detail": "0", "related": "0", "unrelated": "0",
}

type pair struct{ first, second, label, kind string }

func samplePairs(t *testing.T) []pair {
	t.Helper()
	if !utf8.Valid(Sample) || strings.ContainsAny(string(Sample), "\"\r") {
		t.Fatal("the sample must be UTF-8 with no quotes or carriage returns")
	}
	lines := strings.Split(strings.TrimSuffix(string(Sample), "\n"), "\n")
	if lines[0] != "sentence1\tsentence2\tlabel\tkind" {
		t.Fatalf("header is %q", lines[0])
	}
	var pairs []pair
	for i, line := range lines[1:] {
		fields := strings.Split(line, "\t")
		if len(fields) != 4 || slices.Contains(fields, "") {
			t.Fatalf("line %d does not have four filled fields: %q", i+2, line)
		}
		pairs = append(pairs, pair{fields[0], fields[1], fields[2], fields[3]})
	}
	return pairs
}

func sortedWords(sentence string) []string {
	return slices.Sorted(strings.FieldsFuncSeq(strings.ToLower(sentence), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}))
}

func TestPairsAreDistinctAndFitTheirKind(t *testing.T) {
	seen := map[[2]string]bool{}
	for _, p := range samplePairs(t) {
		if p.label != labelOfKind[p.kind] {
			t.Errorf("the label does not fit the kind: %v", p)
		}
		key := [2]string{min(p.first, p.second), max(p.first, p.second)}
		if seen[key] || p.first == p.second {
			t.Errorf("repeated: %v", p)
		}
		seen[key] = true
		sameWords := slices.Equal(sortedWords(p.first), sortedWords(p.second))
		if sameWords != (p.kind == "reordering" || p.kind == "word swap") {
			t.Errorf("swaps, and only swaps, must have the same words on both sides: %v", p)
		}
	}
}

func TestCountsAreThoseOfTheReadme(t *testing.T) {
	counts := map[string]int{}
	for _, p := range samplePairs(t) {
		counts[p.kind]++
	}
	want := map[string]int{
		"paraphrase": 70, "reordering": 30, "word swap": 24, "negation": 18, "changed detail": 24, "related": 20,
		"unrelated": 14,
	}
	if !maps.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}

func TestQueriesRepeatWithBothLabelsInBothPositions(t *testing.T) {
	roles := map[string]map[string]bool{}
	for _, p := range samplePairs(t) {
		for position, sentence := range map[string]string{"first": p.first, "second": p.second} {
			if roles[sentence] == nil {
				roles[sentence] = map[string]bool{}
			}
			roles[sentence][position+p.label] = true
		}
	}
	maps.DeleteFunc(roles, func(_ string, seen map[string]bool) bool { return len(seen) < 4 })
	if len(roles) != 15 {
		t.Errorf("%d sentences appear in both positions with both labels, want 15", len(roles))
	}
}
