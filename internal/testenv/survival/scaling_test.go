//go:build linux

package survival

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"parascope/internal/model/hub/hubtest"
	"parascope/internal/testenv"
	"parascope/internal/testenv/services"
)

var (
	timedPairs  = flag.Int("pairs", 800, "how many pairs of MRPC the benchmarks of runs score")
	timedRounds = flag.Int("rounds", 3, "how often they do")
)

func firstOfMRPC(b testing.TB, pairs int) files {
	text, err := os.ReadFile(testenv.SharedFile(b, "mrpc/msr_paraphrase_train.txt"))
	check(b, err)
	lines := strings.SplitAfter(string(text), "\n")
	return files{"mrpc.txt": strings.Join(lines[:min(pairs+1, len(lines))], "")}
}

// timeRun returns the seconds from submission to the first progress and to the end. It deletes the run, so that the
// next one cannot reuse its scores.
func (s *server) timeRun(model, pairs string) (first, whole float64, scores string) {
	began := time.Now()
	id := s.create(startRun(model, pairs))
	for run, pause := s.run(id), 20*time.Millisecond; run.active(); run = s.run(id) {
		if first == 0 && run.Progress.Done > 0 {
			first, pause = time.Since(began).Seconds(), 100*time.Millisecond // asking takes time from scoring
		}
		time.Sleep(pause)
	}
	whole, scores = time.Since(began).Seconds(), s.scores(id)
	if first == 0 {
		first = whole
	}
	s.do(request{method: http.MethodDelete, path: "/api/v1/runs/" + id})
	return first, whole, scores
}

func reportSpread(b *testing.B, values []float64, unit, target string) {
	slices.Sort(values)
	median := (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	b.Logf("%s: %.3f (%.3f to %.3f); the target is %s", unit, median, values[0], values[len(values)-1], target)
	b.ReportMetric(median, unit)
	b.ReportMetric(0, "ns/op")
}

func twoCores(b *testing.B) (cores []string) {
	var allowed unix.CPUSet
	check(b, unix.SchedGetaffinity(0, &allowed))
	if allowed.Count() < 2 {
		b.Skip("this needs two cores")
	}
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, fmt.Sprint(core))
		}
	}
	return cores
}

// BenchmarkTwoWorkers times a run on one worker and on two, each pinned to a core, with the model in their caches.
func BenchmarkTwoWorkers(b *testing.B) {
	needRuntime(b)
	services.KeepDurable()
	cores, storage, caches := twoCores(b), sharedStorage(b), []string{b.TempDir(), b.TempDir()}
	s := launch(b, serveCommand(b.TempDir(), append(storage, "--no-scoring", "--log-level", "warn")...)...)
	model := s.create(upload("/models", "MiniLM", readFiles(b, hubtest.Model(b, realModel))))
	few, pairs := s.create(upload("/datasets", "few", madeUpPairs(1, 10, 2))),
		s.create(upload("/datasets", "MRPC", firstOfMRPC(b, *timedPairs)))
	timeOn := func(data string, workers ...int) (seconds float64, scores string) {
		var names []string
		for _, i := range workers {
			names = append(names, fmt.Sprint("worker-", i))
			defer startWorker(b,
				append([]string{"taskset", "-c", cores[i]}, workerCommand(names[len(names)-1], caches[i], storage...)...)...).stop()
		}
		s.awaitWorkers(names...)
		_, seconds, scores = s.timeRun(model, data)
		return seconds, scores
	}
	timeOn(few, 0)
	timeOn(few, 1)

	var ratios []float64
	for round := range *timedRounds {
		one, alone := timeOn(pairs, round%2)
		two, shared := timeOn(pairs, 0, 1)
		if alone != shared {
			b.Fatal("two workers gave other scores than one")
		}
		b.Logf("one worker took %.2f s, and two %.2f s", one, two)
		ratios = append(ratios, one/two)
	}
	reportSpread(b, ratios, "speed-up", "at least 1.8")
}

// BenchmarkServerAgainstEval times a run from submission to done, and `eval` from start to exit, on all cores.
func BenchmarkServerAgainstEval(b *testing.B) {
	needRuntime(b)
	folder, data, file := hubtest.Model(b, realModel), firstOfMRPC(b, *timedPairs), filepath.Join(b.TempDir(), "mrpc.txt")
	check(b, os.WriteFile(file, []byte(data["mrpc.txt"]), 0o600))
	s := launch(b, serveCommand(b.TempDir(), "--log-level", "warn")...)
	model, pairs := s.create(upload("/models", "MiniLM", readFiles(b, folder))),
		s.create(upload("/datasets", "MRPC", data))

	var ratios, firsts []float64
	for range *timedRounds {
		began := time.Now()
		command(b, 0, `"metrics"`, "eval", "--model", folder, "--data", file, "--device", "cpu", "--json")
		direct := time.Since(began).Seconds()
		first, served, _ := s.timeRun(model, pairs)
		b.Logf("eval took %.2f s, and the server %.2f s, with the first progress after %.2f s", direct, served, first)
		ratios, firsts = append(ratios, served/direct), append(firsts, first)
	}
	reportSpread(b, ratios, "times-eval", "at most 1.05")
	reportSpread(b, firsts, "s-to-first-progress", "about 1")
}
