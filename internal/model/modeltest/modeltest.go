// Package modeltest gives tests tiny models with seeded weights, made by reference/model_tiny.py.
package modeltest

import (
	"os"
	"path/filepath"
	"testing"

	"parascope/internal/testenv"
)

// Tiny returns a fresh temporary copy of the named model.
func Tiny(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	source := filepath.Join(testenv.Root(t), "internal", "model", "modeltest", "testdata", name)
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		t.Fatalf("copy the tiny model %q: %v", name, err)
	}
	return dir
}
