package evaluator

import (
	"encoding/json"
	"reflect"
	"testing"

	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

func TestStrangersResumeAndReuseEarlierScores(t *testing.T) {
	const sentences, inputs = 31, 91
	dir, data, engine := t.TempDir(), chain(sentences-1), &steered{}
	b := openBench(t, dir, engine)
	plain := b.await(b.submit(runs.BagOfWordsID, data), is(runs.Done))
	start := func(each int) string {
		engine.with(func() { engine.scored = nil })
		return must(b.Submit(t.Context(), []string{runs.BagOfWordsID}, []string{plain.DatasetID},
			runs.Settings{Conditions: condition.Choice{"strangers": each, metrics.Tests: 0}}))(t)[0].ID
	}
	finish := func(id string, wantScored int) {
		t.Helper()
		run := b.await(id, is(runs.Done))
		task, each := byBagOfWords(data), run.Conditions["strangers"]
		task.Conditions = run.Conditions
		evaluated := must(Evaluate(t.Context(), task))(t)
		direct, want := evaluated.Report, evaluated.Scores
		if got := must(b.catalog.Scores(t.Context(), run, data))(t); !reflect.DeepEqual(got, want) ||
			len(got.Cases["strangers"].Cases) != sentences*each {
			t.Errorf("with %d strangers, the stored scores are %v, want %v", each, got, want)
		}
		if len(engine.scored) != wantScored || !reflect.DeepEqual(run.Summary.Model, direct.Summary) {
			t.Errorf("with %d strangers, scored %d inputs, want %d; summary %+v, want %+v",
				each, len(engine.scored), wantScored, run.Summary.Model, direct.Summary)
		}
		for _, key := range metrics.InPaper().Keys() {
			if !reflect.DeepEqual(run.Summary.Model.Metrics[key], plain.Summary.Model.Metrics[key]) {
				t.Errorf("%d strangers changed %s", each, key)
			}
		}
	}

	engine.with(func() { engine.calls, engine.before = 0, stallAfter(4) })
	interrupted := start(3)
	b.await(interrupted, hasScored(inputs+40))
	b.stop()
	engine = &steered{}
	b = openBench(t, dir, engine)
	finish(interrupted, 3*sentences-40)

	finish(start(5), 2*sentences)
	finish(start(4), 0)
	finish(start(0), 0)
}

func TestAnUpgradeGivesRunsTheFiguresThatTheyLack(t *testing.T) {
	b := openBench(t, t.TempDir(), nil)
	run := b.await(b.submit(runs.BagOfWordsID, chain(12)), is(runs.Done))
	want := must(b.catalog.FindReport(t.Context(), run))(t)
	older, db := *want, b.catalog.Store().Writer
	older.Summary = metrics.InPaper().
		Summarize(metrics.Side{Scores: must(b.catalog.Scores(t.Context(), run, chain(12)))(t), Threshold: run.Threshold})
	older.Baseline = older.Summary
	summary := runs.Summary{Model: older.Summary, Baseline: older.Baseline}
	check(t, db.Exec("UPDATE runs SET summary = ?", string(must(json.Marshal(summary))(t))).Error)
	check(t, db.Exec("UPDATE reports SET report = ?", string(must(json.Marshal(older))(t))).Error)
	check(t, db.Exec("DELETE FROM figures WHERE metric NOT IN ?", metrics.InPaper().Keys()).Error)

	check(t, b.catalog.Upgrade(t.Context(), b.log))
	run.Summary.Recounts++
	if got := must(b.catalog.FindRun(t.Context(), run.ID))(t).Summary; !reflect.DeepEqual(got, run.Summary) {
		t.Errorf("the summary is %+v, want %+v", got, run.Summary)
	}
	if got := must(b.catalog.FindReport(t.Context(), run))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("the report is %+v, want %+v", got, want)
	}
	if _, found, err := b.catalog.FindRuns(t.Context(), runs.RunFilter{Query: "self_first>=0"}); found != 1 {
		t.Errorf("a search by the added figure finds %d runs: %v", found, err)
	}
}
