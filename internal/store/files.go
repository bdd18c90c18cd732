package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The folders of the data directory that hold files.
const (
	DatasetFiles = "datasets"
	ModelFiles   = "models"
)

// Path returns where the stored file or folder with this name lies.
func (s *Store) Path(folder, name string) string {
	return filepath.Join(s.dir, folder, name)
}

// TempDir makes a folder for work in progress. What is left in it goes at the next start.
func (s *Store) TempDir() (string, error) {
	return os.MkdirTemp(filepath.Join(s.dir, tempFolder), "")
}

func (s *Store) emptyTemp() error {
	temp := filepath.Join(s.dir, tempFolder)
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	return os.Mkdir(temp, 0o700)
}

// PutFile stores what write produces. The file is on disk, whole, or not there at all.
func (s *Store) PutFile(folder, name string, write func(io.Writer) error) error {
	return s.put(folder, name, func(staged string) error { return writeSynced(staged, write) })
}

// PutFolder stores the named files of source as one folder, whole or not at all.
// A folder that is stored already keeps its files, and gains those that it lacks.
func (s *Store) PutFolder(folder, name, source string, files []string) error {
	if _, err := os.Stat(s.Path(folder, name)); err == nil {
		return s.fillFolder(filepath.Join(folder, name), source, files)
	}
	return s.put(folder, name, func(staged string) error {
		for _, file := range files {
			if err := s.adopt(filepath.Join(source, file), filepath.Join(staged, file)); err != nil {
				return err
			}
		}
		return filepath.WalkDir(staged, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			return syncFolder(path)
		})
	})
}

func (s *Store) fillFolder(folder, source string, files []string) error {
	for _, file := range files {
		if _, err := os.Stat(s.Path(folder, file)); err == nil {
			continue
		}
		adopt := func(staged string) error { return s.adopt(filepath.Join(source, file), staged) }
		if err := s.put(filepath.Join(folder, filepath.Dir(file)), filepath.Base(file), adopt); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) put(folder, name string, stage func(staged string) error) error {
	temp, err := s.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	staged, parent := filepath.Join(temp, name), filepath.Join(s.dir, folder)
	if err := stage(staged); err != nil {
		return err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	if err := os.Rename(staged, s.Path(folder, name)); err != nil {
		return err
	}
	return errors.Join(syncFolder(parent), syncFolder(s.dir))
}

// adopt links a file that is ours already, and copies any other, since its owner may change it.
func (s *Store) adopt(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if strings.HasPrefix(from, s.dir+string(filepath.Separator)) && os.Link(from, to) == nil {
		return syncPath(to, os.O_RDWR)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeSynced(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

func writeSynced(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	return syncPath(path, os.O_RDONLY)
}

func syncPath(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
