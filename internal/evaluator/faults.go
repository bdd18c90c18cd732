package evaluator

import (
	"database/sql/driver"
	"errors"
	"net"
	"strings"

	"parascope/internal/store"
)

// unfitError says that this process cannot score a run that another has planned, so the fault is not the run's.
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
	return network || lookup || errors.As(err, &unsent) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, store.ErrUnreachable)
}
