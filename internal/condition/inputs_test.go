package condition

import (
	"math/rand/v2"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/scorer"
	"parascope/internal/testenv"
)

func TestConditionsListEachInputOnceAndPutItsScoreBack(t *testing.T) {
	scoreOf := func(a, b int32) float64 { return float64(100*a+b) / 1e4 }
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.Int32N(8)
		data, want := &dataset.Dataset{Sentences: make([]string, n)}, map[scorer.Input]bool{}
		for sentence := range n {
			want[scorer.Input{A: sentence, B: sentence}] = true
		}
		for range random.IntN(30) {
			a, b := random.Int32N(n), random.Int32N(n)
			data.Pairs = append(data.Pairs, dataset.Pair{A: a, B: b})
			want[scorer.Input{A: a, B: b}], want[scorer.Input{A: b, B: a}] = true, true
		}

		wanted := NewSuite(data, nil).Inputs()
		if len(wanted.List) != len(want) {
			t.Fatalf("seed %d: %d inputs, want %d", seed, len(wanted.List), len(want))
		}
		for input := range want {
			if scores, err := wanted.Arrange(); err == nil && len(scores.Lacking) == 0 {
				t.Fatalf("seed %d: a missing score went unnoticed", seed)
			}
			testenv.Check(t, wanted.Record([]scorer.Input{input}, []float64{scoreOf(input.A, input.B)}))
		}
		scores, err := wanted.Arrange()
		testenv.Check(t, err)
		for _, pair := range scores.Pairs {
			if pair.Original != scoreOf(pair.A, pair.B) || pair.Reversed != scoreOf(pair.B, pair.A) ||
				scores.Identical[pair.A] != scoreOf(pair.A, pair.A) {
				t.Fatalf("seed %d: %+v", seed, pair)
			}
		}
		if wanted.Record([]scorer.Input{{A: n, B: 0}}, []float64{0}) == nil {
			t.Fatalf("seed %d: a foreign input was taken", seed)
		}
	}
}
