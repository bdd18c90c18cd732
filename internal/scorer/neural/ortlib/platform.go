package ortlib

import (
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
	switch p.os {
	case "windows":
		return name + ".dll"
	case "darwin":
		return "lib" + name + ".dylib"
	}
	return "lib" + name + ".so"
}

// loaderVariable is the variable that lists folders for the dynamic loader.
func (p platform) loaderVariable() string {
	switch p.os {
	case "windows":
		return "PATH"
	case "darwin":
		return "DYLD_LIBRARY_PATH"
	}
	return "LD_LIBRARY_PATH"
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
	dirs := filepath.SplitList(os.Getenv(p.loaderVariable()))
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		dirs = append(dirs, filepath.Join(conda, "lib"))
	}
	switch p.os {
	case "windows":
	case "darwin":
		dirs = append(dirs, "/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib")
	default:
		dirs = append(dirs, "/usr/local/lib", "/usr/local/lib64", "/opt/onnxruntime/lib", "/usr/lib64", "/usr/lib")
		dirs = append(dirs, glob("/usr/lib/*-linux-*")...)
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
		if !filepath.IsAbs(prefix) {
			continue
		}
		for _, site := range slices.Concat(glob(prefix, "lib", "python3*", "*-packages"),
			glob(prefix, "Lib", "site-packages")) {
			if !slices.Contains(sites, site) {
				sites = append(sites, site)
			}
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
