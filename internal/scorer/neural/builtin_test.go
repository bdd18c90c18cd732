package neural

import (
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/cpu"
)

func startBuiltin(t testing.TB, m *model.Model, precision string, threads int) *loadedModel {
	t.Helper()
	if err := cpu.Check(); err != nil {
		t.Skip(err)
	}
	s, err := Start(t.Context(), m, scorer.Config{Engine: scorer.EngineBuiltin, Precision: precision, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s.(*loadedModel)
}

func TestBuiltinEngineAgreesWithPyTorchInAnyBatch(t *testing.T) {
	expected := modeltest.PyTorch(t)
	for name, want := range expected.Scores {
		if strings.HasPrefix(name, "onnx") {
			continue
		}
		for precision, tolerance := range map[string]float64{scorer.PrecisionFP32: 1e-5, scorer.PrecisionInt8: 0.05} {
			t.Run(name+"/"+precision, func(t *testing.T) {
				t.Parallel()
				m := openTiny(t, name)
				s := startBuiltin(t, m, precision, 2)
				sentences, inputs := asInputs(expected.Pairs)
				checkClose(t, score(t, s, sentences, inputs), want, tolerance)

				if sentences, inputs = madeUp(200); testing.Short() {
					inputs = inputs[:9]
				}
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

// A CPU with AVX-512 must be able to go on with a run that one without it began.
func TestPlainProductsAreTakenWhenAskedFor(t *testing.T) {
	if !slices.Contains(cpu.Ways(false), cpu.Plain) {
		t.Skip("only x86-64 has plain products")
	}
	expected, m := modeltest.PyTorch(t), openTiny(t, "modernbert-bi")
	sentences, inputs := asInputs(expected.Pairs)
	for precision, tolerance := range map[string]float64{scorer.PrecisionFP32: 1e-5, scorer.PrecisionInt8: 0.05} {
		usual := startBuiltin(t, m, precision, 1)
		asked := scorer.Config{Engine: scorer.EngineBuiltin, Precision: precision, Products: cpu.Plain}
		plain, err := Start(t.Context(), m, asked)
		if err != nil {
			t.Fatal(err)
		}
		defer plain.Close()
		got := score(t, plain, sentences, inputs)
		checkClose(t, got, expected.Scores["modernbert-bi"], tolerance)
		if same := slices.Equal(got, score(t, usual, sentences, inputs)); plain.Info().Products != "" ||
			same != (plain.Info().Graph == usual.Info().Graph) {
			t.Errorf("%s: the scores are the same: %v, with %q and %q", precision, same, plain.Info().Graph, usual.Info().Graph)
		}
	}
}

func TestBuiltinEngineOnMRPC(t *testing.T) {
	for _, repo := range []string{crossMiniLM, biMiniLM} {
		t.Run(path.Base(repo), func(t *testing.T) {
			sentences, inputs := mrpc(t, 0)
			m := open(t, hubtest.Model(t, repo), model.Options{})
			want := pyTorchScores(t, repo, m.Description.Kind)
			full := startBuiltin(t, m, scorer.PrecisionFP32, 2)
			checkClose(t, scoreByPlan(t, full, sentences, everyNth(8, inputs)), everyNth(8, want), 1e-5)
			checkMemory(t, full)

			inputs, want = everyNth(4, inputs), everyNth(4, want)
			s := startBuiltin(t, m, scorer.PrecisionInt8, 2)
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
			alone := startBuiltin(t, m, scorer.PrecisionInt8, 1)
			checkClose(t, convert(inputs[:40], func(in scorer.Input) float64 {
				return score(t, alone, sentences, []scorer.Input{in})[0]
			}), got[:40], 0)
		})
	}
}

func TestBuiltinEngineNamesAnInputThatGivesNaN(t *testing.T) {
	for _, precision := range []string{scorer.PrecisionFP32, scorer.PrecisionInt8} {
		s := startBuiltin(t, scaled(t, "layer.0.intermediate.dense.weight", float32(math.NaN())), precision, 1)
		if _, err := s.Score(t.Context(), []string{"a", "the"}, []scorer.Input{{A: 0, B: 1}}); err == nil ||
			!strings.Contains(err.Error(), `NaN or infinite for the pair "a" and "the"`) {
			t.Errorf("%s: %v", precision, err)
		}
	}
}

func TestEngineIsChosenByModelAndSettings(t *testing.T) {
	usual := chooseEngine(scorer.Config{}, 0, func() string { return raceEngines(t.Context(), scorer.Config{}) })
	for _, c := range []struct {
		model string
		cfg   scorer.Config
		want  string // the engine, or a part of the error
	}{
		{"bert-cross", scorer.Config{Device: scorer.DeviceCPU}, usual},
		{"bert-cross", scorer.Config{Device: scorer.DeviceCPU, ORTLib: library(t).Path}, scorer.EngineONNXRuntime},
		{"bert-cross", scorer.Config{Device: scorer.DeviceCPU, Engine: scorer.EngineONNXRuntime}, scorer.EngineONNXRuntime},
		{"onnx-cross", scorer.Config{Device: scorer.DeviceCPU}, scorer.EngineONNXRuntime},
		{"onnx-cross", scorer.Config{Engine: scorer.EngineBuiltin},
			"the built-in engine needs the model's safetensors weights"},
		{"onnx-cross", scorer.Config{Precision: scorer.PrecisionInt8}, "int8 needs the model's safetensors weights"},
		{"bert-cross", scorer.Config{Precision: scorer.PrecisionInt8, Device: scorer.DeviceCUDA},
			"int8 runs only on the CPU"},
		{"bert-cross", scorer.Config{Precision: scorer.PrecisionFP16, Engine: scorer.EngineBuiltin},
			"the built-in engine runs only on the CPU"},
		{"bert-cross", scorer.Config{Precision: scorer.PrecisionInt8, Engine: scorer.EngineONNXRuntime},
			"int8 runs only on the built-in engine"},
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
	for _, precision := range []string{scorer.PrecisionFP32, scorer.PrecisionInt8} {
		b.Run(precision, func(b *testing.B) {
			s := startBuiltin(b, open(b, hubtest.Model(b, crossMiniLM), model.Options{}), precision, 0)
			for b.Loop() {
				scoreByPlan(b, s, sentences, inputs[:1725])
			}
		})
	}
}
