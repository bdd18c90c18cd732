package evaluator

import (
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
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
