package metrics

import (
	"fmt"
	"testing"
)

const benchmarkPairs = 400_000

func BenchmarkCompare(b *testing.B) {
	w := newWorld(1, benchmarkPairs, 1)
	base, other := w.model(1), w.model(1.1)
	for b.Loop() {
		InPaper().Compare(base, other)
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

// The time for each pair stays level if the growth is linear.
func BenchmarkRanking(b *testing.B) {
	for _, c := range []struct{ hub, strangers int }{{0, 0}, {10_000, 0}, {10_000, 5}} {
		for pairs := benchmarkPairs / 8; pairs <= benchmarkPairs; pairs *= 2 {
			b.Run(fmt.Sprintf("hub=%d/strangers=%d/pairs=%d", c.hub, c.strangers, pairs), func(b *testing.B) {
				scores := newSearch(1, pairs, 4, c.hub)(1, c.strangers).Scores
				for b.Loop() {
					In(RankingTable).Summarize(Side{Scores: scores, Threshold: DefaultThreshold})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pairs), "ns/pair")
			})
		}
	}
}

func BenchmarkCompareRanking(b *testing.B) {
	model := newSearch(1, benchmarkPairs, 4, 10_000)
	base, other := model(1, 0), model(1.1, 0)
	for b.Loop() {
		In(RankingTable).Compare(base, other)
	}
}

func BenchmarkAtThreshold(b *testing.B) {
	scores := newWorld(1, benchmarkPairs, 1).model(1).Scores
	summary := InPaper().Summarize(Side{Scores: scores, Threshold: DefaultThreshold})
	for b.Loop() {
		summary.AtThreshold(Side{Scores: scores, Threshold: 0.7})
	}
}

func BenchmarkNewCurves(b *testing.B) {
	scores := newWorld(1, benchmarkPairs, 1).model(1).Scores
	for b.Loop() {
		NewCurves(scores)
	}
}
