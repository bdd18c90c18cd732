package evaluator

import (
	"testing"
	"time"

	"parascope/internal/runs"
	"parascope/internal/store/storetest"
)

func TestAJobThatWasFetchedButNeverArrivedIsRescued(t *testing.T) {
	storetest.NeedsSQLite(t, "a trigger loses the job")
	engine, reached := poisoned(1, false)
	b := openBench(t, t.TempDir(), engine)
	b.submit(runs.BagOfWordsID, chain(1))
	<-reached

	writer := b.catalog.Store().Writer
	check(t, writer.Exec(`CREATE TRIGGER lose AFTER INSERT ON river_job BEGIN
		UPDATE river_job SET state = 'running', attempt = 1, attempted_at = datetime('now', 'subsec') WHERE id = NEW.id; END`).Error)
	data := chain(5)
	id := b.submit(runs.BagOfWordsID, data)
	check(t, writer.Exec("DROP TRIGGER lose").Error)
	check(t, b.rescue(t.Context(), time.Now().Add(-time.Hour)))
	b.await(b.submit(runs.BagOfWordsID, chain(2)), is(runs.Done))
	if run := b.await(id, is(runs.Running)); run.Total.Inputs > 0 {
		t.Fatal("the job was not lost, or was rescued before it was overdue")
	}

	check(t, b.rescue(t.Context(), time.Now().Add(time.Hour)))
	b.checkSameAsUndisturbed(b.await(id, is(runs.Done)), data, nil)
	var refetched int
	if check(t, writer.Raw("SELECT COUNT(*) FROM river_job WHERE attempt > 1").Scan(&refetched).Error); refetched != 1 {
		t.Errorf("%d jobs were fetched again, want the lost one and not the slow one", refetched)
	}
}
