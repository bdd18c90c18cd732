// Package backup writes a data directory to one tar archive, and brings it back.
package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"parascope/internal/base/archive"
	"parascope/internal/base/checksum"
	"parascope/internal/store"
)

const (
	// manifestFile comes last, so an archive that was cut short anywhere lacks it.
	manifestFile = "manifest.json"
	format       = 1
	bufferSize   = 1 << 20
)

// Manifest says what a backup holds.
type Manifest struct {
	Format    int                      `json:"format"`
	Program   string                   `json:"program"`
	Schema    int64                    `json:"schema"`
	CreatedAt time.Time                `json:"created_at"`
	Files     map[string]checksum.File `json:"files"`
	// Missing lists the files that rows name, but that the data directory had already lost.
	Missing []string `json:"missing,omitempty"`
}

// Write backs up a data directory, which a server may be using. The file at path appears whole or not at all.
// It is compressed unless its name ends in .tar.
func Write(ctx context.Context, dir, path, program string) (Manifest, error) {
	scratch, err := os.MkdirTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-")
	if err != nil {
		return Manifest{}, err
	}
	defer os.RemoveAll(scratch)
	manifest := Manifest{Format: format, Program: program, CreatedAt: store.Now(), Files: map[string]checksum.File{}}
	snapshot, err := store.TakeSnapshot(ctx, dir, scratch)
	if err != nil {
		return manifest, err
	}
	defer snapshot.Close()
	manifest.Schema, manifest.Missing = snapshot.Schema, snapshot.Missing

	var disk store.OS
	staged := filepath.Join(scratch, "archive")
	err = store.WriteSynced(disk, staged, func(file io.Writer) error {
		buffered := bufio.NewWriterSize(file, bufferSize)
		if strings.EqualFold(filepath.Ext(path), ".tar") {
			return cmp.Or(manifest.pack(ctx, buffered, snapshot.Files), buffered.Flush())
		}
		compressed, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // fails only for an unknown level
		return cmp.Or(manifest.pack(ctx, compressed, snapshot.Files), compressed.Close(), buffered.Flush())
	})
	if err != nil {
		return manifest, err
	}
	if err := disk.Rename(staged, path); err != nil {
		return manifest, err
	}
	return manifest, disk.Sync(filepath.Dir(path))
}

// pack writes the files, records them in the manifest, and writes that.
func (m *Manifest) pack(ctx context.Context, w io.Writer, files []store.SnapshotFile) error {
	entries := tar.NewWriter(w)
	begin := func(name string, size int64) error {
		return entries.WriteHeader(&tar.Header{
			Name: name, Size: size, Mode: 0o600, ModTime: m.CreatedAt.Truncate(time.Second),
		})
	}
	for _, file := range files {
		info, err := file.Stat()
		if err == nil {
			err = begin(file.Path, info.Size())
		}
		if err == nil {
			m.Files[file.Path], err = checksum.Copy(entries, archive.Interruptible(ctx, file))
		}
		if err != nil {
			return fmt.Errorf("backing up %s: %w", file.Path, err)
		}
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if err == nil {
		err = begin(manifestFile, int64(len(text)))
	}
	if err == nil {
		_, err = entries.Write(text)
	}
	if err != nil {
		return err
	}
	return entries.Close()
}
