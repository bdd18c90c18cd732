package scorer

import (
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer/neural/builtin"
)

func startBuiltin(t testing.TB, m *model.Model, precision string, threads int) *neural {
	t.Helper()
	if err := builtin.Check(); err != nil {
		t.Skip(err)
	}
	s, err := Start(t.Context(), m, Config{Engine: EngineBuiltin, Precision: precision, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s.(*neural)
}

func TestBuiltinEngineAgreesWithPyTorchInAnyBatch(t *testing.T) {
	expected := modeltest.PyTorch(t)
	for name, want := range expected.Scores {
		if strings.HasPrefix(name, "onnx") {
			continue
		}
		for precision, tolerance := range map[string]float64{PrecisionFP32: 1e-5, PrecisionInt8: 0.03} {
			t.Run(name+"/"+precision, func(t *testing.T) {
				t.Parallel()
				m := openTiny(t, name)
				s := startBuiltin(t, m, precision, 2)
				sentences, inputs := asInputs(expected.Pairs)
				checkClose(t, score(t, s, sentences, inputs), want, tolerance)

				sentences, inputs = madeUp(200)
				together := score(t, s, sentences, inputs)
				for _, size := range []int{1, 7} {
					fresh := startBuiltin(t, m, precision, 1) // with no embedding cached
					var apart []float64
					for few := range slices.Chunk(inputs, size) {
						apart = append(apart, score(t, fresh, sentences, few)...)
					}
					checkClose(t, apart, together, 0)
				}
			})
		}
	}
}

func TestBuiltinEngineOnMRPC(t *testing.T) {
	for _, repo := range []string{crossMiniLM, biMiniLM} {
		t.Run(path.Base(repo), func(t *testing.T) {
			sentences, inputs := mrpc(t, 0)
			m := open(t, hubtest.Model(t, repo), model.Options{})
			want := pyTorchScores(t, repo, m.Description.Kind)
			full := startBuiltin(t, m, PrecisionFP32, 2)
			checkClose(t, scoreByPlan(t, full, sentences, everyNth(8, inputs)), everyNth(8, want), 1e-5)
			checkMemory(t, full)

			inputs, want = everyNth(4, inputs), everyNth(4, want)
			s := startBuiltin(t, m, PrecisionInt8, 2)
			got := scoreByPlan(t, s, sentences, inputs)
			checkClose(t, got, want, 0.1)
			if slices.Equal(got[:40], score(t, full, sentences, inputs[:40])) {
				t.Error("int8 rounded nothing")
			}
			// Most scores are far above 0.5, so the lower quartile is the harder threshold.
			for _, threshold := range []float64{0.5, slices.Sorted(slices.Values(want))[len(want)/4]} {
				changed := 0
				for i := range want {
					if (got[i] >= threshold) != (want[i] >= threshold) {
						changed++
					}
				}
				t.Logf("at %.4f, int8 changes %d of %d verdicts", threshold, changed, len(want))
				if 100*changed > len(want) {
					t.Errorf("at %.4f, fewer than 99%% of verdicts agree with PyTorch's", threshold)
				}
			}
			alone := startBuiltin(t, m, PrecisionInt8, 1)
			checkClose(t, convert(inputs[:40], func(in Input) float64 { return score(t, alone, sentences, []Input{in})[0] }), got[:40], 0)
		})
	}
}

func TestBuiltinEngineNamesAnInputThatGivesNaN(t *testing.T) {
	for _, precision := range []string{PrecisionFP32, PrecisionInt8} {
		s := startBuiltin(t, scaled(t, "layer.0.intermediate.dense.weight", float32(math.NaN())), precision, 1)
		if _, err := s.Score(t.Context(), []string{"a", "the"}, []Input{{0, 1}}); err == nil || !strings.Contains(err.Error(), `NaN or infinite for the pair "a" and "the"`) {
			t.Errorf("%s: %v", precision, err)
		}
	}
}

func TestEngineIsChosenByModelAndSettings(t *testing.T) {
	usual := EngineONNXRuntime
	if builtin.FastestInFP32() {
		usual = EngineBuiltin
	}
	for _, c := range []struct {
		model string
		cfg   Config
		want  string // the engine, or a part of the error
	}{
		{"bert-cross", Config{Device: DeviceCPU}, usual},
		{"bert-cross", Config{Device: DeviceCPU, ORTLib: library(t).Path}, EngineONNXRuntime},
		{"bert-cross", Config{Device: DeviceCPU, Engine: EngineONNXRuntime}, EngineONNXRuntime},
		{"onnx-cross", Config{Device: DeviceCPU}, EngineONNXRuntime},
		{"onnx-cross", Config{Engine: EngineBuiltin}, "the built-in engine needs the model's safetensors weights"},
		{"onnx-cross", Config{Precision: PrecisionInt8}, "int8 needs the model's safetensors weights"},
		{"bert-cross", Config{Precision: PrecisionInt8, Device: DeviceCUDA}, "int8 runs only on the CPU"},
		{"bert-cross", Config{Precision: PrecisionFP16, Engine: EngineBuiltin}, "the built-in engine runs only on the CPU"},
		{"bert-cross", Config{Precision: PrecisionInt8, Engine: EngineONNXRuntime}, "int8 runs only on the built-in engine"},
	} {
		s, err := Start(t.Context(), openTiny(t, c.model), c.cfg)
		if err != nil {
			if !strings.Contains(c.want, " ") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s with %+v: %v, want %s", c.model, c.cfg, err, c.want)
			}
			continue
		}
		if got := s.Info().Engine; got != c.want {
			t.Errorf("%s with %+v ran on %s, want %s", c.model, c.cfg, got, c.want)
		}
		s.Close()
	}
}

// BenchmarkBuiltin is for tuning and profiling. The comparison with Python is bench/scoring.py.
func BenchmarkBuiltin(b *testing.B) {
	sentences, inputs := mrpc(b, 0)
	for _, precision := range []string{PrecisionFP32, PrecisionInt8} {
		b.Run(precision, func(b *testing.B) {
			s := startBuiltin(b, open(b, hubtest.Model(b, crossMiniLM), model.Options{}), precision, 0)
			for b.Loop() {
				scoreByPlan(b, s, sentences, inputs[:1725])
			}
		})
	}
}
