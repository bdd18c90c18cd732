package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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

// localStrays holds the rows against the data directory.
func (s *Store) localStrays(ctx context.Context) (Strays, error) {
	return findStrays(ctx, s.readerSQL, onDisk(s.dir))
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
	if err := makeParent(to); err != nil {
		return err
	}
	if err := s.files.Rename(from, to); err != nil {
		return err
	}
	return errors.Join(s.files.Sync(filepath.Dir(to)), s.files.Sync(filepath.Dir(from)))
}

// cacheGrace spares a cached file whose row the server is just about to add.
const cacheGrace = time.Hour

// uploadMissing gives the bucket the files that only the data directory has: all of them, when the bucket is new.
func (s *Store) uploadMissing(ctx context.Context, db querier) error {
	strays, err := findStrays(ctx, db, s.bucket.Items)
	for _, item := range strays.Missing {
		local := filepath.Join(s.dir, item)
		if !exists(local) {
			s.log.Error("a stored file is missing: restore a backup, or delete its dataset or model", "file", item)
			continue
		}
		s.log.Info("copying a file to the bucket", "file", item)
		if err := s.bucket.Put(ctx, item, local); err != nil {
			return fmt.Errorf("copying %s: %w", item, err)
		}
	}
	return err
}

// collectBucket is collectOrphans for a bucket. Only the one server adds files, and it has not begun to.
// Objects cannot be renamed, so an orphan stays where it is, and a note in orphanFolder dates its week.
func (s *Store) collectBucket(ctx context.Context) error {
	strays, err := findStrays(ctx, s.readerSQL, s.bucket.Items)
	if err != nil {
		return err
	}
	notes, err := s.bucket.List(ctx, orphanFolder+"/")
	if err != nil {
		return err
	}
	for _, item := range strays.Orphans {
		key := path.Join(orphanFolder, item)
		switch note, noted := notes[key]; {
		case !noted:
			s.log.Warn("a file in the bucket that nothing refers to will be deleted in a week", "file", item)
			err = s.bucket.Write(ctx, key, []byte(Now().Format(time.RFC3339)))
		case time.Since(note.Written) > orphanStay:
			err = errors.Join(s.bucket.Delete(ctx, item), s.bucket.Remove(ctx, key))
		}
		if delete(notes, key); err != nil {
			return err
		}
	}
	for key := range notes { // whose rows have come back
		if IsDataPath(strings.TrimPrefix(key, orphanFolder+"/")) {
			err = errors.Join(err, s.bucket.Remove(ctx, key))
		}
	}
	return errors.Join(err, s.PruneCache(ctx))
}

// PruneCache deletes the local copies of a bucket's files that no row names any more, and what killed fetches left.
func (s *Store) PruneCache(ctx context.Context) error {
	if s.bucket == nil {
		return nil
	}
	strays, err := s.localStrays(ctx)
	for _, item := range strays.Orphans {
		local := filepath.Join(s.dir, item)
		if info, statErr := os.Stat(local); statErr == nil && time.Since(info.ModTime()) > cacheGrace {
			err = errors.Join(err, s.discardLocal(local))
		}
	}
	// Another process was pruning too.
	if err = errors.Join(err, s.dropAbandonedFetches()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
