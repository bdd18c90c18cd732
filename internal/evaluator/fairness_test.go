package evaluator

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"parascope/internal/condition"
	"parascope/internal/dataset"
	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
)

// endless takes many minutes over a large dataset, and no time over a small one.
func endless() *steered {
	return &steered{device: scorer.DeviceCPU, before: func(ctx context.Context, sentences []string, _ int) error {
		if len(sentences) > 1000 {
			select {
			case <-ctx.Done():
			case <-time.After(500 * time.Millisecond):
			}
		}
		return ctx.Err()
	}}
}

func TestASmallRunOvertakesMoreHugeOnesThanCanRun(t *testing.T) {
	b := openBench(t, t.TempDir(), endless())
	var huge []string
	for i := range runsAtOnce + 1 {
		huge = append(huge, b.submit(runs.BagOfWordsID, chain(5000+i)))
	}
	for _, id := range huge[:runsAtOnce] {
		b.await(id, hasScoredAtLeast(10*earlyShards))
	}
	first, second := b.submit(runs.BagOfWordsID, chain(20)), b.submit(runs.BagOfWordsID, chain(5))
	b.checkSameAsUndisturbed(b.await(first, is(runs.Done)), chain(20), nil)
	b.await(second, is(runs.Done))
	for i, id := range huge {
		if run := must(b.catalog.FindRun(t.Context(), id))(t); (run.Status == runs.Queued) != (i == runsAtOnce) ||
			!run.Status.Active() {
			t.Errorf("huge run %d is %s", i, run.Status)
		}
	}
}

func hasScoredAtLeast(inputs int) func(*runs.Run) bool {
	return func(run *runs.Run) bool { return run.Done.Inputs >= inputs }
}

func TestASmallRunDoesNotWaitToReuseTheScoresOfAHugeOne(t *testing.T) {
	b, part := openBench(t, t.TempDir(), endless()), chain(3)
	part.Sentences[0] = "a sentence of its own"
	version := b.addTiny("bert-cross")
	huge := b.submit(version, dataset.Concat(chain(5000), part))
	b.await(b.submit(version, part), is(runs.Done))
	b.await(huge, is(runs.Running))
}

func TestTheCPUGoesToOneRunAtATime(t *testing.T) {
	device := newTurns(0)
	var first, second place
	leaveOne, leaveTwo := must(device.take(t.Context(), &first))(t), must(device.take(t.Context(), &first))(t)
	order := make(chan string, 2)
	line := func(name string, own *place, waiting int32) {
		go func() {
			if leave, err := device.take(t.Context(), own); err == nil {
				order <- name
				leave()
			}
		}()
		eventually(t, name+" to wait", func() bool { return device.waiting.Load() == waiting })
		time.Sleep(20 * time.Millisecond) // from being counted to standing in line
	}
	line("second", &second, 1)
	line("first", &first, 2)
	leaveOne()
	if time.Sleep(20 * time.Millisecond); len(order) > 0 {
		t.Fatal("a turn began while a job of the last one was under way")
	}
	leaveTwo()
	if got := []string{<-order, <-order}; !slices.Equal(got, []string{"second", "first"}) {
		t.Errorf("the turns went to %v", got)
	}
}

func TestAJobThatHangsGivesUpItsTurn(t *testing.T) {
	usual := patience
	t.Cleanup(func() { patience = usual })
	patience = 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	device := newTurns(time.Hour)
	hung := must(device.take(ctx, &place{}))(t)
	must(device.take(ctx, &place{}))(t)()
	hung()
	must(device.take(ctx, &place{}))(t)()
}

func TestTaperingKeepsEveryInputAndEndsOnTheSmallestShards(t *testing.T) {
	opened := must(model.Open(modeltest.Tiny(t, "bert-cross"), model.Options{}))(t)
	engine := must(neural.Start(t.Context(), opened, scorer.Config{Device: scorer.DeviceCPU, Threads: 1}))(t)
	defer engine.Close()
	data := chain(30_000)
	inputs := condition.NewSuite(data, nil).Inputs().List
	plan := must(engine.Plan(t.Context(), data.Sentences, inputs))(t)
	largest := slices.MaxFunc(plan.Shards, func(a, b scorer.Shard) int { return cmp.Compare(a.Work, b.Work) }).Work

	for _, last := range []int{2, 4, 100} {
		shards := must(taper(t.Context(), engine, data.Sentences, plan.Shards, last))(t)
		var kept []scorer.Input
		for _, shard := range shards {
			kept = append(kept, shard.Inputs...)
		}
		slices.SortFunc(kept, func(a, b scorer.Input) int { return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B)) })
		if !slices.Equal(kept, inputs) {
			t.Errorf("cutting the last %d left %d of %d inputs", last, len(kept), len(inputs))
		}
		if end := shards[len(shards)-2:]; len(shards) <= len(plan.Shards) || end[0].Work > largest/6 ||
			end[1].Work > end[0].Work {
			t.Errorf("cutting the last %d of %d made %d, which end on %d and %d of %d",
				last, len(plan.Shards), len(shards), end[0].Work, end[1].Work, largest)
		}
	}
}

// However runs come, each one beyond the limit is dwarfed by the one before, so few models are ever in memory.
func TestFewRunsPassTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workers := fleet{{Devices: []string{scorer.DeviceCPU}}}
		var running []*runs.Run
		for _, exponent := range rapid.SliceOfN(rapid.IntRange(0, 20), 0, 200).Draw(t, "sizes") {
			run := &runs.Run{}
			if run.Dataset.Pairs = 1 << exponent; workers.hasRoom(run, running) {
				running = append(running, run)
			}
		}
		if most := runsAtOnce + 20/3; len(running) > most {
			t.Fatalf("%d runs were let in, want at most %d", len(running), most)
		}
	})
}
