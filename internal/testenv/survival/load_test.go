//go:build linux

package survival

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parascope/internal/model/hub/hubtest"
)

const (
	clients   = 50
	realModel = "cross-encoder/ms-marco-MiniLM-L6-v2"
)

var loadPeriod = flag.Duration("period", time.Minute, "how long each half of the benchmark takes")

// crowding is what the clients saw.
type crowding struct {
	pageTimes             []time.Duration
	uploads, runs, scored int
}

func (c crowding) millis(quantile float64) float64 {
	return c.pageTimes[int(quantile*float64(len(c.pageTimes)-1))].Seconds() * 1000
}

// crowd has 50 clients browse, upload and start runs on a fresh server, while a model scores if one is given.
// Each pauses for a quarter of a second on average, and goes on for the period and for at least ten requests.
func crowd(t testing.TB, model files, period time.Duration, flags ...string) (seen crowding) {
	s := launch(t, serveCommand(t.TempDir(), flags...)...)
	defer s.stop()
	pairs := s.create(upload("/datasets", "first", madeUpPairs(0, 200, 500)))
	first, second := s.create(startRun("bow", pairs)), s.create(startRun("bow", pairs))
	s.scores(first)
	s.scores(second)
	pages := []string{
		"/", "/runs", "/results", "/datasets", "/models", "/queue", "/datasets/" + pairs, "/runs/" + first,
		"/runs/" + first + "/examples",
		"/runs/" + first + "/slices", "/compare?run=" + first + "&run=" + second,
	}
	var long string
	if model != nil {
		long = s.create(startRun(s.create(upload("/models", "model", model)),
			s.create(upload("/datasets", "long", longPairs()))))
		await(t, "the model to score", func() bool { return s.run(long).Progress.Done > 0 })
		seen.scored = -s.run(long).Progress.Done
	}

	var (
		group sync.WaitGroup
		mu    sync.Mutex
	)
	end := time.Now().Add(period)
	for client := range uint64(clients) {
		group.Go(func() {
			random, own := rand.New(rand.NewPCG(client, 2)), pairs
			for turn := 0; turn < 10 || time.Now().Before(end); turn++ {
				time.Sleep(time.Duration(random.Int64N(int64(time.Second / 2))))
				var err error
				began, action := time.Now(), random.IntN(20)
				switch action {
				case 0:
					own, err = s.tryCreate(upload("/datasets", fmt.Sprint(client, "/", turn), madeUpPairs(random.Uint64(), 200, 200)))
				case 1:
					_, err = s.try(startRun("bow", own))
				default:
					_, err = s.try(get(pages[random.IntN(len(pages))]))
				}
				took := time.Since(began)
				if err != nil {
					t.Error(err)
					return
				}
				mu.Lock()
				switch action {
				case 0:
					seen.uploads++
				case 1:
					seen.runs++
				default:
					seen.pageTimes = append(seen.pageTimes, took)
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()

	if long != "" {
		run := s.run(long)
		if seen.scored += run.Progress.Done; run.Status != "running" {
			t.Fatalf("the model did not score throughout: %+v", run)
		}
		s.do(post("/api/v1/runs/"+long+"/cancel", nil))
	}
	for _, run := range s.list("runs") {
		if ended := s.awaitEnd(run.ID); ended.Status == "failed" {
			t.Errorf("a run failed: %s", ended.Error)
		}
	}
	if strings.Contains(s.log(), "database is locked") || seen.uploads*seen.runs == 0 {
		t.Fatalf("%d uploads and %d runs, with this log:\n%s", seen.uploads, seen.runs, s.troubles())
	}
	slices.Sort(seen.pageTimes)
	return seen
}

// longPairs keeps even a tiny model busy for a good while.
func longPairs() files {
	var table strings.Builder
	for i, line := range strings.Split(madeUpPairs(1, 200, 60_000)["pairs.tsv"], "\n") {
		if a, b, ok := strings.Cut(line, "\t"); ok && i > 0 {
			line = fmt.Sprintf("%s %s %s %d\t%s", a, a, a, i, b)
		}
		table.WriteString(line + "\n")
	}
	return files{"pairs.tsv": table.String()}
}

func TestFiftyClientsMeetNoErrorWhileAModelScores(t *testing.T) {
	crowd(t, tinyModel(t, "bert-cross"), 0, "--threads", "1", "--log-level", "warn")
}

// BenchmarkFiftyClients takes a minute without a model and a minute with one, at the server's usual settings.
func BenchmarkFiftyClients(b *testing.B) {
	needRuntime(b)
	model := readFiles(b, hubtest.Model(b, realModel))
	for b.Loop() {
		idle, busy := crowd(b, nil, *loadPeriod, "--scoring-nice", "10"), crowd(b, model, *loadPeriod, "--scoring-nice", "10")
		b.Logf("idle: %d pages, %d uploads, %d runs; scoring: %d pages, %d uploads, %d runs, and %d inputs of the model",
			len(idle.pageTimes), idle.uploads, idle.runs, len(busy.pageTimes), busy.uploads, busy.runs, busy.scored)
		if busy.scored == 0 {
			b.Error("the model stored no score meanwhile: the machine is too busy for this to mean anything")
		}
		for _, percent := range []float64{50, 95, 99} {
			without, with := idle.millis(percent/100), busy.millis(percent/100)
			b.Logf("p%.0f: %.1f ms idle, %.1f ms scoring", percent, without, with)
			if b.ReportMetric(with/without, fmt.Sprintf("p%.0f-ratio", percent)); with > 3*without {
				b.Errorf("p%.0f is over 3 times as long while the model scores", percent)
			}
		}
	}
}
