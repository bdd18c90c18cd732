package explore

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

func TestWordsAreCountedInAnyScript(t *testing.T) {
	counter := wordCounter{seed: maphash.MakeSeed()}
	for _, test := range []struct {
		a, b    string
		lengths [2]int32
		overlap uint8
	}{
		{"Don't stop, don't!", "STOP 'here'", [2]int32{3, 2}, 33},
		{"from Oslo to Rome", "From Rome to Oslo?", [2]int32{4, 4}, 100},
		{"我想吃饭。", "我想睡", [2]int32{4, 3}, 40},
		{"Привет, мир", "ПРИВЕТ", [2]int32{2, 1}, 50},
		{"नमस्ते दुनिया", "안녕 세상", [2]int32{2, 2}, 0},
		{"?!", "👍", [2]int32{}, 0},
		{"?!", "?!", [2]int32{}, 100},
	} {
		if lengths, overlap := counter.measure(test.a, test.b); lengths != test.lengths || overlap != test.overlap {
			t.Errorf("%q and %q have %v words, %d%% shared; want %v, %d%%",
				test.a, test.b, lengths, overlap, test.lengths, test.overlap)
		}
	}
}

func TestColumnsBecomeFacetsWhereThatIsOfUse(t *testing.T) {
	cycle := func(values ...string) func(int) string { return func(i int) string { return values[i%len(values)] } }
	long := strings.Repeat("é", maxNameRunes)
	mostly := func(common string) func(int) string {
		return func(i int) string {
			if i%10 > 0 {
				return common
			}
			return fmt.Sprint(i)
		}
	}
	for _, test := range []struct {
		name string
		cell func(int) string
		want []string
	}{
		{"topic", cycle("travel", "food", "food", ""), []string{"food", "travel", "(empty)"}},
		{"grade", cycle("10", "2", "2.5"), []string{"2", "2.5", "10"}},
		{"context", cycle(long+"a", long+"b", "two\nlines", "two lines"),
			[]string{"two lines", "two lines (2)", long + "…", long + "… (2)"}},
		{"author", mostly("anonymous"), []string{"anonymous", "(other)"}},
		{"similarity", func(i int) string { return fmt.Sprint((float64(i) + 0.123456) / 1000) },
			[]string{"under 0.2", "0.2 to under 0.4", "0.4 to under 0.6", "0.6 to under 0.8", "0.8 or more"}},
		{"year", func(i int) string { return cycle(fmt.Sprint(2000+i%25), "n/a")(1 / (1 + i%101)) },
			[]string{"under 2005", "2005 to under 2010", "2010 to under 2015", "2015 to under 2020", "2020 or more", "(other)"}},
		{"votes", mostly("0"), []string{"under 10", "10 or more"}},
		{"worker_id", func(i int) string {
			return fmt.Sprint(100 + i%20)
		}, strings.Fields("100 101 102 103 104 105 106 107 108 109 110 (other)")},
		{"row", func(i int) string { return fmt.Sprint(i) }, nil},
		{"qid1", func(i int) string { return fmt.Sprint(i / 3) }, nil},
		{"link", func(i int) string { return fmt.Sprintf("page-%d", i/2) }, nil},
		{"language", cycle("en"), nil},
	} {
		var got []string
		if facets := NewIndex(withColumn(t, test.name, 1000, test.cell)).Facets(); len(facets) > 2 {
			if got = facets[2].Values; facets[2].Key != "column:"+test.name {
				t.Errorf("the key is %s", facets[2].Key)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s gives %q, want %q", test.name, got, test.want)
		}
	}
}

func TestABandHoldsItsLowerEdge(t *testing.T) {
	data := withColumn(t, "a=b", 100, func(i int) string { return fmt.Sprint(float64(i) / 100) })
	ix, side := NewIndex(data), scoreWith(data, 0.5, func() float64 { return 1 })
	got := pairNumbers(findAll(t, ix, side, nil, "slice="+ix.Facets()[2].Key+"=0.2 to under 0.4"))
	if len(got) != 20 || got[0] != 21 {
		t.Errorf("the band holds pairs %v", got)
	}
}

func TestProfile(t *testing.T) {
	ten := "one two three four five six seven eight nine ten"
	first := readPairs(t, "dev.csv", nil, []string{"Good day", "Good night all", "0"},
		[]string{"Good night all", "Good day", "0"})
	second := readPairs(t, "dev.csv", nil, []string{ten, ten, "1"}, []string{"Good day", "Hello", "1"},
		[]string{"Hello", "Good day", ""})
	facet := func(key, name string, counts ...SliceCount) FacetCounts {
		f := FacetCounts{Facet{Key: key, Name: name}, counts}
		for _, count := range counts {
			f.Values = append(f.Values, count.Value)
		}
		return f
	}
	want := Profile{MedianWords: 2.5, LongestWords: 10, RepeatedPairs: 2, SelfPairs: 1, Facets: []FacetCounts{
		facet("length", "Length of both sentences", SliceCount{"under 10 words", 4, 1, 2},
			SliceCount{"20 to 29 words", 1, 1, 0}),
		facet("overlap", "Words in common", SliceCount{"under 20%", 2, 1, 0}, SliceCount{"20 to 39%", 2, 0, 2},
			SliceCount{"100%", 1, 1, 0}),
		facet("part", "Part", SliceCount{"dev.csv", 2, 0, 2}, SliceCount{"dev.csv (2)", 3, 2, 0}),
	}}
	if got := NewIndex(dataset.Concat(first, second)).Profile(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAnEmptyDatasetGivesEmptyLists(t *testing.T) {
	ix := NewIndex(&dataset.Dataset{})
	page, err := ix.Find(metrics.Side{}, nil, Query{Search: "rice"})
	testenv.Check(t, err)
	encoded, err := json.Marshal([]any{page, ix.Profile(), ix.Slices(metrics.Side{})})
	if err != nil || strings.Contains(string(encoded), "null") {
		t.Errorf("%s, error %v", encoded, err)
	}
}
