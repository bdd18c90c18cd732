package ortlib

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"parascope/internal/base/archive"
)

// libraryFiles chooses the library, its CUDA provider and the licence, without their folders.
func (f finder) libraryFiles(route route) func(name string) string {
	providers := []string{f.platform.sharedObject("onnxruntime_providers_shared"), f.platform.cudaProviderName()}
	hasLibrary := false
	return func(name string) string {
		base := path.Base(name)
		switch {
		case slices.Contains(route.licences, name):
		case path.Dir(name) != route.libraryDir:
			return ""
		case f.platform.isLibrary(base) && !hasLibrary: // One package holds it under two names.
			hasLibrary = true
		case !slices.Contains(providers, base):
			return ""
		}
		return base
	}
}

// extract unpacks a package beside its file, and moves into dir each file to which choose gives a name.
func extract(ctx context.Context, packageFile, dir string, choose func(name string) string) error {
	unpacked := packageFile + ".unpacked"
	if err := archive.Unpack(ctx, packageFile, unpacked, archive.Limits{}); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(unpacked), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if chosen := choose(name); chosen != "" {
			return moveSynced(filepath.Join(unpacked, name), filepath.Join(dir, chosen))
		}
		return nil
	})
}

func moveSynced(from, to string) error {
	file, err := os.OpenFile(from, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close(), os.Rename(from, to))
}
