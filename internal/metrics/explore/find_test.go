package explore

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

func TestTotalsEqualTheTableCells(t *testing.T) {
	eachRandomRun(t, func(ix *Index, side, _ metrics.Side) {
		summary := metrics.InPaper().Summarize(side)
		c := summary.Confusion
		want := map[string]int{
			"all": len(side.Scores.Pairs), "right": countOf(summary.Metrics[metrics.Accuracy]),
			"wrong":         c.FalsePositives + c.FalseNegatives,
			"true_positive": c.TruePositives, "false_positive": c.FalsePositives, "false_negative": c.FalseNegatives,
			"true_negative": c.TrueNegatives,
		}
		for _, key := range []metrics.Key{
			metrics.ReverseFlips, metrics.IdenticalRejected, metrics.ParaphraseOverIdentical, metrics.NonParaphraseOverIdentical,
		} {
			want[string(key)] = countOf(summary.Metrics[key])
		}
		for outcome, count := range want {
			if got := len(findAll(t, ix, side, nil, "outcome="+outcome)); got != count {
				t.Errorf("%s finds %d, and the table has %d", outcome, got, count)
			}
		}
	})
}

func TestTotalsEqualTheHistogramBars(t *testing.T) {
	eachRandomRun(t, func(ix *Index, side, _ metrics.Side) {
		for name, histogram := range map[string]metrics.Histogram{
			"score": metrics.ScoreHistogram(side.Scores), "margin": metrics.MarginHistogram(side.Scores),
		} {
			for _, series := range histogram.Series {
				rows := cmp.Or(map[metrics.SeriesKey]string{
					metrics.AllPairs: "both_orders", metrics.IdenticalPairs: "identical",
				}[series.Key],
					"both_orders&label="+string(series.Key))
				for bin, count := range series.Counts {
					query := fmt.Sprintf("outcome=%s&%s_above=%g&%[2]s_to=%[4]g",
						rows, name, histogram.Edges[bin], histogram.Edges[bin+1])
					if got := len(findAll(t, ix, side, nil, query)); got != count {
						t.Errorf("%s finds %d, and the bar has %d", query, got, count)
					}
				}
			}
		}
	})
}

func pairNumbers(rows []Row) []int {
	var numbers []int
	for _, row := range rows {
		numbers = append(numbers, row.Pair)
	}
	return numbers
}

func TestFixedAndBrokenAreTheDifferencesBetweenTwoRuns(t *testing.T) {
	eachRandomRun(t, func(ix *Index, side, other metrics.Side) {
		onlyIn := func(a, b metrics.Side, outcome string) []int {
			inB := pairNumbers(findAll(t, ix, b, nil, "outcome="+outcome))
			return slices.DeleteFunc(pairNumbers(findAll(t, ix, a, nil, "sort=file&outcome="+outcome)), func(pair int) bool {
				return slices.Contains(inB, pair)
			})
		}
		for outcome, want := range map[string][]int{
			"fixed": onlyIn(other, side, "wrong"), "broken": onlyIn(side, other, "wrong"),
			"flip_fixed": onlyIn(other, side, "reverse_flips"), "flip_broken": onlyIn(side, other, "reverse_flips"),
		} {
			if got := pairNumbers(findAll(t, ix, side, &other, "sort=file&outcome="+outcome)); !slices.Equal(got, want) {
				t.Errorf("%s = %v, want %v", outcome, got, want)
			}
		}
	})
}

