// Package ortlib finds the ONNX Runtime shared library, or fetches it through the user's pip or npm.
// It never loads the library.
package ortlib

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotFound means that no usable library is on the machine and none could be fetched.
var ErrNotFound = errors.New("ONNX Runtime was not found")

// Options says which library is wanted.
type Options struct {
	Path string // --ort-lib: a library or its folder. If set, nothing else is tried
	// CUDA asks for a build with the CUDA provider. If none can be had, Find returns a CPU build and says why.
	CUDA    bool
	NoFetch bool                 // look only, and download nothing
	Notify  func(message string) // hears of downloads and waits; may be nil
}

// Library is a library that fits this machine, as far as can be told without loading it.
type Library struct {
	Path        string   // absolute
	Source      string   // where it was found, in words
	Version     string   // empty if the file does not say
	CUDA        bool     // the CUDA provider lies beside it
	WhyNoCUDA   string   // set when Options.CUDA could not be met
	LibraryDirs []string // folders with NVIDIA's libraries, for the loader's path of the process that loads it
	// NVIDIALibraries are the file names that the CUDA provider needs, where its file says.
	NVIDIALibraries []string
}

// Find looks at Options.Path, beside the program, in the user's cache and in the system, and then fetches a library
// into the cache.
func Find(ctx context.Context, options Options) (Library, error) {
	return newFinder(options).find(ctx)
}

func newFinder(options Options) finder {
	sites := pythonSites()
	f := finder{
		Options: options, platform: thisPlatform, release: releases[thisPlatform],
		systemDirs: thisPlatform.systemDirs(sites), pythonSites: sites,
	}
	if program, err := os.Executable(); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			f.programDir = filepath.Dir(program)
		}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		f.cacheDir = filepath.Join(cache, "parascope")
	}
	return f
}

// finder holds all that Find learns from the machine. Folders are empty where unknown.
type finder struct {
	Options
	platform             platform
	release              release
	programDir, cacheDir string
	systemDirs           []string
	pythonSites          []string
}

func (f finder) find(ctx context.Context) (Library, error) {
	lib, err := f.locate(ctx)
	if err != nil {
		return Library{}, err
	}
	if lib.CUDA && f.CUDA {
		lib.NVIDIALibraries = nvidiaLibraries(filepath.Join(filepath.Dir(lib.Path), f.platform.cudaProviderName()))
		lib.LibraryDirs = f.nvidiaDirs(lib)
	}
	return lib, nil
}

func (f finder) locate(ctx context.Context) (Library, error) {
	if f.Path != "" {
		return f.named()
	}
	found, skipped := f.installed()
	var whyNoCUDA string
	if f.CUDA {
		if i := slices.IndexFunc(found, func(lib Library) bool { return lib.CUDA }); i >= 0 {
			return found[i], nil
		}
		lib, err := f.fetch(ctx, true)
		if err == nil || ctx.Err() != nil {
			return lib, err
		}
		whyNoCUDA = fmt.Sprintf("no CUDA build of ONNX Runtime was found or fetched (%v); "+
			"install onnxruntime-gpu and name its library with --ort-lib", err)
	}
	if len(found) == 0 {
		lib, err := f.fetch(ctx, false)
		if ctx.Err() != nil {
			return Library{}, ctx.Err()
		}
		if err != nil {
			return Library{}, f.notFound(err, skipped)
		}
		found = append(found, lib)
	}
	found[0].WhyNoCUDA = whyNoCUDA
	return found[0], nil
}

// named checks the library, or the folder, that the user gave.
func (f finder) named() (Library, error) {
	path, err := filepath.Abs(f.Path)
	if err != nil {
		return Library{}, err
	}
	paths := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		paths = slices.Concat(f.platform.librariesIn(path), f.platform.librariesIn(filepath.Join(path, "lib")),
			f.platform.librariesIn(filepath.Join(path, "capi")))
	}
	problem := fmt.Errorf("the folder holds no %s", f.platform.libraryName())
	for _, path := range paths {
		var lib Library
		if lib, problem = f.platform.inspect(path, "named by --ort-lib"); problem == nil {
			if f.CUDA && !lib.CUDA {
				lib.WhyNoCUDA = fmt.Sprintf("the library named by --ort-lib has no %s beside it; name a GPU build, "+
					"or leave the flag out", f.platform.cudaProviderName())
			}
			return lib, nil
		}
	}
	return Library{}, fmt.Errorf("--ort-lib %s: %w; name the %s of ONNX Runtime %s or newer, "+
		"or leave the flag out to have one fetched", f.Path, problem, f.platform.libraryName(), oldestVersion)
}

// installed returns the usable libraries, best first, and what is wrong with the others.
func (f finder) installed() (found []Library, skipped []string) {
	seen := map[string]bool{}
	look := func(source string, needsVersion bool, dirs ...string) {
		for _, dir := range dirs {
			for _, path := range f.platform.librariesIn(dir) {
				target, _ := filepath.EvalSymlinks(path)
				if seen[target] {
					continue
				}
				seen[target] = true
				lib, err := f.platform.inspect(path, source)
				if err == nil && needsVersion && lib.Version == "" {
					err = errors.New("its version cannot be told")
				}
				if err != nil {
					skipped = append(skipped, fmt.Sprintf("%s (%v)", path, err))
					continue
				}
				found = append(found, lib)
			}
		}
	}
	look("beside the program", false, f.programDir)
	if f.cacheDir != "" {
		look(sourceCache, false, f.buildDir(false), f.buildDir(true), f.cacheDir)
	}
	look("installed on the system", true, f.systemDirs...)
	return found, skipped
}

const sourceCache = "in the user's cache"

func (f finder) notFound(cause error, skipped []string) error {
	step := "Install pip or npm and try again with a network, or download"
	if f.release.wheel.sha256 == "" {
		step = "Install or build"
	}
	passedOver := ""
	if len(skipped) > 0 {
		passedOver = " Passed over: " + strings.Join(skipped, ", ") + "."
	}
	return fmt.Errorf("%w, and none was fetched: %w.%s "+
		"%s ONNX Runtime %s or newer (https://onnxruntime.ai) and name its %s with --ort-lib",
		ErrNotFound, cause, passedOver, step, oldestVersion, f.platform.libraryName())
}

func (f finder) notify(message string) {
	if f.Notify != nil {
		f.Notify(message)
	}
}
