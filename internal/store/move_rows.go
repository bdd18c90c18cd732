package store

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"parascope/internal/store/postgres"
)

// largeTable is the number of rows from which a table is worth a line of progress.
const largeTable = 1000

// isTransient picks the tables that describe the database itself, or processes that have ended. A server rebuilds its
// jobs from the runs' own rows.
func isTransient(table string) bool {
	return strings.HasPrefix(table, "river_") || strings.HasPrefix(table, "sqlite_") ||
		slices.Contains([]string{gooseTable, "workers", "run_tries"}, table)
}

// moveRows copies every table in the order of its making, which puts a row after those that it refers to, and commits
// only if each reads back the same.
func (s *Store) moveRows(ctx context.Context, source *sql.DB, ours installation) (rows int64, err error) {
	tables, err := column[string](ctx, source, sqliteDialect.tables)
	if err != nil {
		return 0, err
	}
	tables = slices.DeleteFunc(tables, isTransient)
	target, err := s.WriterSQL.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer target.Close()
	tx, err := target.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	all := `"` + strings.Join(tables, `", "`) + `"`
	if _, err := tx.ExecContext(ctx,
		"SET LOCAL statement_timeout = 0; SET CONSTRAINTS ALL DEFERRED; TRUNCATE "+all+" CASCADE"); err != nil {
		return 0, err
	}
	for _, table := range tables {
		copied, err := moveTable(ctx, source, target, tx, table)
		if err != nil {
			return 0, fmt.Errorf("copying the table %s, after which %s is empty again: %w", table, s.shared, err)
		}
		if rows += copied; copied >= largeTable {
			s.log.Info("copied a table", "table", table, "rows", copied)
		}
	}
	if _, err := tx.ExecContext(ctx, "UPDATE installation SET id = $1, blobs = $2, moved = TRUE", ours.id,
		ours.blobs); err != nil {
		return 0, err
	}
	if _, err := tx.ExecContext(ctx, "ANALYZE "+all); err != nil {
		return 0, err
	}
	return rows, tx.Commit()
}

func moveTable(ctx context.Context, source *sql.DB, target *sql.Conn, tx *sql.Tx, table string) (int64, error) {
	from, err := readTable(ctx, source, "*", table)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	if err := postgres.Copy(ctx, target, table, from.columns, from.next); err != nil {
		return 0, err
	}
	back, err := readTable(ctx, tx, `"`+strings.Join(from.columns, `", "`)+`"`, table)
	if err != nil {
		return 0, err
	}
	defer back.Close()
	for row := []any{}; row != nil; {
		if row, err = back.next(); err != nil {
			return 0, err
		}
	}
	if back.tally != from.tally {
		return 0, fmt.Errorf("the %d rows that were read back differ from the %d that were sent",
			back.tally.rows, from.tally.rows)
	}
	return from.tally.rows, nil
}

// tableReader reads rows, and keeps a checksum of them that does not depend on their order.
type tableReader struct {
	*sql.Rows
	columns []string
	tally   struct {
		rows int64
		sum  [sha256.Size]byte
	}
}

func readTable(ctx context.Context, db querier, columns, table string) (*tableReader, error) {
	rows, err := db.QueryContext(ctx, fmt.Sprintf("SELECT %s FROM %q", columns, table)) //nolint:rowserrcheck // next does
	if err != nil {
		return nil, err
	}
	reader := &tableReader{Rows: rows}
	reader.columns, err = rows.Columns()
	return reader, err
}

// next returns nil after the last row.
func (r *tableReader) next() ([]any, error) {
	if !r.Next() {
		return nil, r.Err()
	}
	row := make([]any, len(r.columns))
	for i := range row {
		row[i] = &row[i]
	}
	if err := r.Scan(row...); err != nil {
		return nil, err
	}
	sum := sha256.New()
	for _, value := range row {
		switch value := value.(type) {
		case time.Time:
			fmt.Fprintf(sum, "time %d;", value.UnixMicro())
		case string:
			fmt.Fprintf(sum, "text %d %s;", len(value), value)
		case []byte:
			fmt.Fprintf(sum, "bytes %d %s;", len(value), value)
		default:
			fmt.Fprintf(sum, "%T %[1]v;", value)
		}
	}
	r.tally.rows++
	subtle.XORBytes(r.tally.sum[:], r.tally.sum[:], sum.Sum(nil))
	return row, nil
}
