package neural

import (
	"errors"
	"math"
	"slices"
	"testing"

	"parascope/internal/model"
	"parascope/internal/scorer"
)

// The CPU runs the GPU's padded graphs here.
func TestTheGPUCheckTellsRightScoresFromWrongOnes(t *testing.T) {
	t.Parallel()
	size, request := seededModel{layers: 2, width: 64}, loadRequest{Library: library(t), Padded: true}
	half := request
	half.Half = true
	found, err := tryAgainstCPU(t.Context(), size, 8, scorer.Limits{}, request, half)
	if err != nil || len(found) != 2 || found[0].Difference > 1e-5 || found[1].Difference < 1e-5 ||
		!(found[1].PerSecond > 0) {
		t.Fatalf("%v, %v", found, err)
	}

	// A device that computes nothing gives every pair one score, which must be far from some pair's.
	var want []float64
	err = size.use(func(m *model.Model) error {
		sentences, inputs := seededPairs(8)
		want = score(t, start(t, m), sentences, inputs)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, wrong := range []float64{0.5, want[0], math.NaN()} {
		_, err := agree(slices.Repeat([]float64{wrong}, len(want)), want, gpuTolerance(scorer.PrecisionFP16))
		checkError(t, err, "differ from the CPU's")
	}

	var gpu GPU
	gpu.Name, gpu.Capability = "B200", 100
	checkError(t, gpu.explain(errors.New("CUDA error: no kernel image is available for execution on the device")),
		"no code for GPU 0 (B200), whose compute capability is 10.0")
}
