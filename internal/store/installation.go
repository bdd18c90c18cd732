package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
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
	if exists(s.databasePath()) {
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
	strays, err := findStrays(ctx, s.readerSQL, onDisk(s.dir))
	switch {
	case err != nil:
		return err
	case len(strays.Missing) < len(named): // some of our files are here
		return nil
	case exists(s.databasePath()) && (!ours.moved || len(strays.Orphans) > 0):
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
