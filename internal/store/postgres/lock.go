package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Purpose names an advisory lock. The numbers spell "PSC" and a letter, to stay clear of other programs' locks.
type Purpose int32

// The locks of an installation.
const (
	writing   Purpose = 0x50534377
	Serving   Purpose = 0x50534373
	Migrating Purpose = 0x5053436d
)

// key lets installations in different schemas of one database work side by side.
func (p Purpose) key() string { return fmt.Sprintf("%d, hashtext(current_schema())", p) }

// ErrHeld says that another process has a lock.
var ErrHeld = errors.New("another process holds the lock")

// Lock is held until it is released, or its process or its connection ends.
type Lock struct {
	conn *pgx.Conn
}

// Lock waits for a lock for so long, or with 0 for as long as it takes.
func (d *Database) Lock(ctx context.Context, purpose Purpose, wait time.Duration) (*Lock, error) {
	conn, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	_, err = conn.Exec(ctx, fmt.Sprintf("SET statement_timeout = 0; SET lock_timeout = %d; SELECT pg_advisory_lock(%s)",
		wait.Milliseconds(), purpose.key()))
	if err == nil {
		return &Lock{conn}, nil
	}
	_ = conn.Close(ctx)
	if isLockTimeout(err) {
		return nil, ErrHeld
	}
	return nil, err
}

func isLockTimeout(err error) bool {
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == "55P03"
}

// Lost waits until the lock's connection breaks or ctx ends, and says whether it broke.
func (l *Lock) Lost(ctx context.Context) bool {
	const pause = 10 * time.Second // a ping keeps the connection from counting as idle, and finds a broken network
	for ctx.Err() == nil && !l.conn.IsClosed() {
		waiting, cancel := context.WithTimeout(ctx, pause)
		err := l.conn.PgConn().WaitForNotification(waiting) // none comes, but the end of the connection does
		if cancel(); pgconn.Timeout(err) && ctx.Err() == nil {
			asking, cancel := context.WithTimeout(ctx, 2*pause)
			_ = l.conn.Ping(asking) // which closes the connection if it fails
			cancel()
		}
	}
	return ctx.Err() == nil
}

// Release frees the lock before it returns, if the database can be reached.
func (l *Lock) Release() {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_, _ = l.conn.Exec(ctx, "SELECT pg_advisory_unlock_all()") // closing frees it too, a moment later
	_ = l.conn.Close(ctx)
}
