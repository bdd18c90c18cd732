package ortlib

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// HasNVIDIADriver reports whether this process can reach an NVIDIA driver, and so whether a CUDA build is worth its download.
func HasNVIDIADriver() bool {
	switch thisPlatform.os {
	case "linux":
		// Not /proc/driver/nvidia, which a container sees even when it was given no GPU.
		return exists("/dev/nvidiactl") || exists("/usr/lib/wsl/lib/libcuda.so.1")
	case "windows":
		return exists(filepath.Join(os.Getenv("SystemRoot"), "System32", "nvcuda.dll"))
	}
	return false
}

// nvidiaDirs returns the folders of the first installation that has the provider's version of cuBLAS.
// Installations are never mixed, as cuDNN has one file name for every CUDA version.
func (f finder) nvidiaDirs(library string) []string {
	capi := filepath.Dir(library)
	cublas := neededCUBLAS(filepath.Join(capi, f.platform.cudaProviderName()))

	var installations [][]string
	ownSite := filepath.Dir(filepath.Dir(capi))
	for _, site := range append([]string{ownSite}, f.pythonSites...) {
		if f.platform.os == "windows" {
			installations = append(installations, slices.Concat(glob(site, "nvidia", "*", "bin"), glob(site, "nvidia", "*", "bin", "*64")), glob(site, "torch", "lib"))
		} else {
			installations = append(installations, glob(site, "nvidia", "*", "lib"))
		}
	}
	for _, toolkit := range append([]string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX")}, glob("/usr/local/cuda*")...) {
		if filepath.IsAbs(toolkit) {
			installations = append(installations, glob(toolkit, "lib64"), glob(toolkit, "targets", "*", "lib"), glob(toolkit, "bin", "x64"))
		}
	}
	for _, dirs := range installations {
		if slices.ContainsFunc(dirs, func(dir string) bool { return len(glob(dir, cublas)) > 0 }) {
			return dirs
		}
	}
	return nil
}

// neededCUBLAS returns the name of the cuBLAS library that a provider needs, or a pattern for any.
func neededCUBLAS(provider string) string {
	if file, err := elf.Open(provider); err == nil {
		defer file.Close()
		needed, _ := file.ImportedLibraries()
		if i := slices.IndexFunc(needed, func(name string) bool { return strings.HasPrefix(name, "libcublas.so") }); i >= 0 {
			return needed[i]
		}
	}
	return "*cublas*"
}
