package evaluator

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store"
	"parascope/internal/testenv/services"
)

// shortLease is that of a worker which is going to die. The others hold theirs for longer than any test.
const shortLease = 2 * time.Second

// site is a server that does not score, on a real PostgreSQL.
type site struct {
	bench
	dir     string
	storage store.Options
}

func openSite(t testing.TB) *site {
	s := &site{dir: t.TempDir(), storage: store.Options{Database: services.Postgres(t)}}
	s.serve(t)
	return s
}

func (s *site) serve(t testing.TB) {
	s.bench = startBench(t, must(store.Open(t.Context(), s.dir, s.storage))(t), nil, scorer.Config{},
		Options{Role: ServerOnly, Lease: shortLease})
}

func (s *site) hire(name string, engine *steered) bench { return s.hireFor(time.Hour, name, engine) }

func (s *site) hireFor(lease time.Duration, name string, engine *steered) bench {
	options := Options{Role: WorkerOnly, Name: name, Lease: lease}
	if engine.device == scorer.DeviceCUDA {
		options.GPU = "GPU 0"
	}
	return startBench(s.t, must(store.Join(s.t.Context(), s.dir, s.storage))(s.t), engine,
		scorer.Config{Device: engine.device}, options)
}

// die leaves a worker with the jobs that it holds. It fetches no more, and has no heartbeat.
func (b bench) die() {
	b.stopLoops()
	impatient, cancel := context.WithTimeout(b.t.Context(), shortLease/4)
	defer cancel()
	if err := b.jobs.Stop(impatient); err == nil {
		b.t.Fatal("the worker held no job")
	}
}

func (s *site) submitWith(versionID string, settings runs.Settings) string {
	record := must(s.catalog.CreateDataset(s.t.Context(), runs.DatasetDetails{Name: store.NewID()}, "test", chain(33)))(
		s.t)
	return must(s.Submit(s.t.Context(), []string{versionID}, []string{record.ID}, settings))(s.t)[0].ID
}

func (s *site) awaitObstacle(id, text string) {
	s.t.Helper()
	s.await(id, func(run *runs.Run) bool {
		return strings.Contains(s.Obstacle(run, must(s.Workers(s.t.Context()))(s.t)), text)
	})
}

func onCPU(before func(context.Context, []string, int) error) *steered {
	return &steered{device: scorer.DeviceCPU, runtime: "Runtime 1", before: before}
}

// holding returns a scorer that scores so many shards, and a function that waits until it is stuck on the next ones.
func holding(t testing.TB, shards int) (*steered, func()) {
	engine := onCPU(stallAfter(shards))
	return engine, func() {
		engine.until(t, "a worker to hold its shards", func() bool { return engine.calls == shards+shardsAtOnce })
	}
}

func TestAWorkerThatEndsCostsOnlyItsShards(t *testing.T) {
	for way, c := range map[string]struct {
		lease time.Duration
		end   func(bench)
	}{"dies": {shortLease, bench.die}, "is stopped": {time.Hour, func(b bench) { b.stop() }}} {
		t.Run(way, func(t *testing.T) {
			s := openSite(t)
			leaving, stuck := holding(t, 3)
			first, staying := s.hireFor(c.lease, "first", leaving), onCPU(nil)
			id := s.submit(runs.BagOfWordsID, chain(33))
			stuck()
			s.hire("second", staying)
			s.await(id, hasScoredAtLeast(80))

			c.end(first)
			run := s.await(id, is(runs.Done))
			s.checkSameAsUndisturbed(run, chain(33), nil)
			if len(staying.scored) != 70 || run.Attempt != 1 {
				t.Errorf("the second worker scored %d inputs in attempt %d, want the 70 that were left",
					len(staying.scored), run.Attempt)
			}
			if live := must(s.Workers(t.Context()))(t); len(live) != 1 || live[0].Name != "second" {
				t.Errorf("the live workers are %+v", live)
			}
		})
	}
}

