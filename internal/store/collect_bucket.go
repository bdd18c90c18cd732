package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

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
	strays, err := findStrays(ctx, s.readerSQL, onDisk(s.dir))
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
