package drift

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/metrics"
)

func scoresFrom(labels []metrics.Label, all []Scores) (scores metrics.Scores) {
	for i, s := range all {
		scores.Pairs = append(scores.Pairs,
			metrics.Pair{A: int32(2 * i), B: int32(2*i + 1), Label: labels[i], Original: s[0], Reversed: s[1]})
		scores.Identical = append(scores.Identical, s[2], s[3])
	}
	return scores
}

func TestASmallRunIsCountedExactly(t *testing.T) {
	labels := []metrics.Label{metrics.Paraphrase, metrics.Paraphrase, metrics.NotParaphrase, metrics.Unlabelled}
	run := scoresFrom(labels,
		[]Scores{{0.51, 0.49, 0.9, 0.9}, {0.8, 0.8, 0.79, 0.9}, {0.1, 0.1, 0.9, 0.52}, {0.7, 0.2, 0.9, 0.9}})
	sample := sampleOf(scoresFrom(labels,
		[]Scores{{0.49, 0.49, 0.9, 0.9}, {0.8, 0.8, 0.81, 0.9}, {0.1, 0.1, 0.9, 0.48}, {0.7, 0.2, 0.9, 0.9}}))

	got := Measure(metrics.Side{Scores: run, Threshold: 0.5}, sample)
	if got.Pairs != 4 || got.Scores != 16 || math.Abs(got.Drift.Max-0.04) > 1e-12 ||
		math.Abs(got.Drift.Mean-0.08/16) > 1e-12 {
		t.Errorf("got %+v", got)
	}
	if a := got.Agreement; *a.Count != 7 || a.Total != 8 || !got.Disagrees() {
		t.Errorf("%d of %d verdicts agree", *a.Count, a.Total)
	}
	for key, want := range map[metrics.Key][3]int{ // added, hidden, cases
		metrics.ReverseFlips: {1, 0, 4}, metrics.IdenticalRejected: {0, 1, 8},
		metrics.ParaphraseOverIdentical: {1, 0, 4}, metrics.NonParaphraseOverIdentical: {0, 0, 2},
	} {
		f := got.Figures[key]
		if [3]int{f.Added, f.Hidden, f.Changed.Total} != want || f.Noise != float64(want[0]+want[1])/float64(want[2]) {
			t.Errorf("%s: %+v of %d, want %v", key, f, f.Changed.Total, want)
		}
	}
	want := []metrics.Key{
		metrics.ReverseFlips, metrics.IdenticalRejected, metrics.ParaphraseOverIdentical, metrics.ParaphraseOverIdenticalGap,
	}
	if !slices.Equal(got.WithinNoise(), want) || got.Figures[metrics.NonParaphraseOverIdenticalGap] != nil {
		t.Errorf("within noise: %v", got.WithinNoise())
	}

	moved := Measure(metrics.Side{Scores: run, Threshold: 0.3}, sample)
	if moved.Disagrees() || !slices.Equal(moved.WithinNoise(), want[2:]) {
		t.Errorf("at 0.3, %v agree, and within noise are %v", moved.Agreement.Value, moved.WithinNoise())
	}
}

func TestABiEncoderIsNeverSuspectedOfFlips(t *testing.T) {
	run, exact, _ := simulate(1, 2000, flawless, roundings["of logits"])
	for _, scores := range []metrics.Scores{run, exact} {
		for i := range scores.Pairs {
			scores.Pairs[i].Reversed, scores.Identical[2*i], scores.Identical[2*i+1] = scores.Pairs[i].Original, 1, 1
		}
	}
	for key, figure := range Measure(metrics.Side{Scores: run, Threshold: 0.5}, sampleOf(exact)).Figures {
		if figure.Noise != 0 || figure.WithinNoise {
			t.Errorf("%s: %+v", key, figure)
		}
	}
}

func TestTheSampleIsSeededAndSmall(t *testing.T) {
	for _, c := range []struct{ pairs, sentences, want int }{
		{1, 2, 1}, {60, 120, 60}, {1725, 3393, 100}, {23_496, 43_942, 568}, {404_290, 537_000, 1000},
	} {
		chosen := Choose(c.pairs, c.sentences)
		if !slices.Equal(chosen, Choose(c.pairs, c.sentences)) || !slices.IsSorted(chosen) ||
			len(slices.Compact(chosen)) != c.want {
			t.Errorf("%d pairs: chose %d, want %d, the same each time", c.pairs, len(chosen), c.want)
		}
		if chosen[0] > c.pairs/10 || chosen[len(chosen)-1] < c.pairs*9/10 {
			t.Errorf("%d pairs: the sample spans only %d to %d", c.pairs, chosen[0], chosen[len(chosen)-1])
		}
	}
}

func TestAnyScoresGiveFiniteFiguresAndEqualOnesNoNoise(t *testing.T) {
	score := rapid.OneOf(rapid.Float64Range(0, 1), rapid.SampledFrom([]float64{0, 5e-324, 0.5, 1 - 1e-16, 1}))
	four := rapid.Custom(func(t *rapid.T) Scores { return Scores(rapid.SliceOfN(score, 4, 4).Draw(t, "scores")) })
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 40).Draw(t, "pairs")
		labels := rapid.SliceOfN(rapid.SampledFrom([]metrics.Label{-1, 0, 1}), n, n).Draw(t, "labels")
		run := metrics.Side{
			Scores: scoresFrom(labels, rapid.SliceOfN(four, n, n).Draw(t, "run")), Threshold: score.Draw(t, "threshold"),
		}
		size := rapid.IntRange(1, n).Draw(t, "sample")

		other := Measure(run, sampleOf(scoresFrom(labels, rapid.SliceOfN(four, n, n).Draw(t, "fp32")))[:size])
		if _, err := json.Marshal(other); err != nil {
			t.Fatal(err)
		}
		same := Measure(run, sampleOf(run.Scores)[:size])
		if same.Drift != (Spread{}) || same.Agreement.Value != 1 || len(same.WithinNoise()) > 0 {
			t.Fatalf("%+v, with %v within noise", same, same.WithinNoise())
		}
	})
}
