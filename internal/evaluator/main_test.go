package evaluator

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/bow"
	"parascope/internal/scorer/neural"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

func TestMain(m *testing.M) {
	neural.RunChildIfAsked()
	os.Exit(m.Run())
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

var check = testenv.Check

// chain pairs each sentence with the next, so n pairs need 3n + 1 inputs.
func chain(pairs int) *dataset.Dataset {
	data := &dataset.Dataset{Sentences: []string{"where is gate 00"}, Parts: []dataset.Part{{Name: "chain", Pairs: pairs}}}
	for i := range int32(pairs) {
		data.Sentences = append(data.Sentences, fmt.Sprintf("where is gate %02d of hall %02d", i+1, i/3))
		data.Pairs = append(data.Pairs, dataset.Pair{A: i, B: i + 1, Label: dataset.Label(i % 2)})
	}
	return data
}

// steered is bag of words in shards of ten, which a test can hold up, break and watch.
type steered struct {
	scorer.Scorer
	device, runtime, engine string
	broken                  error // from starting it
	restarts                int
	before                  func(ctx context.Context, sentences []string, call int) error

	mu      sync.Mutex
	calls   int
	scored  []scorer.Input
	open    int
	configs []scorer.Config
}

func (s *steered) Plan(_ context.Context, _ []string, inputs []scorer.Input) (plan scorer.Plan, _ error) {
	for chunk := range slices.Chunk(inputs, 10) {
		plan.Shards = append(plan.Shards, scorer.Shard{Inputs: chunk, Work: int64(len(chunk))})
	}
	return plan, nil
}

func (s *steered) Score(ctx context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	s.mu.Lock()
	s.calls++
	call, before := s.calls, s.before
	s.mu.Unlock()
	if before != nil {
		if err := before(ctx, sentences, call); err != nil {
			return nil, err
		}
	}
	s.with(func() { s.scored = append(s.scored, inputs...) })
	return bow.Scorer().Score(ctx, sentences, inputs)
}

func (s *steered) Info() scorer.Info {
	return scorer.Info{Device: s.device, Runtime: s.runtime, Engine: s.engine, Precision: scorer.PrecisionFP32}
}

func (s *steered) Close() error {
	s.with(func() { s.open-- })
	return nil
}

func (s *steered) with(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

// stallAfter lets some shards through, and holds the rest until their run ends.
func stallAfter(shards int) func(context.Context, []string, int) error {
	return func(ctx context.Context, _ []string, call int) error {
		if call > shards {
			<-ctx.Done()
		}
		return ctx.Err()
	}
}

type bench struct {
	*Queue
	t    testing.TB
	stop func()
}

// openBench starts a queue on a data directory. A nil engine leaves the real scorers in place.
func openBench(t testing.TB, dir string, engine *steered) bench {
	return startBench(t, must(store.Open(t.Context(), dir, storetest.Options(t, dir)))(t), engine,
		scorer.Config{}, Options{})
}

func startBench(t testing.TB, data *store.Store, engine *steered, scoring scorer.Config, options Options) bench {
	if engine != nil {
		options.Restarts = engine.restarts
	}
	queue := must(NewQueue(runs.NewCatalog(data), scoring, slog.New(slog.DiscardHandler), options))(t)
	if engine != nil {
		queue.start = func(_ context.Context, _ *runs.Version, config scorer.Config) (scorer.Scorer, error) {
			if engine.broken != nil {
				return nil, engine.broken
			}
			engine.with(func() { engine.open, engine.configs = engine.open+1, append(engine.configs, config) })
			return engine, nil
		}
	}
	check(t, queue.Start(t.Context()))
	stop := sync.OnceFunc(func() {
		check(t, queue.Stop(context.Background()))
		check(t, data.Close())
		if engine != nil && engine.open != 0 {
			t.Errorf("%d scorers were left open", engine.open)
		}
	})
	t.Cleanup(stop)
	return bench{queue, t, stop}
}

func (b bench) submit(versionID string, data *dataset.Dataset) string {
	b.t.Helper()
	record := must(b.catalog.CreateDataset(b.t.Context(), runs.DatasetDetails{Name: data.Hash()}, "test", data))(b.t)
	return must(b.Submit(b.t.Context(), []string{versionID}, []string{record.ID}, withoutTests))(b.t)[0].ID
}

func (b bench) await(id string, reached func(*runs.Run) bool) *runs.Run {
	b.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		run := must(b.catalog.FindRun(b.t.Context(), id))(b.t)
		if reached(run) {
			return run
		}
		if !run.Status.Active() || time.Now().After(deadline) {
			b.t.Fatalf("the run is %s at %+v: %s", run.Status, run.Done, run.Error)
		}
	}
}

func is(status runs.Status) func(*runs.Run) bool {
	return func(run *runs.Run) bool { return run.Status == status }
}

func hasScored(inputs int) func(*runs.Run) bool {
	return func(run *runs.Run) bool { return run.Done.Inputs == inputs }
}

// until waits for something to become true of a scorer.
func (s *steered) until(t testing.TB, what string, reached func() bool) {
	t.Helper()
	eventually(t, what, func() (done bool) {
		s.with(func() { done = reached() })
		return done
	})
}

func eventually(t testing.TB, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !reached(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// byBagOfWords is a task for the baseline at the default threshold.
func byBagOfWords(data *dataset.Dataset) Task {
	return Task{
		Data:      data,
		Kind:      bow.Kind,
		Model:     scorer.Ready(bow.Scorer()),
		Threshold: threshold.Plan{Settled: new(threshold.OwnRule())},
	}
}

var withoutTests = runs.Settings{Conditions: condition.Choice{metrics.Tests: 0}}
