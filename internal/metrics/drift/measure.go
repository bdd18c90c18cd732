package drift

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"parascope/internal/base/stats"
	_ "parascope/internal/condition" // which registers the metrics
	"parascope/internal/metrics"
)

const (
	// LeastAgreement is the share of verdicts that should be the same as in fp32.
	LeastAgreement = 0.99
	// clearance is how many times its noise a figure must exceed to be taken for the model's own.
	clearance = 3
)

// Result is what a sample shows at one threshold.
type Result struct {
	Pairs  int    `json:"pairs"`
	Scores int    `json:"scores"` // both orders of each pair, and each of their sentences with itself
	Drift  Spread `json:"drift"`
	// Agreement is the share of verdicts, on both orders of each pair, that are the same in fp32.
	Agreement *metrics.Figure `json:"agreement"`
	// Figures has those of Tables 3 and 4 that the run defines.
	Figures map[metrics.Key]*Figure `json:"figures"`
}

// Spread sums up the distances of scores from their fp32 values.
type Spread struct {
	Mean float64 `json:"mean"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// Figure sets a figure of Table 3 or 4 against the noise.
type Figure struct {
	// Changed is the share of the sample's cases that are a violation in one precision only. It is nil for a gap,
	// and where the sample has no such cases.
	Changed *metrics.Figure `json:"changed"`
	// Added and Hidden split them into the violations that fp32 does not have, and those that only fp32 has.
	Added  int `json:"added"`
	Hidden int `json:"hidden"`
	// Noise is in the figure's own unit: the share of the whole run's cases that rounding is expected to have
	// changed, or for a gap, how far it is expected to have moved one violation.
	Noise       float64 `json:"noise"`
	WithinNoise bool    `json:"within_noise"`
}

// Disagrees says whether too few verdicts are the same in fp32.
func (r *Result) Disagrees() bool { return r.Agreement != nil && r.Agreement.Value < LeastAgreement }

// WithinNoise lists the figures that cannot be told from rounding, in the order of the tables.
func (r *Result) WithinNoise() []metrics.Key {
	return slices.DeleteFunc(metrics.InPaper().Keys(), func(key metrics.Key) bool {
		return r.Figures[key] == nil || !r.Figures[key].WithinNoise
	})
}

// Measure compares a run with its sample, which must not be empty.
func Measure(run metrics.Side, sample []Rescored) *Result {
	var (
		distances []float64
		agreeing  int
	)
	for _, rescored := range sample {
		own := ScoresOf(run.Scores, run.Scores.Pairs[rescored.Pair])
		for order := range identicalA {
			distances = append(distances, math.Abs(own[order]-rescored.FP32[order]))
			if (own[order] > run.Threshold) == (rescored.FP32[order] > run.Threshold) {
				agreeing++
			}
		}
	}
	for sentence, fp32 := range identicalIn(run.Scores, sample) {
		distances = append(distances, math.Abs(run.Scores.Identical[sentence]-fp32))
	}
	slices.Sort(distances)
	result := &Result{
		Pairs: len(sample), Scores: len(distances), Agreement: share(agreeing, len(sample), 2),
		Figures: map[metrics.Key]*Figure{},
		Drift:   Spread{stat.Mean(distances, nil), stats.Quantile(distances, 0.99), distances[len(distances)-1]},
	}

	all := tallyRun(run, sample)
	result.judge(metrics.ReverseFlips, &all.flips, 1)
	result.judge(metrics.IdenticalRejected, &all.rejected, 1)
	for label, keys := range [][2]metrics.Key{
		metrics.NotParaphrase: {metrics.NonParaphraseOverIdentical, metrics.NonParaphraseOverIdenticalGap},
		metrics.Paraphrase:    {metrics.ParaphraseOverIdentical, metrics.ParaphraseOverIdenticalGap},
	} {
		t := &all.overIdentical[label]
		if result.judge(keys[0], t, 2); t.violations > 0 {
			// A mean over violations that are in doubt is in doubt too.
			doubtful := result.Figures[keys[0]].WithinNoise || t.gaps <= clearance*t.moved
			result.Figures[keys[1]] = &Figure{Noise: t.moved / float64(t.violations), WithinNoise: doubtful}
		}
	}
	return result
}

// judge applies the rule to a rate whose cases come together in units of this size.
func (r *Result) judge(key metrics.Key, t *tally, together int) {
	if t.cases == 0 {
		return
	}
	figure := &Figure{Added: t.added, Hidden: t.hidden}
	noise := float64(t.added+t.hidden) + t.expected
	if t.sampled > 0 {
		figure.Changed = share(t.added+t.hidden, t.sampled/together, together)
		// What the sample proves needs no assumption about how drift carries over to other pairs.
		noise = max(noise, *figure.Changed.Low*float64(t.cases))
	}
	figure.Noise = noise / float64(t.cases)
	// Counting no violations as one lets a figure of 0 be within noise only if a violation may well be hidden.
	figure.WithinNoise = float64(max(t.violations, 1)) <= clearance*noise
	r.Figures[key] = figure
}

// share takes Wilson's interval over units, since the cases of one unit are not independent.
func share(count, units, casesEach int) *metrics.Figure {
	return metrics.ShareOfDependent(count, units*casesEach, units)
}
