package store

import "context"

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
	var blocked, frames, moved int
	err := s.WriterSQL.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, &frames, &moved)
	return err == nil && blocked == 0, err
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
