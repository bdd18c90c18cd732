//go:build unix

package ortlib

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSetUpCUDAFetchesAllOrNothingAndOnce(t *testing.T) {
	m := setup(t)
	m.CUDA = true
	for _, name := range []string{"cublas", "cudnn"} {
		checksum := m.publish("nvidia_"+name+".whl", packWheel(t, map[string][]byte{
			"nvidia/lib/lib" + name + ".so.9": {1}, "nvidia/lib/static.a": {2}, "nvidia/__init__.py": {3},
			"x.dist-info/licenses/LICENSE": {4},
		}))
		m.release.nvidia = append(m.release.nvidia, nvidiaWheel{"nvidia-" + name, "9.1", pin{"some_linux", checksum}})
	}
	pipWith := func(cudnn string) {
		m.addClient("pip", `case "$*" in *cublas==9.1) `+m.deliver("nvidia_cublas.whl")+`;; *cudnn==9.1) `+cudnn+`;; *) `+
			m.deliver("onnxruntime_gpu.whl")+`;; esac`)
	}

	pipWith("echo cut short > nvidia_cudnn.whl")
	if _, err := m.setUpCUDA(t.Context()); err == nil ||
		!strings.Contains(err.Error(), "fetch nvidia-cudnn with pip: nvidia_cudnn.whl was discarded") {
		t.Fatalf("got %v", err)
	}
	if left := glob(m.buildDir(true), "nvidia*"); len(left) > 0 {
		t.Errorf("a failure left %q", left)
	}

	pipWith(m.deliver("nvidia_cudnn.whl"))
	for range 2 {
		if _, err := m.setUpCUDA(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if calls := m.calls(); len(calls) != 5 {
		t.Errorf("got calls %q", calls)
	}
	dir := filepath.Join(m.buildDir(true), "nvidia")
	wantEntries(t, dir, "libcublas.so.9", "libcudnn.so.9", "nvidia-cublas-LICENSE", "nvidia-cudnn-LICENSE")
	if lib := m.mustFind(sourceCache); !slices.Equal(lib.LibraryDirs, []string{dir}) {
		t.Errorf("found %+v", lib)
	}
}
