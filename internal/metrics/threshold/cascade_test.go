package threshold

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/testenv"
)

// The file is written by reference/cascade.py.
func TestCascadesEqualPythons(t *testing.T) {
	file, err := os.ReadFile("testdata/cascades.jsonl")
	testenv.Check(t, err)
	for line := range bytes.Lines(file) {
		var want struct {
			Name        string
			Label       []metrics.Label
			Cheap, Dear []float64
			Given       *float64
			Steps       []struct{ Passed, Accuracy, F1, Banded float64 }
		}
		testenv.Check(t, json.Unmarshal(line, &want))
		var (
			sentences   []string
			cheap, dear Stage
		)
		for i, label := range want.Label {
			sentences = append(sentences, fmt.Sprint("a", i), fmt.Sprint("b", i))
			pair := metrics.Pair{A: int32(2 * i), B: int32(2*i + 1), Label: label, Original: want.Cheap[i]}
			cheap.Pairs = append(cheap.Pairs, pair)
			pair.Original = want.Dear[i]
			dear.Pairs = append(dear.Pairs, pair)
		}
		// The cheap one has no threshold, and one that was chosen on these pairs must be fitted again.
		dear.Point = Point{0.9, Origin{Source: Given, Kept: true, ChosenHash: "hash"}}
		if want.Given != nil {
			dear.Point = At(*want.Given)
		}
		steps, err := Cascade(sentences, "hash", cheap, dear)
		if err != nil || len(steps) != len(want.Steps) {
			t.Fatalf("%s: %d steps, %v", want.Name, len(steps), err)
		}
		for i, got := range steps {
			banded, step := 0.0, want.Steps[i]
			for _, pair := range highestFirst(cheap.Pairs) {
				if got.Band.holds(pair.score) {
					banded++
				}
			}
			if !(math.Abs(got.Passed-step.Passed)+math.Abs(got.Accuracy.Value-step.Accuracy)+math.Abs(got.F1-step.F1) < 1e-12) ||
				banded != step.Banded {
				t.Errorf("%s: got %+v with %v right and %v in the band, want %+v", want.Name, got, got.Accuracy.Value, banded, step)
			}
		}
	}
}
