package threshold

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	_ "parascope/internal/condition" // which registers the metrics
	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// fitCase is one line of the file that reference/thresholds.py writes.
type fitCase struct {
	Name  string
	Input struct {
		A, B     []int32
		Label    []metrics.Label
		Original []float64
	}
	Threshold float64
	HeldOut   map[metrics.Key]float64 `json:"held_out"`
	Targets   map[Target]*float64
	Recalls   [][2]float64 `json:"recall_at_precision"`
}

func TestFitsEqualPythons(t *testing.T) {
	file, err := os.ReadFile("testdata/fits.jsonl")
	testenv.Check(t, err)
	for line := range bytes.Lines(file) {
		var want fitCase
		testenv.Check(t, json.Unmarshal(line, &want))
		t.Run(want.Name, want.check)
	}
}

func (want fitCase) check(t *testing.T) {
	in := want.Input
	scores, sentences := metrics.Scores{Identical: make([]float64, len(in.A)+1)}, []string{"é0"}
	for i := range in.A {
		scores.Pairs = append(scores.Pairs,
			metrics.Pair{A: in.A[i], B: in.B[i], Label: in.Label[i], Original: in.Original[i]})
		sentences = append(sentences, fmt.Sprint("é", i+1))
	}
	near := func(what any, got, want float64) {
		if math.Abs(got-want) > 1e-12 {
			t.Errorf("%s = %v, want %v", what, got, want)
		}
	}
	point, _ := Plan{}.Decide(scores)
	near("threshold", point.Value, want.Threshold)
	heldOut := metrics.In(metrics.Classification).Summarize(point.FairSide(sentences, scores)).HeldOut
	for key, value := range want.HeldOut {
		near(key, heldOut[key].Value, value)
	}
	for target, value := range want.Targets {
		switch point, err := OnDevelopment(scores.Pairs, target, "dev", ""); {
		case (err != nil) != (value == nil):
			t.Errorf("%s: %v, %v; want %v", target, point, err, value)
		case value != nil && *value >= 0:
			near(target, point.Value, *value)
		}
	}
	for _, each := range want.Recalls {
		recalls, _ := metrics.RecallAtPrecision(scores, each[0])
		near(fmt.Sprint("recall at ", each[0]), recalls[0].Value, each[1])
	}
}

func scored(labelsAndScores ...float64) (scores metrics.Scores) {
	for i := 0; i < len(labelsAndScores); i += 2 {
		score := labelsAndScores[i+1]
		scores.Pairs = append(scores.Pairs,
			metrics.Pair{Label: metrics.Label(labelsAndScores[i]), Original: score, Reversed: score})
	}
	return scores
}

