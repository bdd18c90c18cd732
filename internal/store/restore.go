package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A restore works in restoreFolder. The name of the new data's folder there says how far it has come, so that whoever
// next claims the directory can finish it.
const (
	restoreFolder = "restore-in-progress"

	stageUnpacking = "unpacking" // not verified; nothing else has been touched
	stageVerified  = "verified"  // the old data is being moved to stageOld
	stagePlacing   = "placing"   // the new data is being moved into place
	stageOld       = "old"
)

// ErrHasData says that a restore would replace a database.
var ErrHasData = errors.New("already holds data")

// IsDataPath says whether a slash-separated path is one that a snapshot can hold.
func IsDataPath(name string) bool {
	folder, _, nested := strings.Cut(name, "/")
	return name == DatabaseFile || nested && isFileFolder(folder) && fs.ValidPath(name)
}

// Restore has prepare fill and verify an empty folder, and only then swaps its contents for those of the data
// directory. If it holds a database alone, the stored files stay. Whatever was replaced is kept in the
// folder that is returned.
func Restore(
	ctx context.Context, dir string, replace bool, options Options, prepare func(staged string) error,
) (kept string, err error) {
	s, err := newStore(ctx, dir, options, (*Store).claim)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if !replace && HasDatabase(s.dir) {
		return "", fmt.Errorf("%s %w", s.dir, ErrHasData)
	}
	staged := s.stage(stageUnpacking)
	if err = os.MkdirAll(staged, 0o700); err == nil {
		err = prepare(staged)
	}
	if err == nil {
		err = filepath.WalkDir(staged, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, s.files.Sync(path))
		})
	}
	if err == nil {
		err = s.advanceRestore(stageUnpacking, stageVerified)
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(s.stage("")))
	}
	return s.finishRestore()
}

func (s *Store) stage(name string) string { return filepath.Join(s.dir, restoreFolder, name) }

func (s *Store) advanceRestore(from, to string) error {
	if err := s.files.Rename(s.stage(from), s.stage(to)); err != nil {
		return err
	}
	return errors.Join(s.files.Sync(s.stage("")), s.files.Sync(s.dir))
}

// finishRestore completes a restore that has been verified, and drops one that has not.
func (s *Store) finishRestore() (kept string, err error) {
	if !exists(s.stage("")) {
		return "", nil
	}
	if exists(s.stage(stageVerified)) {
		err = s.moveOldAside()
	}
	if err == nil && exists(s.stage(stagePlacing)) {
		kept, err = s.placeNew()
	}
	if err != nil {
		return "", fmt.Errorf("the restore stopped halfway, and goes on at the next start; "+
			"the old and the new data are both whole: %w", err)
	}
	return kept, os.RemoveAll(s.stage(""))
}

func (s *Store) moveOldAside() error {
	names := []string{DatabaseFile, DatabaseFile + "-wal", DatabaseFile + "-shm"}
	for _, folder := range fileFolders {
		if exists(filepath.Join(s.stage(stageVerified), folder.name)) {
			names = append(names, folder.name)
		}
	}
	for _, name := range names {
		if exists(filepath.Join(s.dir, name)) {
			if err := s.move(name, s.dir, s.stage(stageOld)); err != nil {
				return err
			}
		}
	}
	return s.advanceRestore(stageVerified, stagePlacing)
}

func (s *Store) placeNew() (kept string, err error) {
	entries, err := os.ReadDir(s.stage(stagePlacing))
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if err := s.move(entry.Name(), s.stage(stagePlacing), s.dir); err != nil {
			return "", err
		}
	}
	if !exists(s.stage(stageOld)) {
		return "", nil
	}
	backups := filepath.Join(s.dir, backupFolder)
	kept = filepath.Join(backups, "before-restore-"+Now().Format("20060102-150405-")+NewID()[:4])
	if err = os.MkdirAll(backups, 0o700); err == nil {
		err = s.files.Rename(s.stage(stageOld), kept)
	}
	if err != nil {
		return "", err
	}
	return kept, errors.Join(s.files.Sync(backups), s.files.Sync(s.dir))
}

// MakeFileFolders adds the empty folders that make a staged restore replace all stored files, even with none.
func MakeFileFolders(staged string) error {
	for _, folder := range fileFolders {
		if err := os.MkdirAll(filepath.Join(staged, folder.name), 0o700); err != nil {
			return err
		}
	}
	return nil
}
