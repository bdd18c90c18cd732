package explore

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

func TestASliceHasTheFiguresOfItsPairsAlone(t *testing.T) {
	eachRandomRun(t, func(ix *Index, side, _ metrics.Side) {
		result := ix.Slices(side)
		if _, err := json.Marshal(result); err != nil { // as it would be for NaN
			t.Error(err)
		}
		for _, facet := range result.Facets {
			covered := 0
			for _, slice := range facet.Slices {
				own := metrics.Scores{Identical: side.Scores.Identical}
				for _, row := range findAll(t, ix, side, nil, "slice="+url.QueryEscape(slice.Filter)) {
					own.Pairs = append(own.Pairs, side.Scores.Pairs[row.Pair-1])
				}
				want := metrics.InPaper().Summarize(metrics.Side{Scores: own, Threshold: side.Threshold}).Metrics
				if slice.Pairs != len(own.Pairs) || !reflect.DeepEqual(slice.Accuracy, want[metrics.Accuracy]) ||
					!reflect.DeepEqual(slice.Flips, want[metrics.ReverseFlips]) ||
					(slice.OverIdentical == nil) != (slice.Accuracy == nil) ||
					countOf(slice.OverIdentical) != countOf(want[metrics.ParaphraseOverIdentical])+
						countOf(want[metrics.NonParaphraseOverIdentical]) {
					t.Errorf("%+v differs from the summary of its pairs", slice)
				}
				covered += slice.Pairs
			}
			if covered != len(side.Scores.Pairs) {
				t.Errorf("%s covers %d of %d pairs", facet.Key, covered, len(side.Scores.Pairs))
			}
		}
	})
}

func TestTheIntervalOverOrdersIsCloseToTheBootstrap(t *testing.T) {
	for _, v := range []violations{{700, 0, 300}, {490, 420, 90}, {900, 60, 40}, {1000, 0, 0}} {
		scores := metrics.Scores{Identical: []float64{0.5}}
		for orders, pairs := range v {
			for range pairs {
				scores.Pairs = append(scores.Pairs,
					metrics.Pair{Label: metrics.Paraphrase, Original: float64(min(orders, 1)), Reversed: float64(orders / 2)})
			}
		}
		got, want := v.rate(), metrics.InPaper().Summarize(metrics.Side{Scores: scores, Threshold: 0.5}).Metrics[metrics.ParaphraseOverIdentical]
		if got.Value != want.Value || got.Total != want.Total || math.Abs(*got.Low-*want.Low) > 0.003 ||
			math.Abs(*got.High-*want.High) > 0.003 {
			t.Errorf("%v: %g to %g, and the bootstrap gives %g to %g", v, *got.Low, *got.High, *want.Low, *want.High)
		}
	}
}

// The expected values are scipy.stats.hypergeom.sf(faulty - 1, allPairs, allFaulty, pairs).
func TestFisherTailAgreesWithSciPy(t *testing.T) {
	for _, test := range []struct {
		faulty, pairs, allFaulty, allPairs int
		want                               float64
	}{
		{3, 4, 4, 8, 0.24285714285714283},
		{5, 5, 5, 12, 0.0012626262626262623},
		{30, 100, 150, 1000, 3.9239101479207905e-05},
		{20400, 100000, 80000, 400000, 0.0001355945603272944},
	} {
		if got := fisherTail(test.faulty, test.pairs, test.allFaulty,
			test.allPairs); math.Abs(got-test.want) > 1e-7*test.want {
			t.Errorf("%+v: got %g", test, got)
		}
	}
}

func TestNoiseIsSeldomCalledAWeakness(t *testing.T) {
	const trials = 400
	data := withColumn(t, "topic", 600, func(i int) string { return fmt.Sprint("topic ", i/50) })
	ix, random, alarms := NewIndex(data), rand.New(rand.NewPCG(5, 6)), 0
	for range trials {
		if len(ix.Slices(scoreWith(data, 0.5, random.Float64)).Worst) > 0 {
			alarms++
		}
	}
	if t.Logf("%d false alarms in %d trials", alarms, trials); alarms > trials*falseAlarmRate {
		t.Error("that is too many")
	}
}

func TestAPlantedWeaknessIsFound(t *testing.T) {
	data := withColumn(t, "topic", 1000, func(i int) string { return fmt.Sprint("topic ", i/100) })
	ix := NewIndex(data)
	for _, test := range []struct {
		key   metrics.Key
		spoil func(*metrics.Pair)
		rows  int
		text  string
	}{
		{metrics.Accuracy, func(p *metrics.Pair) { p.Original, p.Reversed = 1-p.Original, 1-p.Reversed }, 60,
			"Accuracy is 40.00% on pairs whose topic is topic 3, against 90.00% on the rest."},
		{metrics.ReverseFlips, func(p *metrics.Pair) { p.Reversed = 1 - p.Original }, 60,
			"The verdict flips on 60.00% of pairs whose topic is topic 3, against 10.00% of the rest."},
		{metrics.ParaphraseOverIdentical, func(p *metrics.Pair) { p.Reversed += 0.15 }, 30,
			"A paraphrase outscores the sentence itself in 30.00% of comparisons on pairs whose topic is topic 3, " +
				"against 5.00% on the rest."},
	} {
		side := scoreWith(data, 0.5, func() float64 { return 0.9 })
		for i := range side.Scores.Pairs {
			pair := &side.Scores.Pairs[i]
			pair.Original = 0.2 + 0.6*float64(pair.Label)
			if pair.Reversed = pair.Original; i%100 < 10 || (i/100 == 3 && i%100 < 60) {
				test.spoil(pair)
			}
		}
		worst := ix.Slices(side).Worst
		if len(worst) != 1 || worst[0].Key != test.key || worst[0].Text != test.text {
			t.Fatalf("got %+v, want %s", worst, test.text)
		}
		if rows := findAll(t, ix, side, nil, "slice="+worst[0].Filter+"&outcome="+worst[0].Outcome); len(rows) != test.rows {
			t.Errorf("%+v leads to %d rows, want %d", worst[0], len(rows), test.rows)
		}
	}
}

func TestTheFiveWorstComeInOrderAndNoSliceTwice(t *testing.T) {
	var parts []*dataset.Dataset
	for part := range 12 {
		parts = append(parts, withColumn(t, "source", 200, func(int) string { return fmt.Sprint("file ", part) }))
		parts[part].Parts[0].Name = fmt.Sprint(part)
	}
	data := dataset.Concat(parts...)
	side := scoreWith(data, 0.5, func() float64 { return 1 })
	for i := range side.Scores.Pairs {
		pair, part := &side.Scores.Pairs[i], i/200
		if pair.Original = float64(pair.Label); part >= 6 && i%200 < 90+10*part {
			pair.Original = 1 - pair.Original
		}
		pair.Reversed = pair.Original
	}
	var got []string
	for _, weakness := range NewIndex(data).Slices(side).Worst {
		got = append(got, weakness.Filter)
	}
	if want := "part=11 part=10 part=9 part=8 part=7"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
