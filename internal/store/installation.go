package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"parascope/internal/store/bucket"
)

// markFile holds the installation's id, in a bucket, and in a data directory whose database is elsewhere. We delete the
// files that no row names, so a database must never be paired with another one's files.
const markFile = "installation"

type installation struct {
	id    string
	blobs string // names the bucket in use, if there is one
	moved bool   // from SQLite
}

func readInstallation(ctx context.Context, db *sql.DB) (i installation, err error) {
	err = db.QueryRowContext(ctx, "SELECT id, blobs, moved FROM installation").Scan(&i.id, &i.blobs, &i.moved)
	return i, err
}

func (i installation) errNeedsBucket() error {
	return fmt.Errorf("this installation keeps its datasets and models in %s: name that with --blobs", i.blobs)
}

func (s *Store) directoryMark() string {
	mark, _ := os.ReadFile(filepath.Join(s.dir, markFile)) // most have none
	return strings.TrimSpace(string(mark))
}

// checkNotShared keeps a forgotten --database from starting afresh, or from going on with the rows from before a move.
func (s *Store) checkNotShared() error {
	if s.directoryMark() == "" {
		return nil
	}
	err := fmt.Errorf("%s belongs to an installation on PostgreSQL: name its database with --database", s.dir)
	if HasDatabase(s.dir) {
		return fmt.Errorf("%w. To go back to SQLite as it was before the move, delete the file %s",
			err, filepath.Join(s.dir, markFile))
	}
	return err
}

// checkDirectory refuses a data directory whose files are not those of a shared database.
func (s *Store) checkDirectory(ctx context.Context, ours installation) error {
	if mark := s.directoryMark(); mark == ours.id {
		return nil
	} else if mark != "" {
		return fmt.Errorf("%s belongs to another database than %s: check --database, or choose a new folder with --data-dir",
			s.dir, s.shared)
	}
	named, err := namedItems(ctx, s.readerSQL)
	if err != nil {
		return err
	}
	strays, err := s.localStrays(ctx)
	switch {
	case err != nil:
		return err
	case len(strays.Missing) < len(named): // some of our files are here
		return nil
	case HasDatabase(s.dir) && (!ours.moved || len(strays.Orphans) > 0):
		return fmt.Errorf("%s holds a SQLite installation that is not in %s: copy it there with 'dashboard move', "+
			"or choose a new folder with --data-dir", s.dir, s.shared)
	}
	return s.checkOwnership()
}

func (s *Store) markDirectory(ctx context.Context, ours installation) error {
	if err := s.checkDirectory(ctx, ours); err != nil || s.directoryMark() != "" {
		return err
	}
	staged := filepath.Join(s.dir, markFile+"-"+NewID())
	defer os.Remove(staged)
	err := WriteSynced(s.files, staged, func(w io.Writer) error {
		_, err := io.WriteString(w, ours.id+"\n")
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(s.files.Rename(staged, filepath.Join(s.dir, markFile)), s.files.Sync(s.dir))
}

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
		strays, err := s.localStrays(ctx)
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
