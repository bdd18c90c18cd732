package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The folders of the data directory that hold files.
const (
	DatasetFiles = "datasets"
	ModelFiles   = "models"
)

// fileFolder ties a folder to the rows that own what is in it. Backups and the search for orphans go by these.
type fileFolder struct {
	name   string
	owners string         // selects the names that must be in the folder
	ours   *regexp.Regexp // what such a name looks like
}

var fileFolders = []fileFolder{
	{DatasetFiles, "SELECT id FROM datasets", regexp.MustCompile(`^[a-z2-7]{12}$`)},
	{ModelFiles, "SELECT DISTINCT hash FROM versions WHERE hash <> ''", regexp.MustCompile(`^[0-9a-f]{64}$`)},
}

func isFileFolder(name string) bool {
	return slices.ContainsFunc(fileFolders, func(folder fileFolder) bool { return folder.name == name })
}

// Path returns where the stored file or folder with this name lies. With a bucket, it may be there only after Fetch.
func (s *Store) Path(folder, name string) string {
	return filepath.Join(s.dir, folder, name)
}

// TempDir makes a folder for work in progress. What is left in it goes at the next start.
func (s *Store) TempDir() (string, error) {
	return os.MkdirTemp(filepath.Join(s.dir, tempFolder), "")
}

// PutFile stores what write produces. The file is on disk, whole, or not there at all.
func (s *Store) PutFile(folder, name string, write func(io.Writer) error) error {
	if err := s.put(folder, name, func(staged string) error { return WriteSynced(s.files, staged, write) }); err != nil {
		return err
	}
	return s.upload(folder, name)
}

// PutFolder stores the named files of source as one folder, whole or not at all.
// A folder that is stored already keeps its files, and gains those that it lacks.
func (s *Store) PutFolder(folder, name, source string, files []string) error {
	if err := s.putFolder(folder, name, source, files); err != nil {
		return err
	}
	return s.upload(folder, name)
}

// upload cannot be cancelled, like a write to the disk. The bucket ends a transfer that stalls.
func (s *Store) upload(folder, name string) error {
	if s.bucket == nil {
		return nil
	}
	return s.bucket.Put(context.Background(), path.Join(folder, name), s.Path(folder, name))
}

func (s *Store) putFolder(folder, name, source string, files []string) error {
	if exists(s.Path(folder, name)) {
		// A worker that shares this directory as its cache prunes only what is old.
		return errors.Join(os.Chtimes(s.Path(folder, name), time.Time{}, time.Now()),
			s.fillFolder(folder, name, source, files))
	}
	return s.put(folder, name, func(staged string) error {
		for _, file := range files {
			if err := s.adopt(filepath.Join(source, file), filepath.Join(staged, file)); err != nil {
				return err
			}
		}
		return syncFolders(s.files, staged)
	})
}

func (s *Store) fillFolder(folder, name, source string, files []string) error {
	for _, file := range files {
		stored := filepath.Join(name, file)
		if exists(s.Path(folder, stored)) {
			continue
		}
		if err := s.put(folder, stored, func(staged string) error {
			return s.adopt(filepath.Join(source, file), staged)
		}); err != nil {
			return err
		}
	}
	return nil
}

// put has stage write and sync a file or folder, and places it.
func (s *Store) put(folder, name string, stage func(staged string) error) error {
	if !isFileFolder(folder) {
		return fmt.Errorf("%q is not among the folders that backups hold", folder)
	}
	temp, err := s.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	staged := filepath.Join(temp, filepath.Base(name))
	if err := stage(staged); err != nil {
		return err
	}
	return s.place(staged, s.Path(folder, name))
}

// place renames a file or folder into place, and syncs every folder on the way there.
func (s *Store) place(staged, target string) error {
	if err := makeParent(target); err != nil {
		return err
	}
	if err := s.files.Rename(staged, target); err != nil {
		return err
	}
	for path := target; path != s.dir; path = filepath.Dir(path) {
		if err := s.files.Sync(filepath.Dir(path)); err != nil {
			return errors.Join(err, os.RemoveAll(target)) // or a later upload would take it for stored
		}
	}
	return nil
}

// adopt links a file that is ours already, and copies any other, since its owner may change it.
func (s *Store) adopt(from, to string) error {
	if err := makeParent(to); err != nil {
		return err
	}
	if strings.HasPrefix(from, s.dir+string(filepath.Separator)) && s.files.Link(from, to) == nil {
		return s.files.Sync(to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return WriteSynced(s.files, to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

// Discard deletes a stored file or folder, and its copy in the bucket, once its row is gone.
func (s *Store) Discard(folder, name string) error {
	err := s.discardLocal(s.Path(folder, name))
	if s.bucket != nil {
		err = errors.Join(err, s.bucket.Delete(context.Background(), path.Join(folder, name)))
	}
	return err
}

// discardLocal first moves it away, so that a deletion that is cut short never leaves half a model under
// the name of a whole one.
func (s *Store) discardLocal(path string) error {
	trash := filepath.Join(s.dir, tempFolder, "deleted-"+NewID())
	switch err := s.files.Rename(path, trash); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil: // a full disk may have no room for the new name
		return os.RemoveAll(path)
	}
	return os.RemoveAll(trash)
}
