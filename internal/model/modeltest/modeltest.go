// Package modeltest gives tests tiny models with seeded weights, which reference/model_tiny.py makes.
//
// The usual ones are "bert-cross" (labels not_equivalent and equivalent), "bert-bi", "bert-headless", "bert-nan"
// (whose logits are NaN) and "onnx-cross". They take any text, but their scores mean nothing.
package modeltest

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed testdata
var testdata embed.FS

// Tiny returns a fresh temporary copy of the named model.
func Tiny(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	source, err := fs.Sub(testdata, "testdata/"+name)
	if err == nil {
		err = os.CopyFS(dir, source)
	}
	if err != nil {
		t.Fatalf("copy the tiny model %q: %v", name, err)
	}
	return dir
}

// Expected holds PyTorch's scores for the tiny models.
type Expected struct {
	Pairs  [][2]string
	Scores map[string][]float64 // by model, one for each pair
}

// PyTorch returns the scores that PyTorch gives.
func PyTorch(t testing.TB) Expected {
	t.Helper()
	var expected Expected
	data, err := testdata.ReadFile("testdata/expected.json")
	if err == nil {
		err = json.Unmarshal(data, &expected)
	}
	if err != nil {
		t.Fatal(err)
	}
	return expected
}

// EditJSON sets keys of the object in a JSON file, which it creates if need be. A nil value removes its key.
func EditJSON(t testing.TB, path string, changes map[string]any) {
	t.Helper()
	object := map[string]any{}
	if data, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(data, &object); err != nil {
			t.Fatal(err)
		}
	}
	maps.Copy(object, changes)
	maps.DeleteFunc(object, func(_ string, value any) bool { return value == nil })
	data, err := json.Marshal(object)
	if err == nil {
		err = os.WriteFile(path, data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// HubSnapshot lays a model's files out as the Hugging Face cache does, and returns the folder of links to them.
// Weights lie in the store that all repositories share, as huggingface_hub 2.8 keeps them.
func HubSnapshot(t testing.TB, dir string) string {
	t.Helper()
	repo := filepath.Join(t.TempDir(), "models--owner--name")
	snapshot := filepath.Join(repo, "snapshots", "0123abcd")
	blob := "b"
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		link := filepath.Join(snapshot, name)
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return errors.Join(os.MkdirAll(link, 0o755), os.MkdirAll(filepath.Join(repo, "blobs"), 0o755))
		}
		blob += "0"
		target, err := filepath.Rel(filepath.Dir(link), filepath.Join(repo, "blobs", blob))
		stored := filepath.Join(repo, "blobs", blob)
		if strings.Contains(entry.Name(), "model") {
			shared := filepath.Join("..", "..", "blobs", blob, "hash")
			err = errors.Join(err, os.Symlink(shared, stored))
			stored = filepath.Join(repo, "blobs", shared)
		}
		return errors.Join(err, os.MkdirAll(filepath.Dir(stored), 0o755), os.Rename(filepath.Join(dir, name), stored),
			os.Symlink(target, link))
	})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}
