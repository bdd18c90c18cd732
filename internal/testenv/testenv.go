// Package testenv gives tests the things that live outside the repository.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Unavailable skips a test that lacks something from outside the repository.
// In CI it fails the test, so that a green run means everything ran.
func Unavailable(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("required in CI: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("no go.mod above the test's folder")
		}
		dir = parent
	}
}

// SharedFile returns the path of a public data file, named by its slash-separated path under ../shared/data.
// Those files may not be redistributed, so without the folder a test is skipped even in CI.
func SharedFile(t testing.TB, name string) string {
	t.Helper()
	folder := filepath.Join(Root(t), "..", "shared", "data")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("there is no folder ../shared/data, which would hold the public file %s", name)
	}
	path := filepath.Join(folder, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Unavailable(t, "the public data file ../shared/data/%s is missing", name)
	}
	return path
}

// IsLong reports whether the long suite (make test-long) is running.
func IsLong() bool { return os.Getenv("PARASCOPE_LONG_TESTS") != "" }

// Long skips a test unless IsLong.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		t.Skip("part of the long suite: make test-long")
	}
}
