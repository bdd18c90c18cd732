package audit

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

const seeds = 200

// simulate draws pairs in which a few sentences are far commoner than the rest. chance gives the
// probability of a paraphrase from the two sentences' frequencies.
func simulate(seed uint64, pairs int, chance func(first, second int) float64) *dataset.Dataset {
	random := rand.New(rand.NewPCG(seed, 1))
	rows, frequency := make([][3]int, pairs), map[int]int{}
	for i := range rows {
		for side := range 2 {
			rows[i][side] = int(float64(4*pairs) * math.Pow(random.Float64(), 3))
			frequency[rows[i][side]]++
		}
	}
	for i, row := range rows {
		rows[i][2] = countIf(random.Float64() < chance(frequency[row[0]], frequency[row[1]]))
	}
	return numbered(rows)
}

func always(chance float64) func(int, int) float64 { return func(int, int) float64 { return chance } }

func TestPlantedBiasIsCaught(t *testing.T) {
	for name, planted := range map[string]func(first, second int) bool{
		"repeated sentences are paraphrases": func(first, second int) bool { return max(first, second) > 2 },
		"rare first sentences are":           func(first, _ int) bool { return first == 1 },
		"equally rare sentences are":         func(first, second int) bool { return (first == 1) == (second == 1) },
	} {
		missed := 0
		for seed := range uint64(seeds) {
			r := New(simulate(seed, 1000, func(first, second int) float64 {
				return 0.3 + 0.3*float64(countIf(planted(first, second)))
			})).Report()
			missed += countIf(r.Bias.Verdict != Biased || !r.Findings[0].Fault ||
				!strings.Contains(r.Findings[0].Text, "can be guessed"))
		}
		t.Logf("%s: missed in %d of %d", name, missed, seeds)
		if missed > seeds/20 {
			t.Errorf("%s: missed too often", name)
		}
	}
}

// The level is 1%, at which more than 7 alarms in 200 come about once in a thousand times.
func TestUnbiasedDatasetsRaiseNoAlarm(t *testing.T) {
	for name, draw := range map[string]func(seed uint64) *dataset.Dataset{
		"30 pairs":        func(seed uint64) *dataset.Dataset { return simulate(seed, 30, always(0.5)) },
		"1,000 pairs":     func(seed uint64) *dataset.Dataset { return simulate(seed, 1000, always(0.4)) },
		"few paraphrases": func(seed uint64) *dataset.Dataset { return simulate(seed, 1000, always(0.03)) },
		"augmented, and listed twice": func(seed uint64) *dataset.Dataset {
			grown, err := simulate(seed, 300, always(0.4)).Augment(dataset.Recipe{Reversed: true, Identical: true})
			check(t, err)
			return dataset.Concat(grown.Training, grown.Training)
		},
	} {
		alarms, covered := 0, 0
		for seed := range uint64(seeds) {
			bias := New(draw(seed)).Report().Bias
			alarms += countIf(bias.Verdict != NotFound)
			auc := bias.Signals[0].AUC
			covered += countIf(auc.Low == nil || (*auc.Low <= 0.5 && 0.5 <= *auc.High))
		}
		t.Logf("%s: %d alarms in %d, and %d intervals hold one half", name, alarms, seeds, covered)
		if alarms > 7 || covered < seeds*88/100 {
			t.Errorf("%s: too many alarms, or too few intervals", name)
		}
	}
}

func TestFlipsAreSetAgainstFrequency(t *testing.T) {
	a := New(simulate(1, 2000, always(0.5)))
	for want, flipsAt := range map[string]func(row int, count int32) bool{
		"flip more often":  func(row int, count int32) bool { return row%10 == 0 || (count > 2 && row%3 == 0) },
		"flip less often":  func(row int, count int32) bool { return count == 1 && row%3 == 0 },
		"No clear link":    func(row int, _ int32) bool { return row%5 == 0 },
		"No verdict flips": func(int, int32) bool { return false },
	} {
		run, flipped := metrics.Side{Threshold: 0.5}, 0
		for row, pair := range a.data.Pairs {
			scored := metrics.Pair{A: pair.A, B: pair.B, Original: 0.5, Reversed: 0.1}
			if pair.A != pair.B && flipsAt(row, max(a.frequency[pair.A], a.frequency[pair.B])) {
				scored.Reversed, flipped = 0.6, flipped+1
			}
			run.Scores.Pairs = append(run.Scores.Pairs, scored)
		}
		found := a.Flips(run, a.Frequency())
		for _, band := range found.Bands {
			rows, err := a.Frequency().Flipped(run, band.Name)
			check(t, err)
			if flipped -= len(rows); len(rows) != *band.Share.Count {
				t.Errorf("band %s counts %d flips and lists %d", band.Name, *band.Share.Count, len(rows))
			}
		}
		if !strings.Contains(found.Finding, want) || flipped != 0 {
			t.Errorf("%q, with %d flips left over; want %q", found.Finding, flipped, want)
		}
	}
}
