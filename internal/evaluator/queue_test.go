package evaluator

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/metrics/report"
	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/store/storetest"
)

// checkSameAsUndisturbed compares a run's stored scores with those of the command line's path.
func (b bench) checkSameAsUndisturbed(
	run *runs.Run, data *dataset.Dataset, opened *model.Model,
) (stored, direct *report.Report) {
	b.t.Helper()
	task := byBagOfWords(data)
	if opened != nil {
		task.Kind, task.Model = neural.Kind,
			must(neural.Kind.Open(scorer.Source{Location: opened.Dir, Options: opened.Options}))(b.t)
	}
	evaluated := must(Evaluate(b.t.Context(), task))(b.t)
	direct, want := evaluated.Report, evaluated.Scores
	if got := must(b.catalog.Scores(b.t.Context(), run, data))(b.t); !reflect.DeepEqual(got, want) {
		b.t.Errorf("stored scores = %v, want %v", got, want)
	}
	return must(b.catalog.FindReport(b.t.Context(), run))(b.t), direct
}

func TestTheQueueAndTheCommandLineGiveOneReport(t *testing.T) {
	b, data := openBench(t, t.TempDir(), nil), chain(30)
	opened := must(model.Open(modeltest.Tiny(t, "bert-cross"), model.Options{MaxLength: 16}))(t)
	version := must(b.catalog.CreateVersion(t.Context(), runs.NewVersion{Name: "tiny"}, opened, nil))(t)
	stored, direct := b.checkSameAsUndisturbed(b.await(b.submit(version.ID, data), is(runs.Done)), data, opened)
	if stored.Truncated.Pairs == 0 || stored.Provenance.Timings.ScoreSeconds <= 0 || stored.Provenance.Inputs != 91 {
		t.Errorf("truncated %+v, provenance %+v", stored.Truncated, stored.Provenance)
	}
	if stored.Provenance.Timings = direct.Provenance.Timings; !reflect.DeepEqual(stored, direct) {
		t.Errorf("stored: %+v\ndirect: %+v", stored, direct)
	}
}

func TestARestartScoresOnlyWhatIsLeft(t *testing.T) {
	for device, wantScored := range map[string]int{"cpu": 100 - 40, "cuda": 100} {
		t.Run("back on "+device, func(t *testing.T) {
			if device != "cpu" {
				storetest.NeedsSQLite(t, "on PostgreSQL the run waits for a worker with its device")
			}
			dir, data := t.TempDir(), chain(33)
			first := openBench(t, dir, &steered{device: "cpu", before: stallAfter(4)})
			id := first.submit(runs.BagOfWordsID, data)
			first.await(id, hasScored(40))
			first.stop()

			engine := &steered{device: device}
			second := openBench(t, dir, engine)
			second.checkSameAsUndisturbed(second.await(id, is(runs.Done)), data, nil)
			if len(engine.scored) != wantScored {
				t.Errorf("scored %d inputs after the restart, want %d", len(engine.scored), wantScored)
			}
		})
	}
}

func TestCancelAndRetry(t *testing.T) {
	engine, data := &steered{before: stallAfter(3)}, chain(33)
	b := openBench(t, t.TempDir(), engine)
	id := b.submit(runs.BagOfWordsID, data)
	b.await(id, hasScored(30))
	if err := b.Retry(t.Context(), id); fault.KindOf(err) != fault.Conflict {
		t.Errorf("retrying a running run: %v", err)
	}
	check(t, b.Cancel(t.Context(), id))
	b.await(id, is(runs.Cancelled))

	engine.with(func() { engine.before = nil })
	check(t, b.Retry(t.Context(), id))
	b.checkSameAsUndisturbed(b.await(id, is(runs.Done)), data, nil)
	if len(engine.scored) != 100 {
		t.Errorf("scored %d inputs in all, want each of 100 once", len(engine.scored))
	}
	if err := b.Cancel(t.Context(), id); fault.KindOf(err) != fault.Conflict {
		t.Errorf("cancelling a finished run: %v", err)
	}
}

