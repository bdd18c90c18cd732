package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"parascope/internal/base/host"
)

// Inspection is the state of a sound database.
type Inspection struct {
	Schema Schema
	Strays
}

// Inspect reads a whole database, and fails if it is damaged, not ours or from a newer release. It changes nothing.
func Inspect(ctx context.Context, dir string) (found Inspection, err error) {
	db, err := peek(dir)
	if err != nil {
		return found, err
	}
	defer db.Close()
	damage, err := column[string](ctx, db, "PRAGMA integrity_check(3)")
	if err != nil {
		return found, fmt.Errorf("the database is damaged: %w", err)
	}
	if damage[0] != "ok" {
		return found, fmt.Errorf("the database is damaged: %s", strings.Join(strings.Fields(strings.Join(damage, "; ")), " "))
	}
	if found.Schema, err = sqliteDialect.readSchema(ctx, db); err != nil {
		return found, err
	}
	if found.Schema.Stored == 0 {
		return found, errors.New("the database is not one of Parascope's")
	}
	if err := found.Schema.checkKnown(); err != nil {
		return found, err
	}
	tables, err := column[string](ctx, db, `SELECT DISTINCT "table" FROM pragma_foreign_key_check`)
	if err != nil {
		return found, err
	}
	if len(tables) > 0 {
		return found, fmt.Errorf("the database is damaged: rows of %s refer to rows that are not there",
			strings.Join(tables, " and "))
	}
	found.Strays, err = findStrays(ctx, db, onDisk(dir))
	return found, err
}

// HasDatabase says whether a folder is a data directory.
func HasDatabase(dir string) bool { return exists(filepath.Join(dir, DatabaseFile)) }

// InUse says whether a server holds a data directory.
func InUse(dir string) bool { return IsLocked(filepath.Join(dir, lockFile)) }

// IsLocked says whether some process holds a lock file. It creates none.
func IsLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Usage is the room that a data directory takes, and that its disk has left.
type Usage struct {
	host.Disk
	Parts []Part
}

// Part is one kind of thing in a data directory.
type Part struct {
	Name  string // of its file or folder
	Bytes int64
}

// Bytes is the size of all the parts.
func (u Usage) Bytes() (total int64) {
	for _, part := range u.Parts {
		total += part.Bytes
	}
	return total
}

// MeasureUsage adds up the files of a data directory.
func MeasureUsage(dir string) (usage Usage, err error) {
	database := filepath.Join(dir, DatabaseFile)
	usage.Parts = []Part{{DatabaseFile, sizeOf(database) + sizeOf(database+"-wal") + sizeOf(database+"-shm")}}
	for _, name := range []string{DatasetFiles, ModelFiles, tempFolder, backupFolder, orphanFolder} {
		usage.Parts = append(usage.Parts, Part{name, sizeOf(filepath.Join(dir, name))})
	}
	usage.Disk, err = host.DiskOf(dir)
	return usage, err
}

// sizeOf passes over what it cannot read, since files come and go as it walks.
func sizeOf(root string) (bytes int64) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
