package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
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

// namedItems returns the stored files and folders that rows name, as in "models/HASH".
func namedItems(ctx context.Context, db querier) (items []string, err error) {
	for _, folder := range fileFolders {
		names, err := column[string](ctx, db, folder.owners)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			items = append(items, path.Join(folder.name, name))
		}
	}
	return items, nil
}

// lister returns the names in one of the fileFolders, and for each whether it is whole.
type lister func(ctx context.Context, folder string) (map[string]bool, error)

// onDisk lists a data directory, where nothing appears until it is whole.
func onDisk(dir string) lister {
	return func(_ context.Context, folder string) (map[string]bool, error) {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		names := map[string]bool{}
		for _, entry := range entries {
			names[entry.Name()] = true
		}
		return names, err
	}
}

// findStrays reads the rows first: a file is stored before its row, so one that is being added is never missing.
func findStrays(ctx context.Context, db querier, list lister) (strays Strays, err error) {
	for _, folder := range fileFolders {
		named, err := column[string](ctx, db, folder.owners)
		if err != nil {
			return strays, err
		}
		stored, err := list(ctx, folder.name)
		if err != nil {
			return strays, err
		}
		for _, name := range named {
			if !stored[name] {
				strays.Missing = append(strays.Missing, path.Join(folder.name, name))
			}
			delete(stored, name)
		}
		for _, name := range slices.Sorted(maps.Keys(stored)) {
			if folder.ours.MatchString(name) {
				strays.Orphans = append(strays.Orphans, path.Join(folder.name, name))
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
	strays, err := findStrays(ctx, s.WriterSQL, onDisk(s.dir))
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
		err := errors.Join(os.RemoveAll(filepath.Join(waiting, name)), os.Chtimes(filepath.Join(s.dir, name), now, now),
			s.move(name, s.dir, waiting))
		if err != nil {
			return err
		}
	}
	for _, folder := range fileFolders {
		entries, _ := os.ReadDir(filepath.Join(waiting, folder.name)) // there is seldom such a folder
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && folder.ours.MatchString(entry.Name()) &&
				now.Sub(info.ModTime()) > orphanStay {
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
