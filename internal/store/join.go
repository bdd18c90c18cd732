package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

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

// CheckSchema fails if a shared database's tables are not those of this release: with ErrNotReady if they are older.
func (s *Store) CheckSchema(ctx context.Context) error {
	if !s.Shared() {
		return nil
	}
	schema, err := s.sharedSchema(ctx)
	if err == nil && !schema.Current() {
		return fmt.Errorf("%w: start 'dashboard serve' of this release on %s, which makes or upgrades the tables",
			ErrNotReady, s.shared)
	}
	return err
}
