package neural

import (
	"context"
	"math"
	"slices"

	"parascope/internal/scorer"
)

// ignoresBatch reports whether samples give the same bits together as alone. An export need not, and neither need
// the kernels of every CPU.
func (s *session) ignoresBatch(samples []sequence) (bool, error) {
	if s.graph.FixedBatch > 0 {
		samples = samples[:min(len(samples), s.graph.FixedBatch)]
	}
	together, err := s.run(context.Background(), samples)
	if err != nil {
		return false, err
	}
	for i := range samples {
		alone, err := s.run(context.Background(), samples[i:i+1])
		if err != nil {
			return false, err
		}
		if !slices.EqualFunc(alone[0], together[i], func(a, b float32) bool {
			return math.Float32bits(a) == math.Float32bits(b)
		}) {
			return false, nil
		}
	}
	return true, nil
}

// ignoresPadding reports whether a sample gives the same output alone as beside a much longer one, up to rounding.
// So a kernel or an export that misreads its mask costs speed, and changes no score.
func (s *session) ignoresPadding(sample sequence, longest int) (bool, error) {
	if s.graph.FixedLength > 0 || s.graph.FixedBatch == 1 {
		return true, nil
	}
	length := min(4*len(sample.IDs), longest)
	long := sequence{IDs: slices.Repeat(sample.IDs, 4)[:length]}
	padded, err := s.run(context.Background(), []sequence{long, sample})
	if err != nil {
		return false, err
	}
	unrounded := *s
	unrounded.graph.LengthStep = 0
	alone, err := unrounded.run(context.Background(), []sequence{sample})
	if err != nil {
		return false, err
	}
	scale, difference := 1.0, 0.0
	for i, want := range alone[0] {
		scale, difference = max(scale, math.Abs(float64(want))), max(difference, math.Abs(float64(padded[1][i]-want)))
	}
	// A NaN is reported with the pair that it comes from.
	return math.IsNaN(difference) || difference <= 2*scale*gpuTolerance(s.graph.Precision), nil
}

// gpuTolerance is how far a score on a GPU may move with its batch, since the kernels chosen depend on its shape.
func gpuTolerance(precision string) float64 {
	if precision == scorer.PrecisionFP32 {
		return 1e-4
	}
	return 1e-2 // fp16 keeps three digits
}
