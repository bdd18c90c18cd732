// Package hubtest gives tests public models from the real hub, and a local stand-in for the hub.
package hubtest

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model/hub"
	"parascope/internal/testenv"
)

// Model returns the folder, in the standard cache, of a public model with its safetensors weights,
// or with onnx/model.onnx if it has none. The folder is shared: do not write to it.
func Model(t testing.TB, repo string) string {
	t.Helper()
	return fetch(t, repo, runnableFiles)
}

// Files is like Model, but downloads only those of the named files that the repository has.
func Files(t testing.TB, repo string, names ...string) string {
	t.Helper()
	return fetch(t, repo, func(files []string) []string {
		return slices.DeleteFunc(files, func(file string) bool { return !slices.Contains(names, file) })
	})
}

func fetch(t testing.TB, repo string, choose func(files []string) []string) string {
	t.Helper()
	ref, err := hub.ParseModel(repo)
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := hub.FromEnv().Model(t.Context(), ref, func(files []string) ([]string, error) {
		return choose(files), nil
	}, nil)
	for _, outOfReach := range []error{hub.ErrOffline, hub.ErrNotFound, hub.ErrForbidden, hub.ErrGated} {
		if errors.Is(err, outOfReach) {
			testenv.Unavailable(t, "%v", err)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return snapshot.Dir
}

var unusedExtensions = []string{".md", ".bin", ".pt", ".pth", ".ckpt", ".pkl", ".h5", ".tflite", ".msgpack", ".ot"}

func runnableFiles(files []string) []string {
	hasSafetensors := slices.ContainsFunc(files, func(file string) bool { return path.Ext(file) == ".safetensors" })
	return slices.DeleteFunc(files, func(file string) bool {
		if strings.Contains(path.Base(file), ".onnx") {
			return hasSafetensors || !strings.HasPrefix(file, "onnx/model.onnx")
		}
		return slices.Contains(unusedExtensions, path.Ext(file)) ||
			strings.HasPrefix(file, "openvino/") || strings.HasPrefix(file, "coreml/")
	})
}