func TestEverySortIsStableAndPagesThroughAllRows(t *testing.T) {
	keys := map[string]func(Row) float64{
		"score":  func(r Row) float64 { return float64(r.Original) },
		"flip":   func(r Row) float64 { return math.Abs(float64(r.Original - r.Reversed)) },
		"gap":    func(r Row) float64 { return float64(r.Gap()) },
		"change": func(r Row) float64 { return math.Abs(float64(r.Original - r.Against.Original)) },
		"length": func(r Row) float64 { return float64(len(strings.Fields(r.Sentence1 + " " + r.Sentence2))) },
	}
	eachRandomRun(t, func(ix *Index, side, other metrics.Side) {
		for name, key := range keys {
			for prefix, sign := range map[string]int{"": 1, "-": -1} {
				want := findAll(t, ix, side, &other, "outcome=both_orders&sort=file")
				slices.SortStableFunc(want, func(a, b Row) int { return sign * cmp.Compare(key(a), key(b)) })
				q := parse(t, "outcome=both_orders&sort="+prefix+name)
				var got []Row
				for q.Limit = 17; q.Offset < len(want)+q.Limit; q.Offset += q.Limit {
					page, err := ix.Find(side, &other, q)
					if err != nil || page.Total != len(want) || page.Rows == nil {
						t.Fatalf("%+v: total %d, error %v", q, page.Total, err)
					}
					got = append(got, page.Rows...)
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("sort=%s%s gives %v, want %v", prefix, name, pairNumbers(got), pairNumbers(want))
				}
			}
		}
	})
}

func TestTheWorstRowIsTheReportsWorstCase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := randomPairs(random, 300)
	ix, side := NewIndex(data), scoreWith(data, 0.5, random.Float64)
	worst := metrics.Worst(side.Scores, side.Threshold, 1)
	if len(worst) != 6 {
		t.Fatalf("the scores show %d kinds of fault", len(worst))
	}
	for key, cases := range worst {
		outcome := cmp.Or(map[metrics.Key]string{metrics.Precision: "false_positive", metrics.Recall: "false_negative"}[key],
			string(key))
		got, want := findAll(t, ix, side, nil, "outcome="+outcome)[0].Example,
			report.NewExample(data, side.Scores, cases[0].Pair)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s starts with %+v, want %+v", outcome, got, want)
		}
	}
}

