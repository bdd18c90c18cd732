package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"parascope/internal/store/bucket"
)

func (s *Store) openBucket(ctx context.Context, mayCreate bool) (err error) {
	if folder, isFolder := bucket.Folder(s.blobs); isFolder && (within(folder, s.dir) || within(s.dir, folder)) {
		return errors.New("--blobs and --data-dir must be folders apart, since the second is a cache of the first")
	}
	s.bucket, err = bucket.Open(ctx, s.blobs, mayCreate)
	return err
}

func within(path, folder string) bool {
	return strings.HasPrefix(path+string(filepath.Separator), folder+string(filepath.Separator))
}

// checkBucketMark refuses another installation's bucket, and says whether this one is marked as ours.
func (s *Store) checkBucketMark(ctx context.Context, ours installation) (marked bool, err error) {
	mark, err := s.bucket.Read(ctx, markFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && strings.TrimSpace(string(mark)) != ours.id:
		return false, fmt.Errorf("%s belongs to another installation: check the database, "+
			"or give this one a place of its own, as in s3://bucket/prefix", s.bucket)
	}
	return err == nil, err
}

// markBucket makes a bucket ours, unless it holds files that no row names, or taking it would leave our files behind.
func (s *Store) markBucket(ctx context.Context, ours installation, db querier) error {
	if marked, err := s.checkBucketMark(ctx, ours); marked || err != nil {
		return err
	}
	strays, err := findStrays(ctx, db, s.bucket.Items)
	if err != nil {
		return err
	}
	if len(strays.Orphans) > 0 {
		return fmt.Errorf("%s is not empty, and not this installation's: it holds %s. Choose an empty place, "+
			"as in s3://bucket/prefix", s.bucket, strays.Orphans[0])
	}
	for _, item := range strays.Missing {
		if ours.blobs != "" && ours.blobs != s.bucket.String() && !exists(filepath.Join(s.dir, item)) {
			return fmt.Errorf("%w, or first copy all of it to %s", ours.errNeedsBucket(), s.bucket)
		}
	}
	return s.bucket.Write(ctx, markFile, []byte(ours.id+"\n"))
}

// claimBucket opens the bucket, makes it ours, and gives it the files that the rows of db name.
func (s *Store) claimBucket(ctx context.Context, ours installation, db querier) error {
	if err := s.openBucket(ctx, true); err != nil {
		return err
	}
	if err := s.markBucket(ctx, ours, db); err != nil {
		return err
	}
	return s.uploadMissing(ctx, db)
}

// checkNeedsNoBucket lets a restored backup, which has every file at hand, go on without its bucket.
// On PostgreSQL, workers would go on looking there.
func (s *Store) checkNeedsNoBucket(ours installation, local Strays) error {
	if ours.blobs != "" && (s.Shared() || len(local.Missing) > 0) {
		return ours.errNeedsBucket()
	}
	return nil
}

// claimFiles settles, at a server's start, where the files are kept.
func (s *Store) claimFiles(ctx context.Context) error {
	ours, err := readInstallation(ctx, s.readerSQL)
	if err != nil {
		return err
	}
	place := ""
	switch {
	case s.blobs != "":
		if err := s.claimBucket(ctx, ours, s.readerSQL); err != nil {
			return err
		}
		place = s.bucket.String()
	case ours.blobs != "":
		strays, err := findStrays(ctx, s.readerSQL, onDisk(s.dir))
		if err := errors.Join(err, s.checkNeedsNoBucket(ours, strays)); err != nil {
			return err
		}
		s.log.Warn("without --blobs, new files are kept in the data directory alone", "bucket", ours.blobs)
	}
	if place == ours.blobs {
		return nil
	}
	return s.Writer.WithContext(ctx).Exec("UPDATE installation SET blobs = ?", place).Error
}
