package store

import (
	"context"
	"errors"
	"fmt"
)

// Attach opens the database of a data directory without taking its lock, so that a command can work beside a
// running server. It is for rows alone: the files belong to the server. A directory that is new or out of date is first
// brought up to date as by Open, which needs it to be free.
// With PostgreSQL it does not touch the data directory.
func Attach(ctx context.Context, dir string, options Options) (*Store, error) {
	if options.Database != "" {
		return newStore(ctx, dir, options, (*Store).connectShared, (*Store).attachShared)
	}
	return newStore(ctx, dir, options, (*Store).attachSQLite)
}

func errOtherRelease(place any) error {
	return fmt.Errorf("a server of another release is using %s: restart it with this program first", place)
}

func (s *Store) attachSQLite(ctx context.Context) error {
	if err := s.checkNotShared(); err != nil {
		return err
	}
	schema, err := ReadSchema(ctx, s.dir)
	if err != nil && !errors.Is(err, ErrNoDatabase) {
		return err
	}
	if !schema.Current() {
		owned, err := newStore(ctx, s.dir, Options{}, (*Store).claim, (*Store).openSQLite)
		if errors.Is(err, ErrInUse) {
			return errOtherRelease(s.dir)
		}
		if err == nil {
			err = owned.Close()
		}
		if err != nil {
			return err
		}
	}
	if s.Writer, s.WriterSQL, err = connect(s.databasePath(), writerSettings, 1); err == nil {
		s.Reader, s.readerSQL, err = connect(s.databasePath(), readerSettings, maxReaders)
	}
	return err
}

func (s *Store) attachShared(ctx context.Context) error {
	return s.withMigrationLock(ctx, func(schema Schema) error {
		if schema.Current() {
			return nil
		}
		if err := s.lockServing(ctx, servingWait); errors.Is(err, ErrInUse) {
			return errOtherRelease(s.shared)
		} else if err != nil {
			return err
		}
		defer func() {
			s.serving.Release()
			s.serving = nil
		}()
		return s.migrateShared(ctx, schema)
	})
}
