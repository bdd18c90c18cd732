package ortlib

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

// platform is a GOOS and a GOARCH.
type platform struct{ os, arch string }

var thisPlatform = platform{runtime.GOOS, runtime.GOARCH}

func (p platform) String() string { return p.os + "-" + p.arch }

func (p platform) libraryName() string { return p.sharedObject("onnxruntime") }

func (p platform) cudaProviderName() string { return p.sharedObject("onnxruntime_providers_cuda") }

func (p platform) sharedObject(name string) string {
	return fmt.Sprintf(p.conventions().fileName, name)
}

// conventions says how an operating system keeps shared libraries.
type conventions struct {
	fileName       string   // with %s for the library's name
	loaderVariable string   // lists folders for the dynamic loader
	dirs           []string // patterns for the usual folders
	readVersion    func(file io.ReaderAt, arch string) (string, error)
}

func (p platform) conventions() conventions {
	switch p.os {
	case "windows":
		return conventions{"%s.dll", "PATH", nil, readPE}
	case "darwin":
		dirs := []string{"/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"}
		return conventions{"lib%s.dylib", "DYLD_LIBRARY_PATH", dirs, readMachO}
	}
	dirs := []string{
		"/usr/local/lib", "/usr/local/lib64", "/opt/onnxruntime/lib", "/usr/lib64", "/usr/lib", "/usr/lib/*-linux-*",
	}
	return conventions{"lib%s.so", "LD_LIBRARY_PATH", dirs, readELF}
}

var versionInName = regexp.MustCompile(`(?:\.\d+)+`)

// isLibrary accepts the main library's name with or without a version in it.
func (p platform) isLibrary(name string) bool {
	return versionInName.ReplaceAllString(name, "") == p.libraryName()
}

func (p platform) librariesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if p.isLibrary(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// systemDirs lists where the loader, package managers and Python keep the library.
func (p platform) systemDirs(pythonSites []string) []string {
	dirs := filepath.SplitList(os.Getenv(p.conventions().loaderVariable))
	dirs = append(dirs, filepath.Join(os.Getenv("CONDA_PREFIX"), "lib"))
	for _, pattern := range p.conventions().dirs {
		dirs = append(dirs, glob(pattern)...)
	}
	for _, site := range pythonSites {
		dirs = append(dirs, filepath.Join(site, "onnxruntime", "capi"))
	}
	// A relative entry would load code from whichever folder the user happens to be in.
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// pythonSites lists the site-packages folders of the active environment, the Python on PATH and the user, without
// running Python.
func pythonSites() []string {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	for _, name := range []string{"python3", "python"} {
		if python, err := exec.LookPath(name); err == nil {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)), filepath.Dir(python))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	prefixes = append(prefixes, "/usr/local")

	var sites []string
	for _, prefix := range prefixes {
		if filepath.IsAbs(prefix) {
			sites = slices.Concat(sites, glob(prefix, "lib", "python3*", "*-packages"), glob(prefix, "Lib", "site-packages"))
		}
	}
	return sites
}

func glob(parts ...string) []string {
	matches, _ := filepath.Glob(filepath.Join(parts...))
	return matches
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
