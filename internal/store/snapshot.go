package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Snapshot is a data directory at one moment. Its files are open, so they outlast their deletion by the server.
type Snapshot struct {
	Schema int64
	Files  []SnapshotFile // the copy of the database is the first
	// Missing lists what rows name, but the directory has lost.
	Missing []string
}

// SnapshotFile is an open file with its slash-separated path in the data directory.
type SnapshotFile struct {
	Path string
	*os.File
}

// TakeSnapshot works whether or not a server is running, and never upgrades the database, which it copies into scratch.
func TakeSnapshot(ctx context.Context, dir, scratch string) (*Snapshot, error) {
	source := filepath.Join(dir, DatabaseFile)
	if !exists(source) {
		return nil, fmt.Errorf("%s %w: name the data directory with --data-dir", dir, ErrNoDatabase)
	}
	_, db, err := connect(source, "mode=rw&_txlock=immediate&_synchronous=FULL", 2)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	snapshot := &Snapshot{}
	if err := snapshot.take(ctx, db, dir, filepath.Join(scratch, DatabaseFile)); err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

func (s *Snapshot) take(ctx context.Context, db *sql.DB, dir, copyPath string) error {
	schema, err := sqliteDialect.knownSchema(ctx, db) // a newer release may keep files that we know nothing of
	if err != nil {
		return err
	}
	s.Schema = schema.Stored

	reader, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	// A file is stored before its row and deleted after it. So while writes wait, every row has its file.
	pause, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("waiting for the server's writes: %w", err)
	}
	if _, err = reader.ExecContext(ctx, "BEGIN"); err == nil {
		err = s.openFiles(ctx, reader, dir)
	}
	if err := errors.Join(err, pause.Rollback()); err != nil {
		return err
	}

	if err := copyPages(ctx, reader, copyPath); err != nil {
		return fmt.Errorf("copying the database: %w", err)
	}
	database, err := os.Open(copyPath)
	if err == nil {
		s.Files = append([]SnapshotFile{{DatabaseFile, database}}, s.Files...)
	}
	return err
}

func (s *Snapshot) openFiles(ctx context.Context, db querier, dir string) error {
	open := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(filepath.Join(dir, name))
		if err == nil {
			s.Files = append(s.Files, SnapshotFile{name, file})
		}
		return err
	}
	items, err := namedItems(ctx, db)
	for _, item := range items {
		before := len(s.Files)
		if exists(filepath.Join(dir, item)) {
			if err := fs.WalkDir(os.DirFS(dir), item, open); err != nil {
				return err
			}
		}
		if len(s.Files) == before {
			s.Missing = append(s.Missing, item)
		}
	}
	return err
}

// Close closes the files.
func (s *Snapshot) Close() {
	for _, file := range s.Files {
		_ = file.Close() // it was only read
	}
}