func TestATurnedRowTurnsBothRuns(t *testing.T) {
	ix := NewIndex(readPairs(t, "one.csv", nil, []string{"Left side.", "Right side.", "1"}))
	run := func(original, reversed float64, identical ...float64) metrics.Side {
		pair := metrics.Pair{B: 1, Label: metrics.Paraphrase, Original: original, Reversed: reversed}
		return metrics.Side{Scores: metrics.Scores{Pairs: []metrics.Pair{pair}, Identical: identical}, Threshold: 0.5}
	}
	example := report.Example{Sentence1: "Right side.", Sentence2: "Left side.", Label: new(1)}
	here, there := example, example
	here.Original, here.Reversed, here.Identical1, here.Identical2 = 0.8, 0.1, 0.7, 0.9
	there.Original, there.Reversed, there.Identical1, there.Identical2 = 0.3, 0.2, 0.5, 0.4
	got := findAll(t, ix, run(0.1, 0.8, 0.9, 0.7), new(run(0.2, 0.3, 0.4, 0.5)), "outcome=paraphrase_over_identical")
	if want := []Row{{here, 1, true, &there}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSearchIgnoresCaseAndFormInAnyScript(t *testing.T) {
	data := readPairs(t, "world.csv", nil,
		[]string{"How do I cook RICE?", "Boiling beans in C++", "1"},
		[]string{"Где Большая Straße?", "ΟΔΌΣ to İstanbul", "0"},
		[]string{"我想吃米饭。", "Un cafe\u0301 ＯＫ", "1"},
		[]string{"Rice again", "and more", "0"},
	)
	ix, side := NewIndex(data), scoreWith(data, 0.5, func() float64 { return 1 })
	for search, want := range map[string][]int{
		"rice": {1, 4}, "BEANS  rice": {1}, "rice Straße": nil, "boil c++": {1}, "большая STRASSE": {2}, "οδός istanbul": {2},
		"米饭": {3}, "CAFÉ ok": {3}, "againand": nil, ".*": nil, "\xff": nil, " ": {1, 2, 3, 4},
	} {
		if got := pairNumbers(findAll(t, ix, side, nil, "q="+url.QueryEscape(search))); !slices.Equal(got, want) {
			t.Errorf("%q finds pairs %v, want %v", search, got, want)
		}
	}
	rows := findAll(t, ix, side, nil, "outcome=identical&label=non_paraphrase&q=rice")
	if len(rows) != 1 || rows[0].Sentence1 != "Rice again" || rows[0].Sentence2 != "Rice again" || rows[0].Pair != 0 ||
		rows[0].Label != nil {
		t.Errorf("the sentences of non-paraphrases that hold rice are %+v", rows)
	}
}

func TestSearchAgreesWithReadingEveryRow(t *testing.T) {
	eachRandomRun(t, func(ix *Index, side, _ metrics.Side) {
		for _, outcome := range []string{"all", "both_orders", "identical", "paraphrase_over_identical"} {
			query := "sort=file&outcome=" + outcome
			want := slices.DeleteFunc(findAll(t, ix, side, nil, query), func(row Row) bool {
				text := row.Sentence1 + " " + row.Sentence2
				return !strings.Contains(text, "Beans") || !strings.Contains(text, "low") || !strings.Contains(text, "1")
			})
			if got := findAll(t, ix, side, nil, query+"&q=beans+LOW+1"); !reflect.DeepEqual(got, want) {
				t.Errorf("%s finds %v, want %v", outcome, pairNumbers(got), pairNumbers(want))
			}
		}
	})
}

func TestSlicesOfOneFacetAddUpAndThoseOfTwoIntersect(t *testing.T) {
	data := withColumn(t, "topic", 9, func(i int) string { return []string{"a=b", "food", "travel"}[i%3] })
	ix, side := NewIndex(data), scoreWith(data, 0.5, rand.Float64)
	for query, want := range map[string][]int{
		"slice=column:topic=a=b&slice=column:topic=food":      {1, 2, 4, 5, 7, 8},
		"slice=column:topic=food&slice=length=under 10 words": {2, 5, 8},
		"slice=column:topic=food&slice=length=10 to 19 words": nil,
		"slice=column:topic=food&label=paraphrase":            {2, 8},
	} {
		if got := pairNumbers(findAll(t, ix, side, nil, query)); !slices.Equal(got, want) {
			t.Errorf("%s finds pairs %v, want %v", query, got, want)
		}
	}
}

func TestFindNamesWhatItCannotDo(t *testing.T) {
	data := withColumn(t, "topic", 6, func(i int) string { return []string{"food", "travel"}[i%2] })
	ix, side := NewIndex(data), scoreWith(data, 0.5, rand.Float64)
	for _, test := range []struct {
		query   string
		against *metrics.Side
		want    string
	}{
		{"outcome=fixed", nil, `"fixed" needs a second run`},
		{"sort=-change", nil, `"-change" needs a second run`},
		{"slice=topic=food", nil, `"topic": choose "length", "overlap" or "column:topic"`},
		{"slice=column:topic=sport", nil, `"sport": choose "food" or "travel"`},
		{"outcome=broken", &metrics.Side{}, "on other data"},
	} {
		_, err := ix.Find(side, test.against, parse(t, test.query))
		if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", test.query, err, test.want)
		}
	}
	if _, err := ix.Find(metrics.Side{}, nil, Query{}); err == nil ||
		!strings.Contains(err.Error(), "the dataset has 6 pairs") {
		t.Errorf("scores of other data gave %v", err)
	}
}

func TestAColdIndexServesManyAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	data := randomPairs(random, 200)
	data.Sentences[0] += " Größe"
	side, q := scoreWith(data, 0.5, random.Float64), parse(t, "q=RICE&sort=length&slice=part=first")
	ask := func(ix *Index) []any {
		page, err := ix.Find(side, nil, q)
		return []any{page, err, ix.Slices(side), ix.Profile()}
	}
	warm, cold := NewIndex(data), NewIndex(data)
	warm.Warm()
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			if !reflect.DeepEqual(ask(cold), ask(warm)) {
				t.Error("a cold index gave other answers")
			}
		})
	}
	users.Wait()
}
