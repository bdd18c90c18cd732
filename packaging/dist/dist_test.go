package main

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"parascope/internal/testenv"
)

func TestAllThatIsLinkedOrEmbeddedHasItsLicence(t *testing.T) {
	files := contents{}
	testenv.Check(t, files.addLicences(t.Context(), "parascope/cmd/dashboard"))
	want := []string{"go/LICENSE", "echarts/NOTICE", "github.com/mattn/go-sqlite3@", "/zstd/internal/xxhash/LICENSE"}
	vendored, err := os.ReadDir(filepath.Join(testenv.Root(t), "web", "static", "vendor"))
	testenv.Check(t, err)
	for _, library := range vendored {
		want = append(want, "licenses/"+library.Name()+"/")
	}
	var names strings.Builder
	for name := range files {
		if !strings.HasPrefix(name, "licenses/") {
			t.Errorf("%s is not with the licences", name)
		}
		names.WriteString(name + "\n")
	}
	for _, part := range want {
		if !strings.Contains(names.String(), part) {
			t.Errorf("no licence has %q in its name", part)
		}
	}
}

func TestTheManualIsPackedWithItsPictures(t *testing.T) {
	tree, root := fstest.MapFS{"data/sample.go": {}}, t.TempDir()
	want := []string{
		"CHANGELOG.md", "LICENSE", "README.md", "data/README.md", "data/sample.tsv", "docs/images/run.png",
		"docs/tutorial.md", "packaging/parascope.service",
	}
	for _, name := range want {
		tree[name] = &fstest.MapFile{}
	}
	files := contents{}
	err := errors.Join(os.CopyFS(root, tree), files.addManual(root))
	if got := slices.Sorted(maps.Keys(files)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCodeWithoutALicenceIsRefused(t *testing.T) {
	root := t.TempDir()
	testenv.Check(t, os.WriteFile(filepath.Join(root, "license.go"), nil, 0o644))
	if err := (contents{}).addLicencesOf(linked{Dir: root}, root); err == nil ||
		!strings.Contains(err.Error(), "no licence file") {
		t.Errorf("got %v", err)
	}
}

func TestTheSameFilesGiveTheSameArchive(t *testing.T) {
	files := contents{"a": "main.go", "b": "archive.go", "c/d": "licences.go"}
	write := func() []byte {
		path, err := files.write(t.TempDir(), "name", time.Unix(1e9, 0))
		testenv.Check(t, err)
		archive, err := os.ReadFile(path)
		testenv.Check(t, err)
		return archive
	}
	if !bytes.Equal(write(), write()) {
		t.Error("the archives differ")
	}
}

func TestAMissingFileLeavesNoArchive(t *testing.T) {
	folder := t.TempDir()
	_, err := contents{"a": "missing"}.write(folder, "name", time.Now())
	if left, _ := os.ReadDir(folder); err == nil || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}
