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
	return shared(t, "data", name)
}

// SharedCase is SharedFile for ../shared/cases, which has small files in the layouts of other tools.
func SharedCase(t testing.TB, name string) string {
	t.Helper()
	return shared(t, "cases", name)
}

func shared(t testing.TB, folder, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", folder)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("there is no folder ../shared/%s, which would hold the file %s", folder, name)
	}
	path = filepath.Join(path, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Unavailable(t, "the file ../shared/%s/%s is missing", folder, name)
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
