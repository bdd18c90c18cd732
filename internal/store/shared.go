package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"

	"parascope/internal/store/postgres"
)

const (
	maxJobConnections = 4
	// servingWait covers the moment that PostgreSQL takes to notice a killed server.
	servingWait = 2 * time.Second
)

// ownSessionEnds is longer than our old session can keep the lock after a broken network. Tests shorten it.
var ownSessionEnds = 45 * time.Second

// IsDown says whether something failed because PostgreSQL could not be reached.
func IsDown(err error) bool { return postgres.IsDown(err) }

// Shared says whether the database is PostgreSQL, which other machines may be using too.
func (s *Store) Shared() bool { return s.shared != nil }

// JobDriver connects River to the database. On PostgreSQL, River's own statements do not wait for Writer's turn.
func (s *Store) JobDriver() riverdriver.Driver[*sql.Tx] {
	if s.Shared() {
		return riverdatabasesql.NewWithPgxListener(s.jobsSQL, s.listeners)
	}
	return sqliteDialect.jobs(s.WriterSQL)
}

func (s *Store) connectShared(ctx context.Context) (err error) {
	if err := s.shared.Check(ctx); err != nil {
		return err
	}
	s.WriterSQL, s.readerSQL = s.shared.Writer(), s.shared.Readers(maxReaders)
	s.jobsSQL = s.shared.Plain(maxJobConnections)
	open := func(pool *sql.DB) (*gorm.DB, error) {
		config := gormConfig()
		config.DisableAutomaticPing = true
		return gorm.Open(gormpostgres.New(gormpostgres.Config{Conn: pool}), config)
	}
	if s.Writer, err = open(s.WriterSQL); err != nil {
		return err
	}
	if s.Reader, err = open(s.readerSQL); err != nil {
		return err
	}
	s.listeners, err = s.shared.Listeners(context.WithoutCancel(ctx))
	return err
}

// openShared makes this the database's one server, and brings the tables up to date. A server keeps some things in
// memory, such as drafts and counts of wrong passwords, and it alone adds and deletes files, so there cannot be two.
func (s *Store) openShared(ctx context.Context) error {
	err := s.withMigrationLock(ctx, func(schema Schema) error {
		if err := s.lockServing(ctx, servingWait); err != nil {
			return err
		}
		return s.migrateShared(ctx, schema)
	})
	if err != nil {
		return err
	}
	ours, err := readInstallation(ctx, s.readerSQL)
	if err != nil {
		return err
	}
	if err := s.markDirectory(ctx, ours); err != nil {
		return err
	}
	return s.emptyTemp()
}

func (s *Store) lockServing(ctx context.Context, wait time.Duration) (err error) {
	if s.serving, err = s.shared.Lock(ctx, postgres.Serving, wait); errors.Is(err, postgres.ErrHeld) {
		return fmt.Errorf("%w %s: stop it, or run 'dashboard worker' to score on more machines", ErrInUse, s.shared)
	}
	return err
}

// withMigrationLock has processes that start together take turns, so that each finds the tables whole or absent.
func (s *Store) withMigrationLock(ctx context.Context, work func(Schema) error) error {
	lock, err := s.shared.Lock(ctx, postgres.Migrating, 0)
	if err != nil {
		return err
	}
	defer lock.Release()
	schema, err := s.sharedSchema(ctx)
	if err != nil {
		return err
	}
	return work(schema)
}

// sharedSchema refuses the database of another program, or of a newer release.
func (s *Store) sharedSchema(ctx context.Context) (Schema, error) {
	tables, err := column[string](ctx, s.readerSQL, postgresDialect.tables)
	if err != nil {
		return Schema{}, fmt.Errorf("%s: %w", s.shared, err)
	}
	if others := slices.DeleteFunc(tables, func(name string) bool { return name == gooseTable }); len(others) > 0 &&
		!slices.Contains(others, "dataset_parts") {
		return Schema{}, fmt.Errorf("%s holds tables that are not Parascope's, such as %s: name an empty database, "+
			"or an empty schema with ?search_path=", s.shared, others[0])
	}
	schema, err := postgresDialect.knownSchema(ctx, s.readerSQL)
	if err != nil {
		return schema, fmt.Errorf("%s: %w", s.shared, err)
	}
	return schema, nil
}

func (s *Store) migrateShared(ctx context.Context, schema Schema) error {
	if schema.Current() {
		return nil
	}
	if schema.Stored > 0 {
		s.log.Info("upgrading the database", "from", schema.Stored, "to", schema.Known)
	}
	if err := postgresDialect.applyMigrations(ctx, s.jobsSQL); err != nil {
		return fmt.Errorf("%s: %w. That step was undone", s.shared, err)
	}
	return nil
}

// Hold returns when ctx ends, or with an error once this is no longer the database's server. PostgreSQL drops its
// locks when it restarts, so Hold takes ours again. The store must not be closed meanwhile.
func (s *Store) Hold(ctx context.Context) error {
	if !s.Shared() {
		<-ctx.Done()
		return nil
	}
	for s.serving.Lost(ctx) {
		s.log.Warn("the connection to the database broke")
		s.serving.Release()
		for s.serving = nil; s.serving == nil; {
			if err := s.lockServing(ctx, ownSessionEnds); errors.Is(err, ErrInUse) {
				return err
			}
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(time.Second):
			}
		}
		s.log.Info("the database is back")
	}
	return nil
}
