package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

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

// migrators returns what applies our migrations, and what applies River's.
func (d dialect) migrators(db *sql.DB) (*goose.Provider, *rivermigrate.Migrator[*sql.Tx], error) {
	files, err := fs.Sub(migrationFiles, d.folder)
	if err != nil {
		return nil, nil, err
	}
	provider, err := goose.NewProvider(d.goose, db, files)
	if err != nil {
		return nil, nil, err
	}
	queue, err := rivermigrate.New(d.jobs(db), nil)
	return provider, queue, err
}

// applyMigrations commits each migration together with the row that records it, as goose and River both do.
func (d dialect) applyMigrations(ctx context.Context, db *sql.DB) error {
	provider, queue, err := d.migrators(db)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	return nil
}

// ErrNoDatabase says that a folder is not yet a data directory.
var ErrNoDatabase = errors.New("holds no " + DatabaseFile)

// Schema says which migrations a database has had, beside those that this program knows.
type Schema struct {
	Stored, Known           int64 // the last of ours
	QueueStored, QueueKnown int64 // the last of River's
	// Pending counts the migrations, of both kinds, that the database lacks.
	Pending int
}

// Current says whether this program can use the database as it is.
func (s Schema) Current() bool { return s.Stored > 0 && s.Pending == 0 && s.checkKnown() == nil }

func (s Schema) checkKnown() error {
	switch {
	case s.Stored > s.Known:
		return fmt.Errorf("a newer release wrote this database (schema %d; this program knows up to %d): upgrade the program",
			s.Stored, s.Known)
	case s.QueueStored > s.QueueKnown:
		return fmt.Errorf("a newer release wrote this database (job queue %d; this program knows up to %d): "+
			"upgrade the program", s.QueueStored, s.QueueKnown)
	}
	return nil
}

// ReadSchema looks at the database of a data directory, and changes nothing.
func ReadSchema(ctx context.Context, dir string) (Schema, error) {
	db, err := peek(dir)
	if err != nil {
		return Schema{}, err
	}
	defer db.Close()
	return sqliteDialect.readSchema(ctx, db)
}

// knownSchema refuses the database of a newer release.
func (d dialect) knownSchema(ctx context.Context, db *sql.DB) (Schema, error) {
	schema, err := d.readSchema(ctx, db)
	return schema, cmp.Or(err, schema.checkKnown())
}

func (d dialect) readSchema(ctx context.Context, db *sql.DB) (schema Schema, err error) {
	provider, queue, err := d.migrators(db)
	if err != nil {
		return schema, err
	}
	var ours, rivers []int64
	for _, source := range provider.ListSources() {
		ours = append(ours, source.Version)
	}
	for _, migration := range queue.AllVersions() {
		rivers = append(rivers, int64(migration.Version))
	}
	tables, err := column[string](ctx, db, d.tables)
	if err != nil {
		return schema, err
	}

	compare := func(table, numberColumn string, known []int64) (_, _ int64, err error) {
		var applied []int64
		if slices.Contains(tables, table) {
			applied, err = column[int64](ctx, db, "SELECT "+numberColumn+" FROM "+table)
		}
		for _, number := range known {
			if !slices.Contains(applied, number) {
				schema.Pending++
			}
		}
		return slices.Max(append(applied, 0)), slices.Max(known), err
	}
	if schema.Stored, schema.Known, err = compare(gooseTable, "version_id", ours); err == nil {
		schema.QueueStored, schema.QueueKnown, err = compare("river_migration", "version", rivers)
	}
	return schema, err
}

// backupFolder holds what an upgrade or a restore would otherwise have overwritten.
const backupFolder = "backups"

// migrate brings our tables and River's up to date, having first copied a database that holds anything.
func (s *Store) migrate(ctx context.Context) error {
	schema, err := sqliteDialect.knownSchema(ctx, s.WriterSQL)
	if err != nil || schema.Pending == 0 {
		return err
	}
	if schema.Stored == 0 {
		return sqliteDialect.applyMigrations(ctx, s.WriterSQL)
	}
	name := filepath.Join(backupFolder, fmt.Sprintf("before-upgrade-from-schema-%d.db", schema.Stored))
	if err := s.keepCopy(ctx, name); err != nil {
		return fmt.Errorf("the database needs an upgrade, which was not begun because its backup failed: %w", err)
	}
	kept := filepath.Join(s.dir, name)
	s.log.Info("upgrading the database", "from", schema.Stored, "to", schema.Known, "backup", kept)
	if err := sqliteDialect.applyMigrations(ctx, s.WriterSQL); err != nil {
		return fmt.Errorf("%w. That step was undone, and the database from before the upgrade is kept as %s", err, kept)
	}
	return nil
}

func (s *Store) keepCopy(ctx context.Context, name string) error {
	temp, err := s.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	staged := filepath.Join(temp, name)
	if err := os.Mkdir(filepath.Dir(staged), 0o700); err != nil {
		return err
	}
	if err := copyDatabase(ctx, s.WriterSQL, staged); err != nil {
		return err
	}
	if err := s.files.Sync(staged); err != nil {
		return err
	}
	return errors.Join(s.move(name, temp, s.dir), s.files.Sync(s.dir))
}
