package metrics

import "testing"

const benchmarkPairs = 400_000

func BenchmarkCompare(b *testing.B) {
	w := newWorld(1, benchmarkPairs, 1)
	base, other := w.model(1), w.model(1.1)
	for b.Loop() {
		Compare(base, other)
	}
}

func BenchmarkLeaderboardOf20(b *testing.B) {
	w := newWorld(1, benchmarkPairs, 1)
	sides := make([]Side, 20)
	for i := range sides {
		sides[i] = w.model(1 + float64(i)/100)
	}
	for _, key := range []Key{Accuracy, F1, AUC, ParaphraseOverIdentical} {
		b.Run(string(key), func(b *testing.B) {
			for b.Loop() {
				Leaderboard(sides, key)
			}
		})
	}
}

func BenchmarkAtThreshold(b *testing.B) {
	scores := newWorld(1, benchmarkPairs, 1).model(1).Scores
	summary := Summarize(scores, DefaultThreshold)
	for b.Loop() {
		summary.AtThreshold(scores, 0.7)
	}
}

func BenchmarkNewCurves(b *testing.B) {
	scores := newWorld(1, benchmarkPairs, 1).model(1).Scores
	for b.Loop() {
		NewCurves(scores)
	}
}