func TestTheFirstSourceThatAppliesDecides(t *testing.T) {
	mixed := scored(0, 0.7, 1, 0.9)
	for name, c := range map[string]struct {
		plan   Plan
		scores metrics.Scores
		source Source
		value  float64
	}{
		"given":               {Plan{Settled: new(At(0.3)), OwnRule: true}, mixed, Given, 0.3},
		"a probability":       {Plan{OwnRule: true}, mixed, Model, 0.5},
		"verdicts":            {Plan{}, scored(0, 1, 1, 0), Model, 0.5},
		"a fit is asked for":  {Plan{OwnRule: true, Fit: true}, mixed, ThesePairs, 0.8},
		"a cosine":            {Plan{}, mixed, ThesePairs, 0.8},
		"another scale":       {Plan{}, scored(0, -7, 1, 3), ThesePairs, -2},
		"one label":           {Plan{}, scored(1, 0.7, 1, 0.9), None, 0.5},
		"no label":            {Plan{Fit: true, OwnRule: true}, scored(-1, 0.7), None, 0.5},
		"one score":           {Plan{}, scored(0, 0.7, 0, 0.7, 1, 0.7), ThesePairs, 0.7},
		"neighbouring floats": {Plan{}, scored(0, math.Nextafter(1, 0), 1, 1), ThesePairs, math.Nextafter(1, 0)},
	} {
		got, err := c.plan.Decide(c.scores)
		if err != nil || got.Source != c.source || math.Abs(got.Value-c.value) > 1e-16*(1+math.Abs(c.value)) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]Target{
		"": "", " Precision>=95 %": "precision >= 95%", "recall ≥ 0.07": "recall >= 7%",
		"false accept rate <= .5%": "false_accept_rate <= 0.5%",
	} {
		if got, err := ParseTarget(text); got != want || err != nil {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"precision <= 95%", "precision >= 95", "recall >= 100%", "f1 >= 80%", "recall >= 0"} {
		if got, err := ParseTarget(text); err == nil {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

// The simulated model scores a paraphrase from N(separation, 1), and any other pair from N(0, 1).
const separation, shareOfParaphrases = 2.5, 0.4

func draw(random *rand.Rand, pairs int) []metrics.Pair {
	drawn := make([]metrics.Pair, pairs)
	for i := range drawn {
		if drawn[i].Original = random.NormFloat64(); random.Float64() < shareOfParaphrases {
			drawn[i].Label, drawn[i].Original = metrics.Paraphrase, drawn[i].Original+separation
		}
	}
	return drawn
}

// keeps says whether a threshold meets a target on all the pairs that there could be.
func keeps(target Target, threshold float64) bool {
	recall, falseAccepts := distuv.UnitNormal.Survival(threshold-separation), distuv.UnitNormal.Survival(threshold)
	switch hits := shareOfParaphrases * recall; target.key() {
	case metrics.Recall:
		return recall >= target.limit()
	case metrics.FalseAcceptRate:
		return falseAccepts <= target.limit()
	default:
		return hits/(hits+(1-shareOfParaphrases)*falseAccepts) >= target.limit()
	}
}

func TestATargetHoldsOnNewPairs(t *testing.T) {
	const trials = 1000
	for _, target := range []Target{"precision >= 90%", "recall >= 90%", "false_accept_rate <= 5%"} {
		random, promised, kept := rand.New(rand.NewPCG(1, 2)), 0, 0
		for range trials {
			if point, err := OnDevelopment(draw(random, 500), target, "", ""); err == nil {
				if promised++; keeps(target, point.Value) {
					kept++
				}
			}
		}
		t.Logf("%s: promised %d times, and kept %d", target, promised, kept)
		// A true rate of 95% falls below 93.5% in about one such simulation of 60.
		if promised < trials/2 || float64(kept) < 0.935*float64(promised) {
			t.Errorf("%s is promised %d times in %d, and kept %d times", target, promised, trials, kept)
		}
	}
}

func TestARefusalOffersWhatHolds(t *testing.T) {
	var pairs []metrics.Pair
	for i := range 100 { // the 26 highest are all paraphrases
		pairs = append(pairs, metrics.Pair{Original: float64(i), Label: metrics.Label(min(1, i/74+i%2*(1-i/70)))})
	}
	for _, target := range []Target{"precision >= 99%", "recall >= 97%", "false_accept_rate <= 1%"} {
		_, err := OnDevelopment(pairs, target, "dev", "")
		if err == nil {
			t.Fatalf("%s is promised", target)
		}
		said := regexp.MustCompile(`promised is (.*%)\. The target needs about ([\d,]+) `).FindStringSubmatch(err.Error())
		if said == nil {
			t.Fatalf("%s: %v", target, err)
		}
		if _, err := OnDevelopment(pairs, Target(said[1]), "dev", ""); err != nil {
			t.Errorf("the offer of %s is refused too: %v", said[1], err)
		}
		needed, _ := strconv.Atoi(strings.ReplaceAll(said[2], ",", ""))
		for times, holds := range map[int]bool{needed/100 + 2: true, needed / 130: false} {
			if _, err := OnDevelopment(slices.Repeat(pairs, max(times, 1)), target, "dev", ""); (err == nil) != holds {
				t.Errorf("%s needs about %d pairs, but %d give %v", target, needed, 100*times, err)
			}
		}
	}
}
