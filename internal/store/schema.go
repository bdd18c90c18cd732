package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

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
	names, err := fs.Glob(migrationFiles, d.folder+"/*.sql")
	if err != nil {
		return schema, err
	}
	var ours, rivers []int64
	for _, name := range names {
		number, err := goose.NumericComponent(name)
		if err != nil {
			return schema, err
		}
		ours = append(ours, number)
	}
	queue, err := rivermigrate.New(d.jobs(db), nil)
	if err != nil {
		return schema, err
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
