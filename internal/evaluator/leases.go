package evaluator

import (
	"context"
	"time"

	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// River has no heartbeat, so on a shared database each process that scores holds a lease of ours, and the server hands
// out again the jobs of any that lets its lease expire. A worker that was only slow does no harm: a shard's scores
// are stored once, by whoever is first.

const (
	// DefaultLease is how long a worker may be silent before its shards go to others.
	DefaultLease = 15 * time.Second
	// beatsPerLease lets a few heartbeats be late.
	beatsPerLease = 5
	// holder is the process that last fetched a job, in PostgreSQL.
	holder = "attempted_by[cardinality(attempted_by)]"
)

func (q *Queue) holdsLease() bool { return !q.alone && q.options.Role != ServerOnly }

func (q *Queue) keepLease(ctx context.Context) {
	q.repeat(ctx, q.options.Lease/beatsPerLease, q.presence.changed, "could not renew this worker's lease", func() error {
		return q.renewLease(ctx)
	})
}

func (q *Queue) renewLease(ctx context.Context) error {
	return q.catalog.Change(ctx, func(tx runs.Tx) error {
		if back, err := tx.RenewLease(q.status(), q.options.Lease); !back || err != nil {
			return err
		}
		q.log.Warn("this worker was taken for dead, and has joined again: if that recurs, raise --lease")
		return q.admit(ctx, tx)
	})
}

// endLease hands back any job that this process still holds, which costs that job none of its tries.
func (q *Queue) endLease(ctx context.Context) error {
	id := q.presence.self.ID
	return q.catalog.Change(ctx, func(tx runs.Tx) error {
		if err := tx.Exec("UPDATE river_job SET state = 'available', attempt = attempt - 1 WHERE state = 'running' AND "+
			holder+" = ?", id); err != nil {
			return err
		}
		if err := tx.EndLease(id); err != nil {
			return err
		}
		return q.regroup(ctx, tx)
	})
}

// watchLeases lets the workers catch up whenever the database has been out of reach, since they could not renew then.
func (q *Queue) watchLeases(ctx context.Context) {
	steadySince, lastLook := time.Now(), time.Now()
	q.repeat(ctx, q.options.Lease/beatsPerLease, nil, "could not look for dead workers", func() error {
		return q.catalog.Change(ctx, func(tx runs.Tx) error {
			if time.Since(lastLook) > q.options.Lease {
				steadySince = time.Now()
			}
			if lastLook = time.Now(); time.Since(steadySince) < q.options.Lease/2 {
				return nil
			}
			return q.replaceDead(ctx, tx)
		})
	})
}

func (q *Queue) replaceDead(ctx context.Context, tx runs.Tx) error {
	dead, err := tx.DropDeadWorkers()
	if err != nil {
		return err
	}
	// Deliveries and gates are the server's, which may hold no lease.
	err = tx.Exec("UPDATE river_job SET state = 'available' WHERE state = 'running' AND queue NOT IN (?, ?) AND "+holder+
		" NOT IN (SELECT id FROM workers)", deliveryQueue, gateQueue)
	if err != nil || len(dead) == 0 {
		return err
	}
	for _, worker := range dead {
		q.log.Warn("a worker has fallen silent, and its shards go to others", "worker", worker.Name, "runs", worker.Scoring)
	}
	return q.regroup(ctx, tx)
}

// regroup follows the loss of a worker. If it had the last GPU, runs that only preferred one are planned elsewhere.
func (q *Queue) regroup(ctx context.Context, tx runs.Tx) error {
	workers, err := tx.LiveWorkers()
	if err == nil && !fleet(workers).hasGPU() {
		err = tx.Exec(`UPDATE river_job SET queue = ? WHERE state = 'available' AND queue = ?
			AND args ->> 'run_id' IN (SELECT id FROM runs WHERE status = ? AND device <> ?)`, anyQueue, gpuQueue, runs.Running,
			scorer.DeviceCUDA)
	}
	if err != nil {
		return err
	}
	return q.admit(ctx, tx)
}
