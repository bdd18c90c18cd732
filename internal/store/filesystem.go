package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/mattn/go-sqlite3"

	"parascope/internal/base/host"
	"parascope/internal/store/postgres"
)

// FileSystem is the calls on which a stored file's survival depends. Tests wrap OS to watch them and make them fail.
type FileSystem interface {
	// Create makes a new file.
	Create(path string) (io.WriteCloser, error)
	Link(from, to string) error
	Rename(from, to string) error
	// Sync returns once a file's bytes, or the names in a folder, are on the disk.
	Sync(path string) error
}

// OS is the real file system.
type OS struct{}

// Create makes a new file that only this user can read.
func (OS) Create(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Link is os.Link.
func (OS) Link(from, to string) error { return os.Link(from, to) }

// Rename is os.Rename.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Sync flushes a file or a folder.
func (OS) Sync(path string) error {
	mode := os.O_RDONLY
	if runtime.GOOS == "windows" { // which syncs only what is open for writing, and never a folder
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return err
		}
		mode = os.O_RDWR
	}
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// WriteSynced makes a new file. It syncs before it closes, so that the system cannot drop a failure to write.
func WriteSynced(files FileSystem, path string, write func(io.Writer) error) error {
	file, err := files.Create(path)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = files.Sync(path)
	}
	return errors.Join(err, file.Close())
}

// syncFolders syncs root and every folder under it. A root that is a file needs nothing.
func syncFolders(files FileSystem, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return files.Sync(path)
	})
}

// makeParent makes the folders that lead to a path.
func makeParent(path string) error { return os.MkdirAll(filepath.Dir(path), 0o700) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// IsFull says whether a write failed for lack of space, to a file or to the database.
func IsFull(err error) bool {
	if cause, ok := errors.AsType[sqlite3.Error](err); ok {
		return cause.Code == sqlite3.ErrFull || host.IsNoSpace(cause.SystemErrno)
	}
	return postgres.IsFull(err) || host.IsNoSpace(err)
}
