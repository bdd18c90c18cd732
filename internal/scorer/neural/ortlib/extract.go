package ortlib

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// visitor is called for each regular file of a package.
type visitor func(name string, content io.Reader) error

// extract copies the library, its CUDA provider and the licence into dir, without their folders.
func (f finder) extract(route route, archive, dir string) error {
	providers := []string{f.platform.sharedObject("onnxruntime_providers_shared"), f.platform.cudaProviderName()}
	hasLibrary := false
	return route.read(archive, func(name string, content io.Reader) error {
		base := path.Base(name)
		switch {
		case slices.Contains(route.licences, name):
		case path.Dir(name) != route.libraryDir:
			return nil
		case f.platform.isLibrary(base) && !hasLibrary: // One package holds it under two names.
			hasLibrary = true
		case !slices.Contains(providers, base):
			return nil
		}
		return save(filepath.Join(dir, base), content)
	})
}

func save(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

func readZip(archive string, visit visitor) error {
	wheel, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer wheel.Close()
	for _, file := range wheel.File {
		if !file.Mode().IsRegular() {
			continue
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(file.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func readTarball(archive string, visit visitor) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = visit(header.Name, entries)
		}
		if err != nil {
			return err
		}
	}
}
