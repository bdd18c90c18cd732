package evaluator

import (
	"fmt"
	"testing"

	"parascope/internal/dataset"
	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/store/storetest"
)

func TestNothingIsScoredTwice(t *testing.T) {
	engine, dir := &steered{device: "cpu"}, modeltest.Tiny(t, "bert-cross")
	b := openBench(t, t.TempDir(), engine)
	version := func(name string, opts model.Options) string {
		return must(b.catalog.CreateVersion(t.Context(), runs.NewVersion{Name: name}, must(model.Open(dir, opts))(t), nil))(
			t).ID
	}
	// scoredFor starts the runs together, and counts the inputs that reach the model.
	scoredFor := func(versionID string, all ...*dataset.Dataset) int {
		t.Helper()
		engine.with(func() { engine.scored = nil })
		var ids []string
		for _, data := range all {
			ids = append(ids, b.submit(versionID, data))
		}
		for i, id := range ids {
			b.checkSameAsUndisturbed(b.await(id, is(runs.Done)), all[i], nil)
		}
		return len(engine.scored)
	}
	other := func(topic string) *dataset.Dataset {
		data := chain(5)
		for i := range data.Sentences {
			data.Sentences[i] += fmt.Sprint(" near the ", topic)
		}
		return data
	}
	gates, parks, docks, first := chain(10), other("park"), other("dock"), version("first", model.Options{})

	for _, c := range []struct {
		name      string
		got, want int
	}{
		{"a grid of two sets and their concatenation", scoredFor(first, gates, parks, dataset.Concat(parks, gates)), 31 + 16},
		{"the same again", scoredFor(first, gates), 0},
		{"the same weights under another name", scoredFor(version("second", model.Options{}), gates), 0},
		{"a concatenation with a new part", scoredFor(first, dataset.Concat(gates, docks)), 16},
		{"a part of a scored concatenation", scoredFor(first, docks), 0},
		{"another length limit", scoredFor(version("short", model.Options{MaxLength: 16}), gates), 31},
		{"another label", scoredFor(version("inverted", model.Options{PositiveLabel: "not_equivalent"}), gates), 31},
	} {
		if c.got != c.want {
			t.Errorf("%s: scored %d inputs, want %d", c.name, c.got, c.want)
		}
	}
	engine.engine = scorer.EngineBuiltin
	if got := scoredFor(first, gates); got != 31 {
		t.Errorf("another engine: scored %d inputs, want all 31", got)
	}
	if storetest.Shared() { // where only a worker with a GPU would take the run
		return
	}
	engine.device = scorer.DeviceCUDA
	if got := scoredFor(first, gates); got != 31 {
		t.Errorf("another device: scored %d inputs, want all 31", got)
	}
}

func TestDeletingARunUnderWayMakesRoom(t *testing.T) {
	b := openBench(t, t.TempDir(), &steered{before: stallAfter(0)})
	var ids []string
	for i := range runsAtOnce + 1 {
		ids = append(ids, b.submit(runs.BagOfWordsID, chain(i+1)))
	}
	b.await(ids[0], func(run *runs.Run) bool { return run.Total.Inputs > 0 })
	if removal := must(b.Remove(t.Context(), runs.Target{RunIDs: ids[:1]}))(t); len(removal.Active) != 1 {
		t.Errorf("removal = %+v", removal)
	}
	b.await(ids[runsAtOnce], is(runs.Running))
}
