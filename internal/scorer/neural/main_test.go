package neural

import (
	"context"
	"math"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/testenv"
)

func TestMain(m *testing.M) {
	RunChildIfAsked()
	if emulator := strings.Fields(os.Getenv("PARASCOPE_TEST_EMULATOR")); len(emulator) > 0 {
		childCommand = func(name string, args ...string) *exec.Cmd {
			return exec.Command(emulator[0], slices.Concat(emulator[1:], []string{name}, args)...)
		}
	}
	os.Exit(m.Run())
}

var findLibrary = sync.OnceValues(func() (ortlib.Library, error) {
	return ortlib.Find(context.Background(), ortlib.Options{Path: os.Getenv("DASHBOARD_ORT_LIB")})
})

func library(t testing.TB) ortlib.Library {
	t.Helper()
	found, err := findLibrary()
	if err != nil {
		testenv.Unavailable(t, "ONNX Runtime: %v", err)
	}
	return found
}

func open(t testing.TB, dir string, opts model.Options) *model.Model {
	t.Helper()
	m, err := model.Open(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func openTiny(t testing.TB, name string) *model.Model {
	t.Helper()
	var opts model.Options
	if name == "bert-headless" {
		opts.Kind = model.BiEncoder
	}
	return open(t, modeltest.Tiny(t, name), opts)
}

func start(t testing.TB, m *model.Model) *loadedModel {
	t.Helper()
	s, err := Start(t.Context(), m, scorer.Config{Device: scorer.DeviceCPU, ORTLib: library(t).Path, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s.(*loadedModel)
}

// startPadded runs the graph and the batches of a GPU on the CPU.
func startPadded(t testing.TB, m *model.Model) scorer.Scorer {
	t.Helper()
	s, err := launch(t.Context(), m, loadRequest{Library: library(t), Padded: true, Threads: 1}, "", scorer.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func score(t testing.TB, s scorer.Scorer, sentences []string, inputs []scorer.Input) []float64 {
	t.Helper()
	scores, err := s.Score(t.Context(), sentences, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func asInputs(pairs [][2]string) (sentences []string, inputs []scorer.Input) {
	for _, pair := range pairs {
		inputs = append(inputs, scorer.Input{A: int32(len(sentences)), B: int32(len(sentences) + 1)})
		sentences = append(sentences, pair[0], pair[1])
	}
	return sentences, inputs
}

func checkClose(t testing.TB, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d scores, want %d", len(got), len(want))
	}
	worst := 0
	for i := range want {
		if math.IsNaN(got[i]) || math.Abs(got[i]-want[i]) > math.Abs(got[worst]-want[worst]) {
			worst = i
		}
	}
	difference := math.Abs(got[worst] - want[worst])
	t.Logf("largest difference in %d scores: %.2g", len(want), difference)
	if difference > tolerance || math.IsNaN(difference) {
		t.Errorf("score %d is %v, want %v within %g", worst, got[worst], want[worst], tolerance)
	}
}

// raceDetector says whether this binary, and so the child, carries the race detector's shadow memory.
var raceDetector = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()
