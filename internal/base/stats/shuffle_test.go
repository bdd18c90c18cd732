package stats

import (
	"math"
	"slices"
	"testing"
)

func TestChooseDrawsEverySubsetEquallyOften(t *testing.T) {
	const rounds = 2000
	for k, subsets := range []int{1, 5, 10, 10, 5, 1} {
		random, units, seen := Random(k), make([]uint64, 5), map[uint64]float64{}
		for range rounds {
			random.Choose(units, k)
			for lane, chosen := range CountLanes(units) {
				if chosen != k {
					t.Fatalf("%d units were chosen, want %d", chosen, k)
				}
				var subset uint64
				for _, unit := range units {
					subset = subset<<1 | unit>>lane&1
				}
				seen[subset]++
			}
		}
		expected := float64(rounds*Lanes) / float64(subsets)
		for subset, times := range seen {
			if len(seen) != subsets || math.Abs(times-expected) > 4*math.Sqrt(expected) {
				t.Errorf("%05b, one of %d subsets, came %.0f times, want about %.0f", subset, len(seen), times, expected)
			}
		}
	}
}

func TestCountLanesPastAByte(t *testing.T) {
	words := make([]uint64, 1000)
	for i := range words {
		words[i] = 1<<63 | uint64(i&1)<<9
	}
	if got := CountLanes(words); got != [Lanes]int{9: 500, 63: 1000} {
		t.Error(got)
	}
}

func TestTailsCountTiesAndOneMore(t *testing.T) {
	tails := Tails{Observed: 0.3}
	for _, shuffled := range []float64{0.30000000000000004, math.NaN(), 0, 0, 0, 0, 0, 0} {
		tails.Add(shuffled)
	}
	if got := tails.P(); got != 2*(1+1)/(7+1.0) {
		t.Error(got)
	}
}

func TestPercentilesAreThoseOfAFullSort(t *testing.T) {
	random := Random(1)
	for _, kinds := range []int{1, 2, 30, 1 << 30} {
		for round := range 20 {
			values := make([]float64, Draws)
			for i := range values {
				values[i] = float64(random.IntN(kinds))
			}
			if round == 0 {
				slices.Sort(values)
			}
			want, _ := percentiles(slices.Clone(values))
			if got, _ := Percentiles(values); got != want {
				t.Errorf("among %d kinds: %v, want %v", kinds, got, want)
			}
		}
	}
}
