package metrics

import (
	"math"

	"parascope/internal/base/stats"
)

// Verdict says how one run's figure stands to another's.
type Verdict string

// The verdicts. NoClearDifference is no proof that two runs are equal; only the interval can rule out a loss.
const (
	Better            Verdict = "better"
	Worse             Verdict = "worse"
	NoClearDifference Verdict = "no clear difference"
)

const (
	mcNemarTest   = "exact McNemar test"
	deLongTest    = "paired DeLong test"
	bootstrapTest = "paired bootstrap"
	noTest        = "too few violations to test"

	otherData = "the two runs are not on the same pairs"

	// minViolatingPairs is the least that each run needs before gaps are tested.
	minViolatingPairs = 5
)

// Difference is one figure of a run minus that of a base run on the same data.
type Difference struct {
	Value float64 `json:"value"`
	// Low and High bound the paired 95% interval. They are nil only for a gap with too few violations.
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	P       float64  `json:"p"`
	PHolm   float64  `json:"p_holm"` // adjusted across Tables 1 to 4, or across the ranking figures
	Verdict Verdict  `json:"verdict"`
	Test    string   `json:"test"`
	// Fixed and Broken count the cases that only the other run, or only the base run, gets right.
	// They are set where McNemar's test is used.
	Fixed  *int `json:"fixed,omitempty"`
	Broken *int `json:"broken,omitempty"`
}

// Comparison holds a difference for every figure. An undefined one is nil, with its reason in Undefined.
type Comparison struct {
	Differences map[Key]*Difference `json:"differences"`
	Undefined   map[Key]string      `json:"undefined"`
}

// Compare tests every figure of Tables 1 to 4, other against base, each at its own threshold.
// Unless both have the same pairs in the same order, every difference is undefined.
func Compare(base, other Side) Comparison {
	c := Comparison{Differences: map[Key]*Difference{}, Undefined: map[Key]string{}}
	paired := base.Scores.sameData(other.Scores)
	for _, key := range Keys {
		var difference *Difference
		reason := otherData
		if paired {
			difference, reason = compareFigure(key, base, other)
		}
		if c.Differences[key] = difference; difference == nil {
			c.Undefined[key] = reason
		}
	}
	c.adjust(Keys)
	return c
}

// adjust gives a family of figures their verdicts.
func (c Comparison) adjust(family []Key) {
	var (
		tested []Key
		ps     []float64
	)
	for _, key := range family {
		if difference := c.Differences[key]; difference != nil && difference.Test != noTest {
			tested, ps = append(tested, key), append(ps, difference.P)
		}
	}
	for i, p := range stats.Holm(ps) {
		difference := c.Differences[tested[i]]
		difference.PHolm, difference.Verdict = p, verdict(tested[i], difference.Value, p)
	}
}

func verdict(key Key, change, p float64) Verdict {
	switch {
	case p >= stats.Alpha || change == 0:
		return NoClearDifference
	case change > 0 == key.HigherIsBetter():
		return Better
	}
	return Worse
}

func compareFigure(key Key, base, other Side) (difference *Difference, reasonIfUndefined string) {
	switch key {
	case AUC:
		return compareAUC(base.Scores, other.Scores)
	case ParaphraseOverIdenticalGap:
		return compareGaps(base.Scores, other.Scores, Paraphrase)
	case NonParaphraseOverIdenticalGap:
		return compareGaps(base.Scores, other.Scores, NotParaphrase)
	}
	return compareTallies(key, base, other)
}

func newDifference(value float64, name string, test stats.Test) *Difference {
	// The imagined cases pull resamples towards zero, which must not leave a value outside its own interval.
	low, high := min(test.Interval.Low, value), max(test.Interval.High, value)
	return &Difference{Value: value, Low: &low, High: &high, P: test.P, Test: name}
}

// blame names the run that leaves a figure undefined, unless both do.
func blame(reason string, inBase, inOther bool) string {
	switch {
	case !inOther:
		return "in the base run, " + reason
	case !inBase:
		return "in the compared run, " + reason
	}
	return reason
}

func usesMcNemar(key Key) bool {
	return key == Accuracy || key == ReverseFlips || key == IdenticalRejected || key == SelfFirst
}

func compareTallies(key Key, base, other Side) (*Difference, string) {
	figure := tallies[key]
	return compareSorted(key, figure, figure.sort(base), figure.sort(other))
}

func compareSorted(key Key, figure tally, before, after partition) (*Difference, string) {
	counts := before.counts()
	from, to := figure.value(counts), figure.value(after.counts())
	if math.IsNaN(from) || math.IsNaN(to) {
		return nil, blame(figure.reason, math.IsNaN(from), math.IsNaN(to))
	}
	crossed := cross(before, after)
	gained, lost, cases := crossed[cell(0, 1)], crossed[cell(1, 0)], counts[0]+counts[1] // of a plain share

	if usesMcNemar(key) {
		difference := newDifference(to-from, mcNemarTest, stats.Test{Interval: stats.Tango(gained, lost, cases), P: stats.McNemar(gained, lost)})
		if difference.Fixed, difference.Broken = &gained, &lost; !key.HigherIsBetter() {
			difference.Fixed, difference.Broken = &lost, &gained
		}
		return difference, ""
	}
	test, _ := stats.BootstrapCountsTest(figure.padded(crossed), figure.change) // the imagined cases keep most draws defined
	if key == Recall {
		test.Interval = stats.Tango(gained, lost, cases)
	}
	return newDifference(to-from, bootstrapTest, test), ""
}

func compareAUC(base, other Scores) (*Difference, string) {
	positives, negatives := base.byLabel()
	if reason := missingClass(positives, negatives); reason != "" {
		return nil, reason
	}
	before, after := stats.NewPlacements(positives, negatives), stats.NewPlacements(other.byLabel())
	return newDifference(after.AUC-before.AUC, deLongTest, stats.DeLong(before, after)), ""
}

func compareGaps(base, other Scores, label Label) (*Difference, string) {
	var (
		clusters               []stats.PairedCluster
		total                  stats.PairedCluster
		pairs, inBase, inOther int
		widest                 stats.Cluster // the pair with the largest mean violation in either run
	)
	for i, pair := range base.Pairs {
		if pair.Label != label {
			continue
		}
		pairs++
		own := stats.PairedCluster{Base: base.violations(pair), Other: other.violations(other.Pairs[i])}
		if own.Base.Count+own.Other.Count == 0 {
			continue
		}
		clusters = append(clusters, own)
		total.Add(own)
		inBase, inOther = inBase+one(own.Base.Count > 0), inOther+one(own.Other.Count > 0)
		for _, cluster := range [2]stats.Cluster{own.Base, own.Other} {
			if cluster.Count > 0 && (widest.Count == 0 || cluster.Mean() > widest.Mean()) {
				widest = cluster
			}
		}
	}
	if inBase == 0 || inOther == 0 {
		return nil, blame(noViolations, inBase == 0, inOther == 0)
	}
	value := total.Other.Mean() - total.Base.Mean()
	if min(inBase, inOther) >= minViolatingPairs {
		// Each run is given one imagined violation, for the reason that tallies are padded.
		clusters = append(clusters, stats.PairedCluster{Base: widest}, stats.PairedCluster{Other: widest})
		const rounding = 1e-12 // all the spread there is when every violation has one size
		if test, ok := stats.BootstrapMeansTest(clusters, pairs+2); ok && test.Interval.High-test.Interval.Low > rounding {
			return newDifference(value, bootstrapTest, test), ""
		}
	}
	return &Difference{Value: value, P: 1, PHolm: 1, Verdict: NoClearDifference, Test: noTest}, ""
}
