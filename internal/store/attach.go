package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// ErrNotReady says that a worker has come before its server has set things up. It can wait, and try again.
var ErrNotReady = errors.New("the server is not ready")

// Join opens a PostgreSQL installation as a worker, which neither migrates nor adds or deletes stored files. With a
// bucket, dir is a cache that other processes may share. Without one, it must be the server's data directory.
func Join(ctx context.Context, dir string, options Options) (*Store, error) {
	if options.Database == "" {
		return nil, errors.New("a worker shares the server's PostgreSQL database: name it with --database, " +
			"after 'dashboard move' if the server uses SQLite")
	}
	return newStore(ctx, dir, options, (*Store).connectShared, (*Store).CheckSchema, (*Store).joinFiles)
}

// joinFiles checks that the worker has been given the place where the server keeps its files.
func (s *Store) joinFiles(ctx context.Context) error {
	ours, err := readInstallation(ctx, s.readerSQL)
	switch {
	case err != nil:
		return err
	case s.blobs == "" && ours.blobs != "":
		return ours.errNeedsBucket()
	case s.blobs == "" && s.directoryMark() != ours.id:
		return fmt.Errorf("the server keeps its files in its data directory, which %s is not: give both the same --blobs, "+
			"or the same --data-dir", s.dir)
	case s.blobs == "":
		return nil
	case ours.blobs == "":
		return fmt.Errorf("%w: it has not yet been started with --blobs", ErrNotReady)
	}
	if err := s.openBucket(ctx, false); err != nil {
		return err
	}
	if marked, err := s.checkBucketMark(ctx, ours); err != nil {
		return err
	} else if !marked {
		return fmt.Errorf("the server keeps its files in %s, and not in %s: give the same --blobs", ours.blobs, s.bucket)
	}
	if err := os.MkdirAll(filepath.Join(s.dir, tempFolder), 0o700); err != nil {
		return fmt.Errorf("cannot create the cache: %w; choose another folder with --data-dir", err)
	}
	if err := s.markDirectory(ctx, ours); err != nil {
		return err
	}
	return s.PruneCache(ctx)
}

// CheckSchema fails if a worker's database has other tables than this release: with ErrNotReady if they are older.
func (s *Store) CheckSchema(ctx context.Context) error {
	schema, err := s.sharedSchema(ctx)
	if err == nil && !schema.Current() {
		return fmt.Errorf("%w: start 'dashboard serve' of this release on %s, which makes or upgrades the tables",
			ErrNotReady, s.shared)
	}
	return err
}
