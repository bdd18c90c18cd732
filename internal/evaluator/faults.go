package evaluator

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"strings"

	"parascope/internal/runs"
	"parascope/internal/store"
)

// unfitError says that this process cannot score a run, though another may.
type unfitError struct {
	error
	final bool // trying again would not help
}

func (e unfitError) Unwrap() error { return e.error }

// isOutage says whether the database or the bucket was out of reach, which fails no run.
func isOutage(err error) bool {
	var refusal interface{ SQLState() string }
	if errors.As(err, &refusal) {
		// A lost connection, a server that is stopping or starting, one with too many connections, an idle transaction.
		state := refusal.SQLState()
		return strings.HasPrefix(state, "08") || strings.HasPrefix(state, "57P") || state == "53300" || state == "25P03"
	}
	var unsent interface{ SafeToRetry() bool }
	_, network := errors.AsType[*net.OpError](err)
	_, lookup := errors.AsType[*net.DNSError](err)
	return network || lookup || errors.As(err, &unsent) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, store.ErrUnreachable)
}

// secondOpinions is how many other workers try a model that one could not load, before its run fails.
const secondOpinions = 2

// passOn leaves a run that this process cannot load to another planner, so that one faulty machine fails no runs.
func (q *Queue) passOn(ctx context.Context, run *runs.Run, cause error) error {
	if q.alone || isOutage(cause) {
		return cause
	}
	workers, err := q.Workers(ctx)
	if err != nil {
		return err
	}
	onGPU, untried, tried := fleet(workers).planQueue(run) == gpuQueue, 0, 0
	for _, worker := range workers {
		switch {
		case worker.ID == q.presence.self.ID:
		case worker.Declines(run) != "":
			tried++
		case worker.Takes(run) && (!onGPU || worker.GPU != ""):
			untried++
		}
	}
	if untried == 0 || tried >= secondOpinions {
		return cause
	}
	return unfitError{cause, true}
}
