package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gorm.io/gorm"
)

func mustOpen(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir, Options{})
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func wantRefusal(t *testing.T, dir, reason string) {
	t.Helper()
	if _, err := Open(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("error = %v, want %q", err, reason)
	}
}

func TestASecondServerIsRefusedUntilTheFirstCloses(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd name #1?x=%20")
	first := mustOpen(t, dir)
	wantRefusal(t, dir, "another server")
	first.Close()
	mustOpen(t, dir)
	if _, err := os.Stat(filepath.Join(dir, DatabaseFile)); err != nil {
		t.Error(err)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	check(t, s.Writer.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)").Error)
	s.Close()
	wantRefusal(t, dir, "a newer release")
}

func TestSomebodyElsesTmpIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	theirs := filepath.Join(dir, tempFolder, "thesis")
	check(t, os.MkdirAll(theirs, 0o700))
	wantRefusal(t, dir, "not a data directory")
	if _, err := os.Stat(theirs); err != nil {
		t.Error(err)
	}
}

func TestLeftoversGoAtTheNextStart(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	temp, err := s.TempDir()
	check(t, err)
	s.Close()
	mustOpen(t, dir)
	if _, err := os.Stat(temp); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the leftover is still there: %v", err)
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	full := errors.New("disk full")
	err := s.PutFile(DatasetFiles, "half", func(w io.Writer) error {
		_, err := io.WriteString(w, "half of it")
		return errors.Join(err, full)
	})
	if !errors.Is(err, full) {
		t.Errorf("error = %v", err)
	}
	if err := s.PutFolder(ModelFiles, "half", "migrations", []string{"00001_runs.sql", "missing"}); !errors.Is(err,
		os.ErrNotExist) {
		t.Errorf("error = %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(s.Dir(), "*", "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestConcurrentTransactionsAllCommit(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() {
			err := s.Writer.Transaction(func(tx *gorm.DB) error {
				var count int64
				if err := tx.Table("models").Count(&count).Error; err != nil {
					return err
				}
				return tx.Exec("INSERT INTO models (id, name, last_number, baseline_id, created_at) VALUES (?, ?, 0, NULL, ?)",
					count, count, Now()).Error
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if err := s.Reader.Exec("DELETE FROM reports").Error; err == nil {
		t.Error("the readers can write")
	}
	if err := s.Writer.Exec("INSERT INTO reports VALUES ('no such run', '{}')").Error; !errors.Is(err,
		gorm.ErrForeignKeyViolated) {
		t.Errorf("foreign keys are off: %v", err)
	}
}
