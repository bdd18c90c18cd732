package audit

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// benchmarkPairs has about as many sentences as pairs, with one sentence that has so many partners.
func benchmarkPairs(seed uint64, pairs, partners int) *dataset.Dataset {
	random, rows := rand.New(rand.NewPCG(seed, 2)), make([][3]int, pairs)
	for i := range rows {
		rows[i] = [3]int{1 + random.IntN(2*pairs), 1 + random.IntN(2*pairs), random.IntN(2)}
		if i < partners {
			rows[i][0], rows[i][1] = 0, 1+i
		}
	}
	random.Shuffle(pairs, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return numbered(rows)
}

// BenchmarkAudit grows linearly where ns/pair stays level.
func BenchmarkAudit(b *testing.B) {
	for _, job := range []struct {
		name string
		do   func(data, other *dataset.Dataset, run metrics.Side)
	}{
		{"report", func(data, _ *dataset.Dataset, _ metrics.Side) { New(data).Report() }},
		{"overlap", func(data, other *dataset.Dataset, _ metrics.Side) { New(data).Against(New(other)) }},
		{"flips", func(data, _ *dataset.Dataset, run metrics.Side) { a := New(data); a.Flips(run, a.Frequency()) }},
		{"augment", func(data, _ *dataset.Dataset, _ metrics.Side) {
			_, err := data.Augment(dataset.Recipe{Reversed: true, Identical: true, Split: 0.1})
			check(b, err)
		}},
	} {
		for _, partners := range []int{0, 10_000} {
			for _, pairs := range []int{25_000, 100_000, 400_000} {
				b.Run(fmt.Sprintf("%s/partners=%d/pairs=%d", job.name, partners, pairs), func(b *testing.B) {
					data, other, run := benchmarkPairs(1, pairs, partners), benchmarkPairs(2, pairs, partners),
						metrics.Side{Threshold: 0.5}
					for row, pair := range data.Pairs {
						run.Scores.Pairs = append(run.Scores.Pairs,
							metrics.Pair{A: pair.A, B: pair.B, Reversed: float64(countIf(row%20 == 0))})
					}
					for b.Loop() {
						job.do(data, other, run)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pairs), "ns/pair")
				})
			}
		}
	}
}
