package ortlib

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// nvidiaFolder, beside the library, holds the CUDA and cuDNN libraries that were fetched for it.
const nvidiaFolder = "nvidia"

// HasNVIDIADriver reports whether this process can reach an NVIDIA driver, and so whether a CUDA
// build is worth its download.
func HasNVIDIADriver() bool {
	switch thisPlatform.os {
	case "linux":
		// Not /proc/driver/nvidia, which a container sees even when it was given no GPU.
		return exists("/dev/nvidiactl") ||
			slices.ContainsFunc(append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), "/usr/lib/wsl/lib"),
				func(dir string) bool { return filepath.IsAbs(dir) && exists(filepath.Join(dir, "libcuda.so.1")) })
	case "windows":
		return exists(filepath.Join(os.Getenv("SystemRoot"), "System32", "nvcuda.dll"))
	}
	return false
}

// nvidiaDirs returns the folders of the first installation that has the provider's version of cuBLAS.
// Installations are never mixed, as cuDNN has one file name for every CUDA version.
func (f finder) nvidiaDirs(lib Library) []string {
	capi := filepath.Dir(lib.Path)
	cublas := cmp.Or(lib.needs("libcublas.so"), "*cublas*")

	installations := [][]string{{filepath.Join(capi, nvidiaFolder)}}
	ownSite := filepath.Dir(filepath.Dir(capi))
	for _, site := range append([]string{ownSite}, f.pythonSites...) {
		if f.platform.os == "windows" {
			installations = append(installations, slices.Concat(glob(site, "nvidia", "*", "bin"),
				glob(site, "nvidia", "*", "bin", "*64")), glob(site, "torch", "lib"))
		} else {
			installations = append(installations, glob(site, "nvidia", "*", "lib"))
		}
	}
	for _, toolkit := range append([]string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX")},
		glob("/usr/local/cuda*")...) {
		if filepath.IsAbs(toolkit) {
			installations = append(installations, glob(toolkit, "lib64"), glob(toolkit, "targets", "*", "lib"),
				glob(toolkit, "bin", "x64"))
		}
	}
	for _, dirs := range installations {
		if slices.ContainsFunc(dirs, func(dir string) bool { return len(glob(dir, cublas)) > 0 }) {
			return dirs
		}
	}
	return nil
}

func nvidiaLibraries(provider string) []string {
	file, err := elf.Open(provider)
	if err != nil {
		return nil
	}
	defer file.Close()
	needed, _ := file.ImportedLibraries()
	if cudnn := "libcudnn.so.9"; !slices.Contains(needed, cudnn) {
		needed = append(needed, cudnn) // newer releases open it only when attention first asks for it
	}
	return slices.DeleteFunc(needed, func(name string) bool {
		return !strings.HasPrefix(name, "libcu") && !strings.HasPrefix(name, "libnv")
	})
}

// needs returns the name, with its version, under which the CUDA provider links to a library, or "".
func (l Library) needs(prefix string) string {
	for _, name := range l.NVIDIALibraries {
		if strings.HasPrefix(name, prefix) {
			return name
		}
	}
	return ""
}

// CUDAVersion returns the major version of CUDA that the provider was built for, or 0 if its file does not say.
func (l Library) CUDAVersion() int {
	const runtime = "libcudart.so."
	version, _ := strconv.Atoi(strings.TrimPrefix(l.needs(runtime), runtime))
	return version
}
