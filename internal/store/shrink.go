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

// Wipe writes the database anew and empties its log, so that no file keeps a trace of deleted rows. Writes wait
// meanwhile. It reports false if a long reader, such as a backup, kept it from the log. On PostgreSQL it writes the
// studies' tables anew and always reports false, since the log, its archives and any standby are the operator's.
func (s *Store) Wipe(ctx context.Context) (bool, error) {
	if s.Shared() {
		return false, s.rewriteStudyTables(ctx)
	}
	if _, err := s.WriterSQL.ExecContext(ctx, "VACUUM"); err != nil {
		return false, err
	}
	var blocked bool
	err := s.WriterSQL.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, new(int), new(int))
	return err == nil && !blocked, err
}

func (s *Store) rewriteStudyTables(ctx context.Context) error {
	tables, err := column[string](ctx, s.readerSQL, `SELECT quote_ident(table_name) FROM information_schema.columns
		WHERE table_schema = current_schema()
		AND (column_name = 'study_id' OR table_name = 'studies' AND column_name = 'id')`)
	if err != nil {
		return err
	}
	return s.shared.Rewrite(ctx, tables)
}
