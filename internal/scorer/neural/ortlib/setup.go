package ortlib

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// SetUpCUDA fetches the pinned GPU build into the user's cache, with the CUDA and cuDNN libraries that it needs.
// Find takes them from there. It needs no GPU, and fetches nothing that is there already.
func SetUpCUDA(ctx context.Context, notify func(message string)) (Library, error) {
	return newFinder(Options{CUDA: true, Notify: notify}).setUpCUDA(ctx)
}

func (f finder) setUpCUDA(ctx context.Context) (Library, error) {
	lib, err := f.fetch(ctx, true)
	if err != nil {
		return Library{}, fmt.Errorf("fetch ONNX Runtime's GPU build: %w", err)
	}
	lock, err := f.lock(ctx, f.buildDir(true)+".lock")
	if err != nil {
		return Library{}, err
	}
	defer lock.Close()
	dir := filepath.Join(f.buildDir(true), nvidiaFolder)
	if !exists(dir) {
		if err := f.fetchNVIDIA(ctx, dir); err != nil {
			return Library{}, err
		}
	}
	lib.LibraryDirs = []string{dir}
	return lib, nil
}

func (f finder) fetchNVIDIA(ctx context.Context, dir string) error {
	return fillWhole(dir, func(staged string) error {
		for i, wheel := range f.release.nvidia {
			news := fmt.Sprintf("Fetching %s %s with pip (%d of %d)", wheel.name, wheel.version, i+1, len(f.release.nvidia))
			route := pipRoute(wheel.name, wheel.version, wheel.pin)
			if err := f.fetchFiles(ctx, route, news, staged, wheel.choose); err != nil {
				return fmt.Errorf("fetch %s with pip: %w", wheel.name, errors.Join(ctx.Err(), err))
			}
		}
		return nil
	})
}

// choose keeps a wheel's shared libraries and its licence.
func (w nvidiaWheel) choose(name string) string {
	base := path.Base(name)
	switch {
	case path.Base(path.Dir(name)) == "licenses":
		return w.name + "-" + base
	case strings.Contains(base, ".so.") || strings.HasSuffix(base, ".dll"):
		return base
	}
	return ""
}
