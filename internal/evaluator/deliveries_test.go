package evaluator

import (
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"parascope/internal/runs"
)

func TestAGateThatWasUnderWayOutlivesItsServer(t *testing.T) {
	dir := t.TempDir()
	b := openBench(t, dir, nil)
	check(t, b.jobs.Stop(t.Context()))
	id := must(b.jobs.Insert(t.Context(), gateJob{"deleted"}, &river.InsertOpts{Queue: gateQueue}))(t).Job.ID
	check(t, b.catalog.Store().Writer.Exec("UPDATE river_job SET state = 'running'").Error)
	b.stop()

	b = openBench(t, dir, nil)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if job := must(b.jobs.JobGet(t.Context(), id))(t); job.State == rivertype.JobStateCompleted {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the job is %s", job.State)
		}
	}
}

// holdDelivery stops the server's jobs, and gives it a delivery that is under way.
func (s *site) holdDelivery() int64 {
	check(s.t, s.jobs.Stop(s.t.Context()))
	id := must(s.jobs.Insert(s.t.Context(), deliveryJob{"slow"}, &river.InsertOpts{Queue: deliveryQueue}))(s.t).Job.ID
	const begin = "UPDATE river_job SET state = 'running', attempted_by = ARRAY[?] WHERE id = ?"
	check(s.t, s.catalog.Store().Writer.Exec(begin, s.presence.self.ID, id).Error)
	return id
}

func TestAServerThatDoesNotScoreKeepsItsDeliveries(t *testing.T) {
	s := openSite(t)
	id := s.holdDelivery()
	check(t, s.catalog.Change(t.Context(), func(tx runs.Tx) error { return s.replaceDead(t.Context(), tx) }))
	if job := must(s.jobs.JobGet(t.Context(), id))(t); job.State != rivertype.JobStateRunning {
		t.Errorf("the delivery is %s, and so would be sent again", job.State)
	}
}

func TestARunWithoutAJobIsResumedBesideADelivery(t *testing.T) {
	s := openSite(t)
	id := s.submit(runs.BagOfWordsID, chain(3))
	s.holdDelivery()
	check(t, s.catalog.Store().Writer.Exec("UPDATE runs SET status = ?", runs.Running).Error)
	s.stop()
	s.serve(t)
	if run := must(s.catalog.FindRun(t.Context(), id))(t); run.Status != runs.Queued {
		t.Errorf("the run is %s", run.Status)
	}
}
