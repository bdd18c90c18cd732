package store

import (
	"context"
	"errors"
)

// Shrink gives the space of deleted rows back to the disk. Beside a long reader, such as a backup, the log keeps its
// old pages until the next Shrink or Close. PostgreSQL reuses the space by itself.
func (s *Store) Shrink(ctx context.Context) error {
	if s.Shared() {
		return nil
	}
	// The pragma frees one page for each row that is read from it.
	rows, err := s.WriterSQL.QueryContext(ctx, "PRAGMA incremental_vacuum")
	if err != nil {
		return err
	}
	for more := true; more; {
		more = rows.Next()
	}
	if err := errors.Join(rows.Err(), rows.Close()); err != nil {
		return err
	}
	const tries = 10
	for range tries {
		if blocked, err := s.emptyLog(ctx); !blocked || err != nil {
			return err
		}
	}
	return nil
}

// emptyLog waits only briefly for readers, since every write waits with it.
func (s *Store) emptyLog(ctx context.Context) (blocked bool, err error) {
	conn, err := s.WriterSQL.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if _, err = conn.ExecContext(ctx, "PRAGMA busy_timeout = 100"); err == nil {
		err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, new(int), new(int))
	}
	_, resetErr := conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA busy_timeout = "+busyMillis)
	return blocked, errors.Join(err, resetErr)
}
