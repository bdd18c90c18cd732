//go:build unix

package ortlib

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var library = fakeELF(elf.EM_X86_64)

// machine is a finder whose folders are empty, and whose PATH holds only the fake clients that a test adds.
type machine struct {
	finder
	t        *testing.T
	root, cp string
}

func setup(t *testing.T) *machine {
	cp, err := exec.LookPath("cp")
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{t: t, root: t.TempDir(), cp: cp}
	t.Setenv("PATH", m.path("bin"))
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"} {
		t.Setenv(name, "")
	}
	wheel := map[string][]byte{
		"onnxruntime/LICENSE":                            []byte("MIT"),
		"onnxruntime/__init__.py":                        nil,
		"onnxruntime/capi/libonnxruntime.so." + Version:  library,
		"onnxruntime/capi/onnxruntime_pybind11_state.so": nil,
	}
	m.finder = finder{
		platform: linux, programDir: m.path("program"), cacheDir: m.path("cache"), systemDirs: []string{m.path("system")},
	}
	m.release.wheel = pin{"some_linux", m.publish("onnxruntime.whl", packWheel(t, wheel))}
	wheel["onnxruntime/capi/libonnxruntime_providers_cuda.so"] = library
	m.release.cudaWheel = pin{"some_linux", m.publish("onnxruntime_gpu.whl", packWheel(t, wheel))}
	m.release.npm = pin{"linux/x64", m.publish("onnxruntime-node.tgz", packTarball(t, map[string][]byte{
		"package/package.json":                                nil,
		"package/script/install.js":                           nil,
		"package/bin/napi-v6/linux/x64/libonnxruntime.so.1":   library,
		"package/bin/napi-v6/linux/arm64/libonnxruntime.so.1": fakeELF(elf.EM_AARCH64),
	}))}
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) write(name string, content []byte) string {
	return writeFile(m.t, m.path(name), content)
}

func (m *machine) publish(name string, content []byte) (checksum string) {
	m.write("packages/"+name, content)
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// addClient adds a program that tells its version, and otherwise logs its arguments and runs script.
func (m *machine) addClient(name, script string) {
	m.write("bin/"+name, fmt.Appendf(nil,
		"#!/bin/sh\ncase \"$*\" in *--version) exit 0;; esac\necho \"%s $*\" >> '%s'\n%s\n", name, m.path("calls"), script))
}

// deliver is a script that saves a published package in the working folder.
func (m *machine) deliver(name string) string {
	return fmt.Sprintf("'%s' '%s' .", m.cp, m.path("packages/"+name))
}

func (m *machine) calls() []string {
	log, _ := os.ReadFile(m.path("calls"))
	return slices.Collect(strings.Lines(string(log)))
}

func (m *machine) mustFind(source string) Library {
	m.t.Helper()
	lib, err := m.find(m.t.Context())
	if err != nil || lib.Source != source {
		m.t.Fatalf("got %+v, %v; want a library %s", lib, err, source)
	}
	return lib
}

func (m *machine) wantFailure(phrases ...string) error {
	m.t.Helper()
	_, err := m.find(m.t.Context())
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			m.t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
	return err
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func packWheel(t *testing.T, files map[string][]byte) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := errors.Join(w.AddFS(asFS(files)), w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func packTarball(t *testing.T, files map[string][]byte) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipped)
	if err := errors.Join(w.AddFS(asFS(files)), w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func asFS(files map[string][]byte) fstest.MapFS {
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: content}
	}
	return folder
}
