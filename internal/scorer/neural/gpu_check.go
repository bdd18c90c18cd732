package neural

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"parascope/internal/base/host"
	"parascope/internal/model"
	"parascope/internal/scorer"
)

// Agreement is how a seeded model fares on a device, beside the CPU.
type Agreement struct {
	Precision               string
	Difference              float64 // the largest, between two scores
	PerSecond, CPUPerSecond float64
}

func (a Agreement) String() string {
	return fmt.Sprintf("in %s it is within %.1e of the CPU, at %.0f inputs a second against %.0f", a.Precision,
		a.Difference, a.PerSecond, a.CPUPerSecond)
}

// comparedPairs are scored by the CPU too.
const comparedPairs = 128

// tryAgainstCPU scores pairs with each request, and fails for one whose scores are not the CPU's.
func tryAgainstCPU(
	ctx context.Context, size seededModel, pairs int, limits scorer.Limits, requests ...loadRequest,
) (all []Agreement, err error) {
	err = size.use(func(m *model.Model) (err error) {
		all, err = compareWithCPU(ctx, m, pairs, limits, requests)
		return err
	})
	return all, err
}

func compareWithCPU(
	ctx context.Context, m *model.Model, pairs int, limits scorer.Limits, requests []loadRequest,
) (all []Agreement, err error) {
	sentences, inputs := seededPairs(pairs)
	score := func(request loadRequest, inputs []scorer.Input) (scores []float64, perSecond float64, err error) {
		request.Threads = host.Cores()
		n, err := launch(ctx, m, request, "", limits)
		if err != nil {
			return nil, 0, err
		}
		defer n.Close()
		began := time.Now()
		scores, err = n.Score(ctx, sentences, inputs)
		return scores, float64(len(inputs)) / time.Since(began).Seconds(), err
	}
	want, cpuRate, err := score(loadRequest{Library: requests[0].Library}, inputs[:min(pairs, comparedPairs)])
	if err != nil {
		return nil, err
	}
	for _, request := range requests {
		a := Agreement{Precision: scorer.PrecisionFP32, CPUPerSecond: cpuRate}
		if request.Half {
			a.Precision = scorer.PrecisionFP16
		}
		var got []float64
		if got, a.PerSecond, err = score(request, inputs); err != nil {
			return all, err
		}
		if a.Difference, err = agree(got, want, gpuTolerance(a.Precision)); err != nil {
			return all, fmt.Errorf("in %s, %w", a.Precision, err)
		}
		all = append(all, a)
	}
	return all, nil
}

func agree(got, want []float64, tolerance float64) (largest float64, err error) {
	for i := range want {
		largest = max(largest, math.Abs(got[i]-want[i]))
	}
	if !(largest <= tolerance) {
		err = fmt.Errorf("a small model's scores differ from the CPU's by %.2g, where %g is allowed", largest, tolerance)
	}
	return largest, err
}

func (g GPU) request(half bool) loadRequest {
	return loadRequest{Library: g.Library, CUDA: true, GPU: g.Number, Padded: true, Half: half}
}

// provenGPUs holds each GPU and library that has passed check in this process.
var provenGPUs sync.Map

// check scores a tiny model. A product alone would go to cuBLAS, and say nothing of ONNX Runtime's own kernels.
func (g GPU) check(ctx context.Context, limits scorer.Limits) error {
	if _, proven := provenGPUs.Load(g.UUID + g.Library.Path); proven {
		return nil
	}
	_, err := tryAgainstCPU(ctx, seededModel{layers: 2, width: 64}, 8, limits, g.request(false))
	if err == nil {
		provenGPUs.Store(g.UUID+g.Library.Path, true)
	}
	return g.explain(err)
}

// explain names the cause of CUDA's error for a GPU that a build has no code for.
func (g GPU) explain(err error) error {
	if err == nil || !strings.Contains(err.Error(), "no kernel image") {
		return err
	}
	return fmt.Errorf("this build of ONNX Runtime has no code for GPU %d (%s), whose compute capability is %d.%d "+
		"(name one that has with --ort-lib)", g.Number, g.Name, g.Capability/10, g.Capability%10)
}

// Measure scores 4,096 pairs with a model of MiniLM's size, in fp32 and in fp16.
func (g GPU) Measure(ctx context.Context, limits scorer.Limits) ([]Agreement, error) {
	all, err := tryAgainstCPU(ctx, seededModel{layers: 6, width: 384}, 4096, limits, g.request(false), g.request(true))
	return all, g.explain(err)
}
