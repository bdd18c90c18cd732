package neural

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural/ortlib"
)

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

// sendLongRequest returns once the child has been handed much work, and gives the outcome later.
func sendLongRequest(ctx context.Context, s *loadedModel) <-chan error {
	long := sequence{IDs: make([]int32, 256)}
	outcome := make(chan error, 1)
	sent := &watchedContext{Context: ctx, waiting: make(chan struct{})}
	go func() {
		_, err := s.child.score(sent, scoreRequest{Sequences: slices.Repeat([]sequence{long}, 50_000)})
		outcome <- err
	}()
	<-sent.waiting
	return outcome
}

// watchedContext tells when process.score is sending its request, which is when it asks for Done a second time.
type watchedContext struct {
	context.Context
	asked   int
	waiting chan struct{}
}

func (c *watchedContext) Done() <-chan struct{} {
	if c.asked++; c.asked == 2 {
		close(c.waiting)
	}
	return c.Context.Done()
}

func TestCancelLeavesTheScorerUsable(t *testing.T) {
	expected := modeltest.PyTorch(t)
	s := start(t, openTiny(t, "bert-cross"))
	ctx, cancel := context.WithCancel(t.Context())
	outcome := sendLongRequest(ctx, s)
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	sentences, inputs := asInputs(expected.Pairs)
	if _, err := s.Score(ctx, sentences, inputs); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	checkClose(t, score(t, s, sentences, inputs), expected.Scores["bert-cross"], 1e-5)
}

func TestChildDropsCancelledWork(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	const id = 1 << 40
	request := scoreRequest{ID: id, Sequences: slices.Repeat([]sequence{{IDs: make([]int32, 256)}}, 20_000)}
	call := s.child.client.Go("child.Score", request, new([]float64), nil)
	if err := s.child.client.Call("child.Cancel", uint64(id), nil); err != nil {
		t.Fatal(err)
	}
	if <-call.Done; call.Error == nil {
		t.Error("the child finished work that was cancelled")
	}
}

func TestCancelMayOvertakeItsRequest(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	if err := s.child.client.Call("child.Cancel", s.child.nextID.Load()+1, nil); err != nil {
		t.Fatal(err)
	}
	_, err := s.child.score(t.Context(), scoreRequest{Sequences: samples(s.model)})
	checkError(t, err, context.Canceled.Error())
}

func TestConcurrentCallsGetTheirOwnScores(t *testing.T) {
	sentences, inputs := madeUp(200)
	for _, name := range []string{"bert-cross", "bert-bi"} {
		want := score(t, start(t, openTiny(t, name)), sentences, inputs)
		s := start(t, openTiny(t, name))
		var group sync.WaitGroup
		for from := 0; from < len(inputs); from += 10 {
			group.Go(func() {
				if got, err := s.Score(t.Context(), sentences, inputs[from:]); err != nil || !slices.Equal(got, want[from:]) {
					t.Errorf("%s from %d: other scores, or %v", name, from, err)
				}
			})
		}
		group.Wait()
		if got := score(t, s, sentences, nil); len(got) != 0 {
			t.Errorf("no inputs gave %v", got)
		}
	}
}

func TestDeathFailsThisCallAndEveryLaterOne(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	outcome := sendLongRequest(t.Context(), s)
	if err := s.child.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_, later := scorer.TryPairs(t.Context(), s)
	for _, err := range []error{<-outcome, later} {
		if !errors.Is(err, scorer.ErrProcessDied) {
			t.Errorf("error = %v", err)
		}
	}
}

func TestCloseEndsTheChildAndItsCalls(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	outcome := sendLongRequest(t.Context(), s)
	if err := errors.Join(s.Close(), s.Close()); err != nil || s.child.cmd.ProcessState == nil {
		t.Fatalf("the child lives on: %v", err)
	}
	if err := <-outcome; !errors.Is(err, errClosed) {
		t.Errorf("error = %v", err)
	}
}

func TestFailureInsideTheGraphLeavesTheScorerUsable(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	_, err := s.child.score(t.Context(), scoreRequest{Sequences: []sequence{{IDs: []int32{math.MaxInt32}}}})
	checkError(t, err, "the model fails on a batch shaped [1, 1]")
	if _, err := scorer.TryPairs(t.Context(), s); err != nil {
		t.Error(err)
	}
}

func TestStartFailures(t *testing.T) {
	m, path := openTiny(t, "onnx-cross"), library(t).Path
	_, err := Start(t.Context(), m, scorer.Config{Device: "tpu"})
	checkError(t, err, "choose auto, cpu or cuda")
	_, err = Start(t.Context(), m, scorer.Config{Threads: -1})
	checkError(t, err, "not a number of threads")
	_, err = launch(t.Context(), m,
		loadRequest{Library: ortlib.Library{Path: filepath.Join(m.Dir, "config.json")}, Threads: 1}, "",
		scorer.Limits{})
	checkError(t, err, "config.json cannot be loaded")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := launch(cancelled, m, loadRequest{Library: library(t), Threads: 1}, "", scorer.Limits{}); !errors.Is(err,
		context.Canceled) {
		t.Errorf("error = %v", err)
	}

	file := filepath.Join(m.Dir, "model.onnx")
	graph, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, []byte(strings.ReplaceAll(string(graph), "Softmax", "Hardmix")), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, err = Start(t.Context(), open(t, m.Dir, model.Options{}), scorer.Config{Device: scorer.DeviceCPU, ORTLib: path})
	checkError(t, err, "Hardmix")
}

func TestWithoutAGPU(t *testing.T) {
	if ortlib.HasNVIDIADriver() {
		t.Skip("this machine has an NVIDIA driver")
	}
	m, path := openTiny(t, "bert-cross"), library(t).Path
	_, err := Start(t.Context(), m, scorer.Config{Device: scorer.DeviceCUDA, ORTLib: path})
	checkError(t, err, "no NVIDIA driver was found")
	_, err = launch(t.Context(), m, loadRequest{Library: library(t), CUDA: true, Padded: true, Threads: 1}, "",
		scorer.Limits{})
	checkError(t, err, "CUDA provider does not start")

	ctx, cancel := context.WithCancel(t.Context())
	s, err := Start(ctx, m, scorer.Config{ORTLib: path})
	cancel() // bounds only the start
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	info := s.Info()
	if info.Device != scorer.DeviceCPU || !strings.Contains(info.DeviceReason, "no NVIDIA driver") ||
		info.Tolerance != 0 ||
		info.Threads < 1 || !strings.HasPrefix(info.Runtime, "ONNX Runtime 1.") {
		t.Errorf("info = %+v", info)
	}
	if _, err := scorer.TryPairs(t.Context(), s); err != nil {
		t.Error(err)
	}
}

func TestChildInheritsNoSecrets(t *testing.T) {
	parent := []string{"HF_TOKEN=x", "DASHBOARD_DATABASE=x", "AWS_SECRET_ACCESS_KEY=x", "NVIDIA_API_KEY=x",
		"CUDA_VISIBLE_DEVICES=1", libraryPathVariable + "=own"}
	want := []string{
		"CUDA_VISIBLE_DEVICES=1", libraryPathVariable + "=own",
		fmt.Sprintf("%s=cuda%cown", libraryPathVariable, os.PathListSeparator),
		"ORT_DISABLE_TELEMETRY=1", childVariable + "=1",
	}
	if got := childEnvironment(parent, []string{"cuda"}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
