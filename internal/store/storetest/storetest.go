// Package storetest opens stores for tests: on SQLite, or on PostgreSQL and S3 if PARASCOPE_TEST_STORE is "postgres".
package storetest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"parascope/internal/store"
	"parascope/internal/testenv/services"
)

// Shared says whether the tests run on PostgreSQL and S3.
func Shared() bool { return os.Getenv("PARASCOPE_TEST_STORE") == "postgres" }

// NeedsSQLite skips, on PostgreSQL, a test of something that only SQLite has.
func NeedsSQLite(t testing.TB, why string) {
	t.Helper()
	if Shared() {
		t.Skip("only for SQLite: " + why)
	}
}

// Open returns a new store, which is closed when the test ends.
func Open(t testing.TB) *store.Store {
	t.Helper()
	return OpenDir(t, t.TempDir())
}

var optionsByDir sync.Map

// OpenDir is Open in a given data directory. One that was opened before has the same database and bucket again.
func OpenDir(t testing.TB, dir string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), dir, Options(t, dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Options returns the options with which OpenDir opens a data directory.
func Options(t testing.TB, dir string) store.Options {
	t.Helper()
	if !Shared() {
		return store.Options{}
	}
	options, known := optionsByDir.Load(dir)
	if !known {
		options = store.Options{Database: services.Postgres(t), Blobs: services.Bucket(t)}
		optionsByDir.Store(dir, options)
	}
	return options.(store.Options)
}

// OnDisk returns the bytes of the files in which a store's database keeps its rows. PostgreSQL's log is not among them.
func OnDisk(t testing.TB, s *store.Store) (all []byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.Dir(), "*.db*")) // the pattern is sound
	if s.Shared() {
		paths = services.PostgresFiles(t, s.Database())
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // another test's checkpoint may delete an emptied file
			t.Fatal(err)
		}
		all = append(all, content...)
	}
	return all
}
