package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
	"parascope/internal/testenv"
)

type object = map[string]any

// change alters a model's folder.
type change func(t *testing.T, dir string)

func tiny(t *testing.T, name string, changes ...change) string {
	t.Helper()
	dir := modeltest.Tiny(t, name)
	for _, apply := range changes {
		apply(t, dir)
	}
	return dir
}

var must = testenv.Check

func mustOpen(t *testing.T, dir string, opts Options) *Model {
	t.Helper()
	m, err := Open(dir, opts)
	must(t, err)
	return m
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func edit(file string, keys object) change {
	return func(t *testing.T, dir string) { modeltest.EditJSON(t, filepath.Join(dir, file), keys) }
}

func configure(keys object) change { return edit(configFile, keys) }

func write(file, contents string) change {
	return func(t *testing.T, dir string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, file), []byte(contents), 0o644))
	}
}

func remove(files ...string) change {
	return func(t *testing.T, dir string) {
		for _, file := range files {
			must(t, os.Remove(filepath.Join(dir, file)))
		}
	}
}

func move(from, to string) change {
	return func(t *testing.T, dir string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, to)), 0o755))
		must(t, os.Rename(filepath.Join(dir, from), filepath.Join(dir, to)))
	}
}

func rewrite(file string, alter func(string) string) change {
	return func(t *testing.T, dir string) {
		data, err := os.ReadFile(filepath.Join(dir, file))
		must(t, err)
		write(file, alter(string(data)))(t, dir)
	}
}

// replace keeps a binary file sound if the two strings are equally long.
func replace(file, from, to string) change {
	return rewrite(file, func(data string) string { return strings.ReplaceAll(data, from, to) })
}

func truncate(file string) change {
	return rewrite(file, func(data string) string { return data[:len(data)/2] })
}

// borrow copies a file from another tiny model.
func borrow(name, from, to string) change {
	return func(t *testing.T, dir string) {
		data, err := os.ReadFile(filepath.Join(modeltest.Tiny(t, name), from))
		must(t, err)
		write(to, string(data))(t, dir)
	}
}

// linkOut moves a file or folder out of the model's folder, and leaves a link to it.
func linkOut(file string) change {
	return func(t *testing.T, dir string) {
		outside := filepath.Join(t.TempDir(), "outside")
		must(t, os.Rename(filepath.Join(dir, file), outside))
		must(t, os.Symlink(outside, filepath.Join(dir, file)))
	}
}

func all(changes ...change) change {
	return func(t *testing.T, dir string) {
		for _, apply := range changes {
			apply(t, dir)
		}
	}
}
