package neural

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"parascope/internal/base/host"
	"parascope/internal/model"
	"parascope/internal/model/onnx"
	"parascope/internal/scorer"
)

func startLimited(t *testing.T, limits scorer.Limits, notify func(string)) (scorer.Scorer, error) {
	s, err := Start(t.Context(), openTiny(t, "bert-cross"),
		scorer.Config{Device: scorer.DeviceCPU, ORTLib: library(t).Path, Threads: 2, Limits: limits, Notify: notify})
	if err == nil {
		t.Cleanup(func() { s.Close() })
	}
	return s, err
}

func mustStartLimited(t *testing.T, limits scorer.Limits) *restarting {
	s, err := startLimited(t, limits, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s.(*restarting)
}

func TestAKilledChildIsReplacedAndScoresTheSame(t *testing.T) {
	s := mustStartLimited(t, scorer.Limits{Tries: 2})
	sentences, inputs := madeUp(50)
	want, before := score(t, s, sentences, inputs), Deaths()
	for range 3 { // more than Tries, which count for each call
		if err := s.current.child.cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				if got, err := s.Score(t.Context(), sentences, inputs); err != nil || !slices.Equal(got, want) {
					t.Errorf("other scores, or %v", err)
				}
			})
		}
		group.Wait()
	}
	s.Close()
	if _, err := s.Score(t.Context(), sentences, inputs); !errors.Is(err, errClosed) || Deaths() != before+3 {
		t.Errorf("after Close: %v, with %d deaths", err, Deaths()-before)
	}
}

// sabotage sends a signal to the present child and to every later one, and counts them.
func sabotage(s *restarting, signal syscall.Signal) *int {
	children, relaunch := 1, s.relaunch
	send := func(child *os.Process) error {
		err := child.Signal(signal)
		if err == nil && signal == syscall.SIGSTOP { // on a busy machine, some threads would have time to answer
			err = unix.Waitid(unix.P_PID, child.Pid, new(unix.Siginfo), unix.WSTOPPED|unix.WNOWAIT, nil)
		}
		return err
	}
	_ = send(s.child.cmd.Process)
	s.relaunch = func(ctx context.Context) (*loadedModel, error) {
		fresh, err := relaunch(ctx)
		if children++; err == nil {
			err = send(fresh.child.cmd.Process)
		}
		return fresh, err
	}
	return &children
}

func TestAModelThatAlwaysCrashesOrHangsFailsAfterItsTries(t *testing.T) {
	for signal, want := range map[syscall.Signal]struct {
		reason   string
		timeout  time.Duration
		children int
	}{
		syscall.SIGKILL: {"the scoring process died (signal: killed)", 0, 4},
		syscall.SIGSTOP: {"gave up after 2 tries: the model did not finish a shard within 200ms", 200 * time.Millisecond, 2},
	} {
		s := mustStartLimited(t, scorer.Limits{Tries: 4, ShardTimeout: want.timeout})
		children := sabotage(s, signal)
		_, err := scorer.TryPairs(t.Context(), s)
		// A child that is found dead costs no try.
		if checkError(t, err, want.reason); !errors.Is(err, scorer.ErrProcessDied) || *children < want.children ||
			*children > want.children+1 {
			t.Errorf("%v: %d children, error %v", signal, *children, err)
		}
	}
}

func TestLoadingHasADeadlineAndAMemoryCap(t *testing.T) {
	var retries int
	_, err := startLimited(t, scorer.Limits{LoadTimeout: time.Nanosecond, Tries: 5}, func(string) { retries++ })
	if checkError(t, err,
		"did not load within 1ns, so its process was stopped. If it is only slow, raise --load-timeout"); retries != 1 {
		t.Errorf("%d retries", retries)
	}
	_, err = startLimited(t, scorer.Limits{Memory: 1 << 20}, nil)
	checkError(t, err, "more than 1.0 MiB of memory")
}

// The graph spreads its input over as many floats as its first token says.
func TestAGraphThatGrabsMemoryIsStopped(t *testing.T) {
	var b onnx.Builder
	ids := b.Input("ids", onnx.Int64, "batch", "length")
	floats := b.OpWith("Cast", onnx.IntAttribute("to", int64(onnx.Float)), ids)
	shape := b.OpWith("Concat", onnx.IntAttribute("axis", 0), b.Ints(1), b.Op("Reshape", ids, b.Ints(1)))
	output := b.Output(b.Op("ReduceMax", b.Op("Sin", b.Op("Expand", floats, shape))),
		onnx.Float)
	small := []sequence{{IDs: []int32{10}}}
	child, _, err := startProcess(t.Context(),
		loadRequest{Library: library(t), Threads: 1, Samples: small, Graph: model.Graph{
			Data: b.Model(), Feeds: []model.Feed{{Name: ids, Type: onnx.Int64}},
			Output: model.Output{Name: output, Type: onnx.Float, Width: 1},
		}}, scorer.Limits{Memory: 256 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer child.close()
	if _, err := child.score(t.Context(), scoreRequest{Sequences: small}); err != nil {
		t.Fatal(err)
	}
	_, err = child.score(t.Context(), scoreRequest{Sequences: []sequence{{IDs: []int32{250_000_000}}}})
	checkError(t, err, "raise --max-model-memory")
}

func TestTheChildGivesWayAndLearnsNoSecret(t *testing.T) {
	t.Setenv("DASHBOARD_OIDC_CLIENT_SECRET", "hush")
	limits := scorer.DefaultLimits()
	limits.Nice = 0 // until it has loaded, which on a busy machine would take long
	pid := mustStartLimited(t, limits).child.cmd.Process.Pid
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if err != nil || strings.Contains(string(environment), "hush") ||
		!strings.Contains(string(environment), childVariable) {
		t.Errorf("environment = %q, %v", environment, err)
	}
	if readable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0); readable != 0 || err != nil {
		t.Errorf("the child can read its parent: %v", err)
	}
	if held, err := host.ProcessMemory(pid); held < 1<<20 || held > limits.Memory || err != nil {
		t.Errorf("the child holds %d of %d bytes: %v", held, limits.Memory, err)
	}

	own, _ := unix.Getpriority(unix.PRIO_PROCESS, 0) // Linux answers with 20 less the niceness
	nice := min(max(20-own, 0)+1, 19)
	pid = mustStartLimited(t, scorer.Limits{Tries: 2, Nice: nice}).child.cmd.Process.Pid
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
	for _, thread := range threads {
		id, _ := strconv.Atoi(filepath.Base(thread))
		if priority, err := unix.Getpriority(unix.PRIO_PROCESS, id); 20-priority != nice || err != nil {
			t.Errorf("thread %d has the niceness %d: %v", id, 20-priority, err)
		}
	}
	if len(threads) < 2 {
		t.Errorf("threads = %v", threads)
	}
}
