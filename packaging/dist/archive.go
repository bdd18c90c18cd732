package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"
)

// builtAt is the time of the program's commit, so that one commit always gives the same archive.
func builtAt(build *debug.BuildInfo) time.Time {
	for _, setting := range build.Settings {
		if at, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			return at
		}
	}
	return time.Now()
}

// write makes folder/name.tar.gz, which unpacks to a folder of that name, and its checksum as sha256sum reads it.
func (c contents) write(folder, name string, at time.Time) (string, error) {
	path := filepath.Join(folder, name+".tar.gz")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	zipped := gzip.NewWriter(io.MultiWriter(file, hash))
	archive := tar.NewWriter(zipped)
	for _, entry := range slices.Sorted(maps.Keys(c)) {
		err = errors.Join(err, addFile(archive, name+"/"+entry, c[entry], at))
	}
	if err := errors.Join(err, archive.Close(), zipped.Close(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, os.WriteFile(path+".sha256", fmt.Appendf(nil, "%x  %s\n", hash.Sum(nil), filepath.Base(path)), 0o644)
}

func addFile(archive *tar.Writer, name, source string, at time.Time) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Size: info.Size(), Mode: 0o644, ModTime: at}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}
