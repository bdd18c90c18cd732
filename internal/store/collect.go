package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// An orphan is a stored file without a row. A crash leaves one now and then, but so does an older database that was
// copied over the current one. So orphans wait a week before they are deleted, and come back if their rows do.
const (
	orphanFolder = "orphans"
	orphanStay   = 7 * 24 * time.Hour
)

// Strays are the disagreements between rows and files, as slash-separated paths in the data directory.
type Strays struct {
	Missing []string // named by a row, but not there
	Orphans []string // there, but named by no row
}

func findStrays(ctx context.Context, db *sql.DB, dir string) (strays Strays, err error) {
	for _, folder := range fileFolders {
		names, err := column[string](ctx, db, folder.owners)
		if err != nil {
			return strays, err
		}
		owned := map[string]bool{}
		for _, name := range names {
			if owned[name] = true; !exists(filepath.Join(dir, folder.name, name)) {
				strays.Missing = append(strays.Missing, path.Join(folder.name, name))
			}
		}
		entries, err := os.ReadDir(filepath.Join(dir, folder.name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return strays, err
		}
		for _, entry := range entries {
			if !owned[entry.Name()] && folder.ours.MatchString(entry.Name()) {
				strays.Orphans = append(strays.Orphans, path.Join(folder.name, entry.Name()))
			}
		}
	}
	return strays, nil
}

func (s *Store) emptyTemp() error {
	temp := filepath.Join(s.dir, tempFolder)
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	return os.Mkdir(temp, 0o700)
}

// collectOrphans runs only at the start, when no file can be waiting for its row.
func (s *Store) collectOrphans(ctx context.Context) error {
	if s.bucket != nil {
		return s.collectBucket(ctx)
	}
	strays, err := findStrays(ctx, s.WriterSQL, s.dir)
	if err != nil {
		return err
	}
	now, waiting := time.Now(), filepath.Join(s.dir, orphanFolder)
	for _, name := range strays.Missing {
		if !exists(filepath.Join(waiting, name)) {
			s.log.Error("a stored file is missing: restore a backup, or delete its dataset or model", "file", name)
		} else if err := s.move(name, waiting, s.dir); err != nil {
			return err
		}
	}
	for _, name := range strays.Orphans {
		s.log.Warn("a file that nothing refers to is set aside for a week", "file", path.Join(orphanFolder, name))
		err := errors.Join(os.RemoveAll(filepath.Join(waiting, name)), os.Chtimes(filepath.Join(s.dir, name), now, now), s.move(name, s.dir, waiting))
		if err != nil {
			return err
		}
	}
	for _, folder := range fileFolders {
		entries, _ := os.ReadDir(filepath.Join(waiting, folder.name)) // there is seldom such a folder
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && folder.ours.MatchString(entry.Name()) && now.Sub(info.ModTime()) > orphanStay {
				if err := s.discardLocal(filepath.Join(waiting, folder.name, entry.Name())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// move renames a path in one folder to the same path in another.
func (s *Store) move(name, from, to string) error {
	from, to = filepath.Join(from, name), filepath.Join(to, name)
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := s.files.Rename(from, to); err != nil {
		return err
	}
	return errors.Join(s.files.Sync(filepath.Dir(to)), s.files.Sync(filepath.Dir(from)))
}
