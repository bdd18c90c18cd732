package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

const gooseTable = "goose_db_version"

// Each migration from the tenth on has a twin of the same number in the other folder.
//
//go:embed migrations/*.sql postgres_migrations/*.sql
var embeddedMigrations embed.FS

// migrationFiles is replaced by tests that need a migration to fail.
var migrationFiles fs.FS = embeddedMigrations

// dialect is what differs between the two databases when their tables are made.
type dialect struct {
	folder string
	goose  goose.Dialect
	jobs   func(*sql.DB) riverdriver.Driver[*sql.Tx]
	tables string // selects their names
}

var (
	sqliteDialect = dialect{
		"migrations", goose.DialectSQLite3,
		func(db *sql.DB) riverdriver.Driver[*sql.Tx] { return riversqlite.New(db) },
		"SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid",
	}
	postgresDialect = dialect{
		"postgres_migrations", goose.DialectPostgres,
		func(db *sql.DB) riverdriver.Driver[*sql.Tx] { return riverdatabasesql.New(db) },
		"SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename",
	}
)

func (s *Store) dialect() dialect {
	if s.Shared() {
		return postgresDialect
	}
	return sqliteDialect
}

// applyMigrations commits each migration together with the row that records it, as goose and River both do.
func (d dialect) applyMigrations(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrationFiles, d.folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(d.goose, db, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	queue, err := rivermigrate.New(d.jobs(db), nil)
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	return nil
}
