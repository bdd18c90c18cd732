package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"parascope/internal/store/bucket"
)

// ErrNoTables says that a PostgreSQL database has not been used yet.
var ErrNoTables = errors.New("has no tables")

// InspectInstallation is Inspect where the rows or files may be elsewhere. Its strays are those of the bucket, if
// there is one. It does not read a PostgreSQL database through.
func InspectInstallation(ctx context.Context, dir string, options Options) (found Inspection, err error) {
	s, err := newStore(ctx, dir, options)
	if err != nil {
		return found, err
	}
	defer s.Close()
	if s.Shared() {
		found, err = s.inspectShared(ctx)
	} else if err = s.checkNotShared(); err == nil {
		if found, err = Inspect(ctx, dir); err == nil {
			s.readerSQL, err = peek(dir)
		}
	}
	if err != nil {
		return found, err
	}
	if err := s.openBucketUnclaimed(ctx, found.Strays); err != nil || s.bucket == nil {
		return found, err
	}
	found.Strays, err = findStrays(ctx, s.readerSQL, s.bucket.Items)
	// A file that only the data directory has is not lost: the next start uploads it.
	found.Missing = slices.DeleteFunc(found.Missing, func(item string) bool { return exists(filepath.Join(s.dir, item)) })
	return found, err
}

func (s *Store) inspectShared(ctx context.Context) (found Inspection, err error) {
	if err := s.connectShared(ctx); err != nil {
		return found, err
	}
	if found.Schema, err = s.sharedSchema(ctx); err != nil {
		return found, err
	}
	if found.Schema.Stored == 0 {
		return found, fmt.Errorf("%s %w", s.shared, ErrNoTables)
	}
	ours, err := s.installationIfAny(ctx)
	if err != nil {
		return found, err
	}
	if err := s.checkDirectory(ctx, ours); err != nil {
		return found, err
	}
	found.Strays, err = s.localStrays(ctx)
	return found, err
}

// installationIfAny gives an empty one for a database from before there were any.
func (s *Store) installationIfAny(ctx context.Context) (installation, error) {
	if tables, err := column[string](ctx, s.readerSQL, s.dialect().tables); !slices.Contains(tables, "installation") {
		return installation{}, err
	}
	return readInstallation(ctx, s.readerSQL)
}

// openBucketUnclaimed opens the bucket without claiming it, or fails if one is needed and none was named.
func (s *Store) openBucketUnclaimed(ctx context.Context, local Strays) error {
	ours, err := s.installationIfAny(ctx)
	switch {
	case err != nil:
		return err
	case s.blobs == "":
		return s.checkNeedsNoBucket(ours, local)
	}
	if err := s.openBucket(ctx, false); err != nil {
		return err
	}
	_, err = s.checkBucketMark(ctx, ours)
	return err
}

// ErrNoBucketYet says that a bucket is absent, and that its URL asks for it to be made.
var ErrNoBucketYet = errors.New("it is not there yet, and the server will make it")

// CheckBucket lists a bucket, and returns its name without any secret.
func CheckBucket(ctx context.Context, address string) (string, error) {
	b, err := bucket.Open(ctx, address, false)
	if errors.Is(err, bucket.ErrAbsent) && bucket.Creates(address) {
		return "", ErrNoBucketYet
	}
	if err != nil {
		return "", err
	}
	return b.String(), b.Close()
}

// Gather readies a SQLite installation for a snapshot, by fetching the files that only its bucket has.
// It works beside a running server.
func Gather(ctx context.Context, dir string, options Options) error {
	s, err := newStore(ctx, dir, options)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.Shared() || s.directoryMark() != "" {
		return ErrOperatorsBackup
	}
	if s.readerSQL, err = peek(dir); errors.Is(err, ErrNoDatabase) {
		return nil // as the snapshot will say
	} else if err != nil {
		return err
	}
	if ours, err := s.installationIfAny(ctx); ours.blobs == "" {
		return err
	}
	strays, err := s.localStrays(ctx)
	if err != nil {
		return err
	}
	if err := s.openBucketUnclaimed(ctx, strays); err != nil {
		return err
	}
	for _, item := range strays.Missing {
		// The snapshot lists what is lost.
		if _, err := s.Fetch(ctx, path.Dir(item), path.Base(item)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// ErrOperatorsBackup says that a snapshot or a restore was asked of an installation on PostgreSQL.
var ErrOperatorsBackup = errors.New("backup and restore are for SQLite. On PostgreSQL, " +
	"back up the rows with 'pg_dump --format custom' and then " +
	"copy the bucket, or without one the data directory; restore with pg_restore. To load an archive, " +
	"restore it to a new folder without --database, and use 'dashboard move'")
