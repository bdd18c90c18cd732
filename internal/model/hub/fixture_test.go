package hub_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model/hub"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/testenv"
)

const (
	repoName    = "acme/mini"
	weightsName = "model.safetensors"
	weightsSize = 100_000
)

// fixture is a stand-in hub with one model, and a client with an empty cache.
type fixture struct {
	*hubtest.Server
	t       *testing.T
	client  *hub.Client
	ref     hub.Ref
	files   map[string][]byte
	weights []byte
	commit  string
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Server: hubtest.NewServer(t), t: t, ref: hub.Ref{Repo: repoName}, weights: make([]byte, weightsSize)}
	_, _ = rand.NewChaCha8([32]byte{1}).Read(f.weights)
	f.files = map[string][]byte{
		weightsName:             f.weights,
		"config.json":           []byte("hello\n"),
		"1_Pooling/config.json": []byte(`{"mean": true}`),
		"vocab.txt":             []byte("a\nb\n"),
		"copy of vocab #1?.txt": []byte("a\nb\n"),
		"empty.txt":             {},
		"README.md":             []byte("# Mini"),
	}
	f.commit = f.AddModel(repoName, f.files)
	f.client = f.Client(t)
	return f
}

// get downloads the named files, or all.
func (f *fixture) get(names ...string) (hub.Snapshot, error) {
	return f.client.Model(f.t.Context(), f.ref, pick(names...), nil)
}

func pick(names ...string) func([]string) ([]string, error) {
	return func(files []string) ([]string, error) {
		if names == nil {
			return files, nil
		}
		return names, nil
	}
}

// mustGet is get, with a check of what arrived.
func (f *fixture) mustGet(names ...string) hub.Snapshot {
	f.t.Helper()
	snapshot, err := f.get(names...)
	testenv.Check(f.t, err)
	for _, name := range snapshot.Files {
		wantFile(f.t, filepath.Join(snapshot.Dir, name), f.files[name])
	}
	return snapshot
}

func (f *fixture) cached(path string) string {
	return filepath.Join(f.client.CacheDir, "models--acme--mini", filepath.FromSlash(path))
}

// weightRanges returns the Range header of each request for the weights' content since the last look.
func (f *fixture) weightRanges() (ranges []string) {
	for _, request := range f.Requests() {
		if request.CDN {
			ranges = append(ranges, request.Range)
		}
	}
	return ranges
}

func (f *fixture) wantRanges(want ...string) {
	f.t.Helper()
	if got := f.weightRanges(); !slices.Equal(got, want) {
		f.t.Errorf("the weights were requested with ranges %q, want %q", got, want)
	}
}

func wantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s holds %.40q (%v), want %.40q", path, got, err, want)
	}
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	testenv.Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)))
}

// wantError checks an error's sentinel, unless kind is nil, and its words.
func wantError(t *testing.T, err, kind error, phrases ...string) {
	t.Helper()
	if err == nil || (kind != nil && !errors.Is(err, kind)) {
		t.Fatalf("got %v, want an error matching %v", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q is missing from: %v", phrase, err)
		}
	}
}
