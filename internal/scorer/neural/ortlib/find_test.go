//go:build unix

package ortlib

import (
	"debug/elf"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestSearchOrder(t *testing.T) {
	m := setup(t)
	m.addClient("pip", "exit 1")
	m.write("system/libonnxruntime.so.1.24.1", library)
	m.mustFind("installed on the system")
	m.write("cache/libonnxruntime.so", library)
	m.mustFind("in the user's cache")
	m.write("program/libonnxruntime.so", library)
	m.mustFind("beside the program")

	named := m.write("own/lib/libonnxruntime.so.1", library)
	for _, m.Path = range []string{named, m.path("own"), m.path("own/lib")} {
		if got := m.mustFind("named by --ort-lib").Path; got != named {
			t.Errorf("--ort-lib %s gave %s", m.Path, got)
		}
	}
	if calls := m.calls(); len(calls) > 0 {
		t.Errorf("a client was run: %q", calls)
	}
}

func TestNamedLibraryIsNeverReplaced(t *testing.T) {
	m := setup(t)
	m.write("program/libonnxruntime.so", library)
	for path, phrase := range map[string]string{
		m.path("absent.so"):                          "no such file",
		m.path("packages"):                           "holds no libonnxruntime.so",
		m.write("notes.txt", []byte("hello")):        "not a complete shared library",
		m.write("libonnxruntime.so.1.23.2", library): "too old",
	} {
		m.Path = path
		_ = m.wantFailure("--ort-lib "+path, phrase, "1.24 or newer")
	}
}

func TestUnfitSystemCopiesArePassedOver(t *testing.T) {
	m := setup(t)
	m.write("system/libonnxruntime.so", library)
	m.write("system/libonnxruntime.so.1.21.0", library)
	m.write("system/libonnxruntime.so.1.30.0", fakeELF(elf.EM_AARCH64))
	err := m.wantFailure("version cannot be told", "1.21.0, which is too old", "not built for",
		"pip: not installed; npm: not installed", "--ort-lib")
	if !errors.Is(err, ErrNotFound) {
		t.Errorf("%v is not ErrNotFound", err)
	}
	m.write("system/libonnxruntime.so.1.31.0", library)
	if got := m.mustFind("installed on the system").Version; got != "1.31.0" {
		t.Errorf("got version %s", got)
	}
}

func TestSystemIncludesTheActivePythonButNoRelativeFolder(t *testing.T) {
	m := setup(t)
	m.write("venv/lib/python3.13/site-packages/marker", nil)
	t.Setenv("VIRTUAL_ENV", m.path("venv"))
	t.Setenv("LD_LIBRARY_PATH", ".::"+m.path("own"))
	dirs := linux.systemDirs(pythonSites())
	if dirs[0] != m.path("own") || !slices.Contains(dirs, m.path("venv/lib/python3.13/site-packages/onnxruntime/capi")) {
		t.Errorf("got %q", dirs)
	}
}

func TestCUDA(t *testing.T) {
	m := setup(t)
	m.CUDA = true
	m.write("program/libonnxruntime.so", library)
	m.addClient("pip", "echo 'ERROR: no route'; exit 1")
	if lib := m.mustFind("beside the program"); lib.CUDA || !strings.Contains(lib.WhyNoCUDA, "no route") {
		t.Errorf("without a CUDA build: got %+v", lib)
	}

	m.addClient("pip", m.deliver("onnxruntime_gpu.whl"))
	m.pythonSites = []string{m.path("site1"), m.path("site2")}
	m.write("site1/nvidia/cudnn/lib/libcudnn.so.9", nil)
	m.write("site2/nvidia/cudnn/lib/libcudnn.so.9", nil)
	m.write("site2/nvidia/cu13/lib/libcublas.so.13", nil)
	lib := m.mustFind("fetched with pip")
	if want := []string{m.path("site2/nvidia/cu13/lib"), m.path("site2/nvidia/cudnn/lib")}; !lib.CUDA ||
		lib.WhyNoCUDA != "" || !slices.Equal(lib.LibraryDirs, want) {
		t.Errorf("got %+v", lib)
	}
	if calls := m.calls(); !strings.Contains(calls[1], "onnxruntime-gpu=="+Version) {
		t.Errorf("got calls %q", calls)
	}
	m.mustFind("in the user's cache")

	m.Path = m.path("program")
	if lib := m.mustFind("named by --ort-lib"); lib.CUDA || !strings.Contains(lib.WhyNoCUDA, "--ort-lib") {
		t.Errorf("with a CPU build named: got %+v", lib)
	}
}