func TestAShardThatKeepsKillingWorkersFailsItsRun(t *testing.T) {
	const limit = 3
	s := openSite(t)
	id := s.submit(runs.BagOfWordsID, chain(1))
	// Handing a shard back counts for nothing.
	for i := range 2 * limit {
		engine := onCPU(stallAfter(0))
		engine.restarts = limit
		worker := s.hireFor(shortLease, "doomed", engine)
		engine.until(t, "the shard to arrive", func() bool { return engine.calls > 0 })
		if i < limit {
			worker.stop()
			continue
		}
		worker.die()
	}
	last := onCPU(nil)
	last.restarts = limit
	s.hire("last", last)
	if run := s.await(id, is(runs.Failed)); !strings.Contains(run.Error, "3 workers in a row died") || last.calls > 0 {
		t.Errorf("error = %q", run.Error)
	}
	check(t, s.Retry(t.Context(), id))
	s.await(id, is(runs.Done))
}

func TestWorkersGoOnWhileTheServerRestarts(t *testing.T) {
	s, resume := openSite(t), make(chan struct{})
	engine := onCPU(func(ctx context.Context, _ []string, call int) error {
		if call > 3 {
			select {
			case <-resume:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	})
	worker := s.hire("steady", engine)
	id := s.submit(runs.BagOfWordsID, chain(33))
	s.await(id, hasScored(30))
	s.stop()
	s.serve(t)
	check(t, s.catalog.Change(t.Context(), func(tx runs.Tx) error { return s.replaceDead(t.Context(), tx) }))
	s.stop()
	close(resume)
	if run := worker.await(id, is(runs.Done)); run.Attempt != 1 || engine.calls != 10 || len(engine.configs) != 1 {
		t.Errorf("attempt %d scored %d of 10 shards, and loaded the model %d times",
			run.Attempt, engine.calls, len(engine.configs))
	}
}

func TestARunOutlivesBrokenConnections(t *testing.T) {
	s := openSite(t)
	worker := s.hire("steady", onCPU(func(_ context.Context, _ []string, call int) error {
		if call == 3 || call == 7 {
			var ended []bool
			return s.catalog.Store().Reader.Raw(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
				WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()`).Scan(&ended).Error
		}
		return nil
	}))
	id := s.submit(runs.BagOfWordsID, chain(33))
	rescuing, cancel := context.WithCancel(t.Context())
	defer cancel()
	go worker.KeepRescuing(rescuing)
	var run *runs.Run
	eventually(t, "the run to end", func() bool {
		var err error
		run, err = s.catalog.FindRun(t.Context(), id)
		return err == nil && !run.Status.Active()
	})
	if run.Status != runs.Done {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	s.checkSameAsUndisturbed(run, chain(33), nil)
}

func TestAWorkerThatWouldScoreDifferentlyLeavesTheRunToOthers(t *testing.T) {
	for reason, unfit := range map[string]*steered{
		"begun with Runtime 1 (fp32 on cpu), and this process has Runtime 2": {
			device: scorer.DeviceCPU, runtime: "Runtime 2",
		},
		"no room for the model": {device: scorer.DeviceCPU, broken: errors.New("no room for the model")},
	} {
		t.Run(reason, func(t *testing.T) {
			s := openSite(t)
			planner, stuck := holding(t, 3)
			planner.engine = scorer.EngineBuiltin
			first, id := s.hire("first", planner), s.submit(s.addTiny("bert-cross"), chain(33))
			stuck()
			s.await(id, hasScored(30))
			first.stop()
			s.awaitObstacle(id, "No worker is running")
			s.hire("unfit", unfit)
			s.awaitObstacle(id, "unfit declined it: ")
			s.awaitObstacle(id, reason)

			fit := onCPU(nil)
			fit.engine = scorer.EngineBuiltin
			s.hire("fit", fit)
			s.checkSameAsUndisturbed(s.await(id, is(runs.Done)), chain(33), nil)
			if unfit.calls > 0 || len(fit.scored) != 70 || fit.configs[0].Engine != scorer.EngineBuiltin {
				t.Errorf("the unfit worker scored %d shards, and the fit one %d inputs with %+v",
					unfit.calls, len(fit.scored), fit.configs)
			}
		})
	}
}

func TestARunFailsToLoadOnlyIfOtherWorkersAgree(t *testing.T) {
	s := openSite(t)
	version := s.addTiny("bert-cross")
	faulty := func() *steered { return &steered{device: scorer.DeviceCPU, broken: errors.New("no runtime here")} }
	first := s.hire("faulty", faulty())
	check(t, s.catalog.Change(t.Context(), func(tx runs.Tx) error { // one that is listed and slow to fetch
		_, err := tx.RenewLease(runs.Worker{ID: "slow"}, time.Hour)
		return err
	}))
	id := s.submit(version, chain(3))
	eventually(t, "the faulty worker to decline", func() bool { return len(first.status().Declined) == 1 })
	sound := s.hire("sound", onCPU(nil))
	check(t, s.catalog.Change(t.Context(), func(tx runs.Tx) error { return tx.EndLease("slow") }))
	s.await(id, is(runs.Done))

	sound.stop()
	s.hire("faulty too", faulty())
	if run := s.await(s.submit(version, chain(4)), is(runs.Failed)); run.Error != "no runtime here" {
		t.Errorf("error = %q", run.Error)
	}
}

func TestARunKeepsToItsKindOfDevice(t *testing.T) {
	s, cpu, gpu := openSite(t), onCPU(nil), &steered{device: scorer.DeviceCUDA}
	version := s.addTiny("bert-cross")
	s.hire("cpu", cpu)
	half := s.submitWith(version, runs.Settings{Conditions: withoutTests.Conditions, Precision: scorer.PrecisionFP16})
	s.awaitObstacle(half, "needs a GPU")
	s.await(s.submitWith(version, runs.Settings{Conditions: withoutTests.Conditions, Precision: scorer.PrecisionInt8}),
		is(runs.Done))
	s.await(half, is(runs.Queued))

	s.hire("gpu", gpu)
	s.await(half, is(runs.Done))
	if free := s.await(s.submitWith(s.addTiny("bert-bi"), withoutTests),
		is(runs.Done)); free.Scoring.Device != scorer.DeviceCUDA {
		t.Errorf("a run that may use any device took %s", free.Scoring.Device)
	}
	for engine, want := range map[*steered][]string{cpu: {"int8 cpu"}, gpu: {"fp16 cuda", "fp32 cuda"}} {
		var got []string
		for _, config := range engine.configs {
			got = append(got, config.Precision+" "+config.Device)
		}
		if !slices.Equal(got, want) || len(engine.scored) != 100*len(want) {
			t.Errorf("the %s worker loaded %q and scored %d inputs, want %q", engine.device, got, len(engine.scored), want)
		}
	}
}

func TestAWorkerFreesAModelThatItNoLongerNeeds(t *testing.T) {
	s := openSite(t)
	busy, stuck := holding(t, 0)
	s.hire("busy", busy)
	id := s.submit(runs.BagOfWordsID, chain(33))
	stuck()
	eventually(t, "the worker to say what it scores", func() bool {
		return slices.Equal(must(s.Workers(t.Context()))(t)[0].Scoring, []string{id})
	})

	quick := onCPU(nil)
	idle := s.hire("idle", quick)
	s.await(id, hasScoredAtLeast(80))
	quick.until(t, "the idle model to be freed", func() bool {
		idle.sessions.endWhere(errIdle, func(_ attempt, s *session) bool { return s.idleFor(0) })
		return quick.open == 0
	})
	if len(quick.configs) != 1 {
		t.Errorf("the model was loaded %d times for eight shards", len(quick.configs))
	}

	check(t, s.Cancel(t.Context(), id))
	busy.until(t, "the model of the cancelled run to be freed", func() bool { return busy.open == 0 })
}

func TestAWorkerNeedsPostgreSQL(t *testing.T) {
	data := must(store.Open(t.Context(), t.TempDir(), store.Options{}))(t)
	defer data.Close()
	for _, role := range []Role{ServerOnly, WorkerOnly} {
		_, err := NewQueue(runs.NewCatalog(data), scorer.Config{}, slog.New(slog.DiscardHandler), Options{Role: role})
		if err == nil || !strings.Contains(err.Error(), "--database") {
			t.Errorf("role %d on SQLite: %v", role, err)
		}
	}
}
