package evaluator

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
)

func (b bench) addTiny(name string) string {
	opened := must(model.Open(modeltest.Tiny(b.t, name), model.Options{}))(b.t)
	return must(b.catalog.CreateVersion(b.t.Context(), runs.NewVersion{Name: name}, opened, nil))(b.t).ID
}

// crash returns a data directory as the server would leave it by dying now.
func (b bench) crash() string {
	dir := b.t.TempDir()
	snapshot := must(store.TakeSnapshot(b.t.Context(), b.catalog.Store().Dir(), dir))(b.t)
	snapshot.Close()
	for _, folder := range []string{store.DatasetFiles, store.ModelFiles} {
		check(b.t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(b.catalog.Store().Dir(), folder))))
	}
	b.stop()
	return dir
}

// poisoned hangs on a dataset with so many pairs, and tells when it does. From then on, others hang too if it spreads.
func poisoned(pairs int, spreads bool) (*steered, chan struct{}) {
	reached := make(chan struct{}, 100)
	var hanging atomic.Bool
	return &steered{before: func(ctx context.Context, sentences []string, _ int) error {
		if len(sentences) == pairs+1 {
			hanging.Store(true)
			reached <- struct{}{}
		} else if time.Sleep(100 * time.Millisecond); !spreads || !hanging.Load() {
			return nil
		}
		<-ctx.Done()
		return ctx.Err()
	}}, reached
}

// Whenever both runs are under way, the server dies before the innocent one stores a score.
func TestAModelThatTakesTheServerDownFailsOnlyItsOwnRun(t *testing.T) {
	storetest.NeedsSQLite(t, "a crash is a copy of the data directory")
	engine, reached := poisoned(1, true)
	b := openBench(t, t.TempDir(), engine)
	guilty, innocent := b.submit(b.addTiny("bert-cross"), chain(1)), b.submit(b.addTiny("bert-bi"), chain(2))
	b.await(innocent, func(run *runs.Run) bool { return run.ResumedAt != nil })
	for range DefaultRestarts {
		<-reached
		time.Sleep(20 * time.Millisecond) // for the innocent run to begin, if it may
		engine, reached = poisoned(1, true)
		b = openBench(t, b.crash(), engine)
	}
	if run := b.await(guilty, is(runs.Failed)); !strings.Contains(run.Error, "went down 10 times") || len(reached) > 0 {
		t.Errorf("error = %q", run.Error)
	}
	b.await(innocent, is(runs.Done))
	engine.with(func() { engine.before = nil })
	check(t, b.Retry(t.Context(), guilty))
	b.await(guilty, is(runs.Done))
}

func TestCleanStopsAndCrashesAmidProgressCostNoTries(t *testing.T) {
	storetest.NeedsSQLite(t, "a crash is a copy of the data directory")
	dir := t.TempDir()
	b := openBench(t, dir, &steered{before: stallAfter(0)})
	id := b.submit(b.addTiny("bert-cross"), chain(50))
	for range DefaultRestarts + 1 {
		b.await(id, func(run *runs.Run) bool { return run.ResumedAt != nil })
		b.stop()
		b = openBench(t, dir, &steered{before: stallAfter(0)})
	}
	for shards := range DefaultRestarts + 2 {
		b = openBench(t, b.crash(), &steered{before: stallAfter(1)})
		b.await(id, hasScored(10*(shards+1)))
	}
}

func TestAModelThatHangsLetsOtherRunsPass(t *testing.T) {
	usual := patience
	t.Cleanup(func() { patience = usual })
	patience = 50 * time.Millisecond
	engine, reached := poisoned(30, false)
	b := openBench(t, t.TempDir(), engine)
	hung := b.submit(runs.BagOfWordsID, chain(30))
	for range shardsAtOnce {
		<-reached
	}
	b.await(b.submit(runs.BagOfWordsID, chain(20)), is(runs.Done))
	b.await(hung, is(runs.Running))
}

func TestAFailureIsStoredOnceTheDatabaseTakesItAgain(t *testing.T) {
	storetest.NeedsSQLite(t, "a trigger stands in for a full disk")
	var b bench
	var refused atomic.Bool
	b = openBench(t, t.TempDir(), &steered{before: func(context.Context, []string, int) error {
		defer refused.Store(true)
		err := b.catalog.Store().
			Writer.Exec("CREATE TRIGGER no_room BEFORE UPDATE ON runs BEGIN SELECT RAISE(ABORT, 'no room'); END").Error
		return cmp.Or[error](err, syscall.ENOSPC)
	}})
	id := b.submit(runs.BagOfWordsID, chain(1))
	b.await(id, func(*runs.Run) bool { return refused.Load() })
	time.Sleep(2 * firstPause)
	b.await(id, is(runs.Running))
	check(t, b.catalog.Store().Writer.Exec("DROP TRIGGER no_room").Error)
	if run := b.await(id, is(runs.Failed)); !strings.Contains(run.Error, "disk of the data directory was full") {
		t.Errorf("error = %q", run.Error)
	}
}
