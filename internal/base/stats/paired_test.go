package stats

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"parascope/internal/testenv"
)

// reference/paired.py writes the file.
func TestMcNemarTangoAndHolmEqualPythons(t *testing.T) {
	file, err := os.ReadFile("testdata/paired.jsonl")
	testenv.Check(t, err)
	var ps, wantAdjusted []float64
	for line := range bytes.Lines(file) {
		var want struct {
			Gained, Lost, N int
			P, Low, High    float64
			PHolm           float64 `json:"p_holm"`
		}
		testenv.Check(t, json.Unmarshal(line, &want))
		p, interval := McNemar(want.Gained, want.Lost), Tango(want.Gained, want.Lost, want.N)
		if math.Abs(p/want.P-1) > 1e-8 || math.Abs(interval.Low-want.Low) > 1e-9 || math.Abs(interval.High-want.High) > 1e-9 {
			t.Errorf("p = %g and %v, want %+v", p, interval, want)
		}
		ps, wantAdjusted = append(ps, want.P), append(wantAdjusted, want.PHolm)
	}
	for i, p := range Holm(ps) {
		if math.Abs(p/wantAdjusted[i]-1) > 1e-12 {
			t.Errorf("%g was adjusted to %g, want %g", ps[i], p, wantAdjusted[i])
		}
	}
}

func TestResamplingGroupsGivesTheIntervalOfResamplingCases(t *testing.T) {
	const cases = 5 * maxResampled
	random := rand.New(rand.NewPCG(1, 1))
	clusters := make([]PairedCluster, cases)
	for i := range clusters {
		// The change rises along the list, which dealing the cases in turn would even out. Its variance is 1 + 4/3.
		shared, change := 10*random.Float64(), random.NormFloat64()+4*float64(i)/cases-2
		clusters[i] = PairedCluster{Cluster{shared, 1}, Cluster{shared + change, 1}}
	}
	test, ok := BootstrapMeansTest(clusters, cases)
	width, want := test.Interval.High-test.Interval.Low, 2*z95*math.Sqrt((1+4.0/3)/cases)
	if !ok || math.Abs(width/want-1) > 0.07 {
		t.Errorf("the interval is %g wide, want %g", width, want)
	}
}
