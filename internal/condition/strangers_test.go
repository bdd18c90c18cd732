package condition

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func newData(sentences int, pairs ...dataset.Pair) *dataset.Dataset {
	return &dataset.Dataset{Sentences: make([]string, sentences), Pairs: pairs}
}

func draw(data *dataset.Dataset, each int) []metrics.Case {
	return NewSuite(data, Choice{"strangers": each}).cases()["strangers"].Cases
}

func byQuery(data *dataset.Dataset, each int) [][]int32 {
	own := make([][]int32, len(data.Sentences))
	for _, stranger := range draw(data, each) {
		own[stranger.A] = append(own[stranger.A], stranger.B)
	}
	return own
}

// unrelated lists the sentences that may be strangers to a query, by following chains until they end.
func unrelated(data *dataset.Dataset, query int32) (free []int32) {
	linked, partner := map[int32]bool{query: true}, map[int32]bool{}
	for range data.Sentences {
		for _, pair := range data.Pairs {
			if pair.Label == dataset.Paraphrase && (linked[pair.A] || linked[pair.B]) {
				linked[pair.A], linked[pair.B] = true, true
			}
			if pair.A == query || pair.B == query {
				partner[pair.A], partner[pair.B] = true, true
			}
		}
	}
	for sentence := range int32(len(data.Sentences)) {
		if !linked[sentence] && !partner[sentence] {
			free = append(free, sentence)
		}
	}
	return free
}

func TestStrangersAreUnrelatedDistinctAndAsManyAsCanBe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := newData(rapid.IntRange(1, 14).Draw(t, "sentences"))
		sentence := rapid.Int32Range(0, int32(len(data.Sentences)-1))
		for range rapid.IntRange(0, 20).Draw(t, "pairs") {
			data.Pairs = append(data.Pairs, dataset.Pair{
				A: sentence.Draw(t, "a"), B: sentence.Draw(t, "b"), Label: dataset.Label(rapid.IntRange(-1, 1).Draw(t, "label")),
			})
		}
		each := rapid.IntRange(0, 15).Draw(t, "each")
		few, all := byQuery(data, each), byQuery(data, MaxCases)
		for query, own := range all {
			if want := unrelated(data, int32(query)); !slices.Equal(slices.Sorted(slices.Values(own)), want) {
				t.Fatalf("query %d can have %v, but got %v", query, want, own)
			}
			if !slices.Equal(few[query], own[:min(each, len(own))]) {
				t.Fatalf("query %d got %v, which is not the first %d of %v", query, few[query], each, own)
			}
		}
	})
}

// Stored runs are read by drawing again.
func TestTheDrawNeverChanges(t *testing.T) {
	data := newData(8, dataset.Pair{A: 0, B: 1, Label: 1}, dataset.Pair{A: 2, B: 3}, dataset.Pair{A: 4, B: 1, Label: 1},
		dataset.Pair{A: 5, B: 6, Label: -1}, dataset.Pair{A: 7, B: 5, Label: 1})
	if got, want := fmt.Sprint(byQuery(data, 2)), "[[2 7] [3 5] [4 6] [7 4] [6 7] [0 3] [3 7] [1 0]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEverySentenceIsEquallyLikely(t *testing.T) {
	const sentences, bins = 20_000, 100
	var byPlace, byDistance [bins]float64
	for _, stranger := range draw(newData(sentences), 1) {
		byPlace[stranger.B*bins/sentences]++
		byDistance[(stranger.B-stranger.A+sentences)%sentences*bins/sentences]++
	}
	for _, counts := range [][bins]float64{byPlace, byDistance} {
		chiSquared := 0.0
		for _, count := range counts {
			excess := count - sentences/bins
			chiSquared += excess * excess / (sentences / bins)
		}
		if chiSquared < 61.1 || chiSquared > 148.2 { // the 0.1% tails at 99 degrees of freedom
			t.Errorf("χ² = %.1f for %v", chiSquared, counts)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		each, sentences int
		want            string
	}{
		{0, 10, ""}, {1000, 10, ""}, {25, 800_000, ""}, {26, 800_000, "at most 25"}, {-1, 10, "0 for none"},
		{math.MaxInt, 10, "0 for none"},
	} {
		if err := (Choice{"strangers": c.each}).Check(c.sentences); (err == nil) != (c.want == "") ||
			err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("Check(%d, %d) = %v, want %q", c.each, c.sentences, err, c.want)
		}
	}
}

// One sentence has 10,000 partners. In "chained", paraphrases also link all but ten sentences, which
// leaves few to find.
func BenchmarkDraw(b *testing.B) {
	for _, chained := range []bool{false, true} {
		for pairs := 50_000; pairs <= 400_000; pairs *= 2 {
			b.Run(fmt.Sprintf("chained=%t/pairs=%d", chained, pairs), func(b *testing.B) {
				data := newData(pairs + 1)
				for i := range int32(pairs) {
					pair := dataset.Pair{A: i, B: i + 1, Label: dataset.Label(i % 2)}
					if i < 10_000 {
						pair.A = 0
					}
					if chained && int(i) < pairs-10 {
						pair.Label = dataset.Paraphrase
					}
					data.Pairs = append(data.Pairs, pair)
				}
				for b.Loop() {
					draw(data, strangers.Option.Usual)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pairs), "ns/pair")
			})
		}
	}
}