func TestAFailureEndsOnlyItsOwnRun(t *testing.T) {
	for reason, trouble := range map[string]func() error{
		"killed":                      func() error { return errors.New("killed") },
		"internal error: out of luck": func() error { panic("out of luck") },
	} {
		t.Run(reason, func(t *testing.T) {
			engine := &steered{before: func(_ context.Context, _ []string, call int) error {
				if call == 3 {
					return trouble()
				}
				return nil
			}}
			b, data := openBench(t, t.TempDir(), engine), chain(33)
			id := b.submit(runs.BagOfWordsID, data)
			if run := b.await(id, is(runs.Failed)); run.Error != reason || run.Summary != nil {
				t.Errorf("error = %q, summary = %v", run.Error, run.Summary)
			}
			b.await(b.submit(runs.BagOfWordsID, chain(2)), is(runs.Done))
			check(t, b.Retry(t.Context(), id))
			b.checkSameAsUndisturbed(b.await(id, is(runs.Done)), data, nil)
		})
	}
}

func TestASmallRunOvertakesAHugeOne(t *testing.T) {
	b := openBench(t, t.TempDir(), &steered{})
	huge := b.submit(runs.BagOfWordsID, chain(10_000))
	b.await(huge, func(run *runs.Run) bool { return run.Done.Inputs > 0 })
	b.await(b.submit(runs.BagOfWordsID, chain(10)), is(runs.Done))
	b.await(huge, is(runs.Running))
}

func TestRunsBeyondTheLimitWaitTheirTurn(t *testing.T) {
	b := openBench(t, t.TempDir(), &steered{before: stallAfter(0)})
	var ids []string
	for i := range runsAtOnce + 2 {
		ids = append(ids, b.submit(runs.BagOfWordsID, chain(i+1)))
	}
	b.await(ids[runsAtOnce], is(runs.Queued))
	check(t, b.Cancel(t.Context(), ids[0]))
	b.await(ids[runsAtOnce], is(runs.Running))
	b.await(ids[runsAtOnce+1], is(runs.Queued))
}

func TestAGridStartsWholeOrNotAtAll(t *testing.T) {
	b := openBench(t, t.TempDir(), nil)
	record := must(b.catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "chain"}, "test", chain(2)))(t)
	_, err := b.Submit(t.Context(), []string{runs.BagOfWordsID}, []string{record.ID, "gone"}, runs.Settings{})
	if fault.KindOf(err) != fault.NotFound || !strings.Contains(err.Error(), `"gone"`) {
		t.Errorf("error = %v", err)
	}
	if _, total, err := b.catalog.FindRuns(t.Context(), runs.RunFilter{}); total != 0 || err != nil {
		t.Errorf("%d runs were stored: %v", total, err)
	}
}

func TestAQueuedRunInInt8IsRecheckedWithOneModelInMemory(t *testing.T) {
	b, engine := openBench(t, t.TempDir(), nil), &rounder{scored: map[string]int{}}
	b.start = func(ctx context.Context, _ *runs.Version, config scorer.Config) (scorer.Scorer, error) {
		return engine.start(ctx, config)
	}
	record := must(b.catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "chain"}, "test", chain(30)))(t)
	started := must(b.Submit(t.Context(), []string{b.addTiny("bert-cross")}, []string{record.ID},
		runs.Settings{Conditions: withoutTests.Conditions, Precision: scorer.PrecisionInt8}))(t)
	b.await(started[0].ID, is(runs.Done))
	if b.stop(); engine.mostOpen != 1 || engine.open != 0 || engine.scored["int8"] != 91 || engine.scored["fp32"] != 91 {
		t.Errorf("scored %v with up to %d models loaded, of which %d are left", engine.scored, engine.mostOpen, engine.open)
	}
}

func TestAServerAloneRefusesARunForAGPUThatItLacks(t *testing.T) {
	storetest.NeedsSQLite(t, "on PostgreSQL a worker with a GPU may come")
	b := openBench(t, t.TempDir(), nil)
	record := must(b.catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "chain"}, "test", chain(2)))(t)
	version := b.addTiny("bert-cross")
	for _, settings := range []runs.Settings{{Device: scorer.DeviceCUDA}, {Precision: scorer.PrecisionFP16}} {
		_, err := b.Submit(t.Context(), []string{version}, []string{record.ID}, settings)
		if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), "no GPU") {
			t.Errorf("%+v: %v", settings, err)
		}
	}
}
