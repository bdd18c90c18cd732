package backup

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"parascope/internal/base/archive"
	"parascope/internal/base/checksum"
	"parascope/internal/base/host"
	"parascope/internal/store"
)

const maxManifestBytes = 256 << 20

// Restored says what a restore found and did.
type Restored struct {
	// Manifest is nil for a database alone, such as the copy that an upgrade keeps.
	Manifest *Manifest
	// Kept is the folder that holds the data that was replaced, if any was.
	Kept string
}

// Restore unpacks and verifies a backup, and only then puts it in the place of what the data directory holds.
func Restore(ctx context.Context, path, dir string, replace bool) (result Restored, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	result.Kept, err = store.Restore(ctx, dir, replace, store.Options{}, func(staged string) (err error) {
		if result.Manifest, err = unpackAndVerify(ctx, file, staged); err != nil {
			return fmt.Errorf("%s: %w. Nothing was replaced", path, err)
		}
		if result.Manifest == nil && !store.HasDatabase(dir) {
			return fmt.Errorf("%s is a database without its datasets and models: "+
				"restore it into the data directory that it came from", path)
		}
		return nil
	})
	return result, err
}

// Verify makes every check of Restore, in a temporary folder.
func Verify(ctx context.Context, path string) (*Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	staged, err := os.MkdirTemp("", "parascope-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(staged)
	manifest, err := unpackAndVerify(ctx, file, staged)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return manifest, nil
}

func unpackAndVerify(ctx context.Context, file io.Reader, staged string) (*Manifest, error) {
	content := bufio.NewReaderSize(file, bufferSize)
	start, err := content.Peek(archive.HeadBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("name the one file that 'dashboard backup' wrote: %w", err)
	}
	var manifest *Manifest
	switch archive.TypeOf(start) {
	case ".sqlite":
		if _, err = save(ctx, staged, store.DatabaseFile, content); err == nil {
			_, err = store.Inspect(ctx, staged)
		}
		return nil, err
	case ".gz":
		var plain io.Reader
		if plain, err = gzip.NewReader(content); err != nil {
			return nil, damaged(err)
		}
		manifest, err = unpack(ctx, plain, staged)
	case ".tar":
		manifest, err = unpack(ctx, content, staged)
	default:
		err = errors.New("this is not a backup: name a file that 'dashboard backup' wrote")
	}
	if err != nil {
		return nil, err
	}

	found, err := store.Inspect(ctx, staged)
	if err != nil {
		return nil, err
	}
	for _, name := range found.Missing {
		if !slices.Contains(manifest.Missing, name) {
			return nil, fmt.Errorf("the backup is incomplete: its database needs %s, which it does not hold", name)
		}
	}
	return manifest, store.MakeFileFolders(staged)
}

func damaged(cause error) error { return fmt.Errorf("the backup is cut short or damaged (%w)", cause) }

// unpack writes an archive's files under staged, and holds them to its manifest.
func unpack(ctx context.Context, content io.Reader, staged string) (*Manifest, error) {
	var manifest *Manifest
	found, entries := map[string]checksum.File{}, tar.NewReader(content)
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, damaged(err)
		}
		switch name := strings.TrimPrefix(entry.Name, "./"); {
		case entry.Typeflag == tar.TypeDir: // which tar adds when it packs an unpacked backup again
		case name == manifestFile:
			if err := json.NewDecoder(io.LimitReader(entries, maxManifestBytes)).Decode(&manifest); err != nil {
				return nil, damaged(fmt.Errorf("%s: %w", manifestFile, err))
			}
		default:
			if err := checkEntry(name, entry, staged); err != nil {
				return nil, err
			}
			if found[name], err = save(ctx, staged, name, entries); err != nil {
				return nil, err
			}
		}
	}
	if _, err := io.Copy(io.Discard, io.LimitReader(content, bufferSize)); err != nil { // gzip's own checksum comes last
		return nil, damaged(err)
	}
	if manifest == nil {
		return nil,
			errors.New("the archive has no " + manifestFile + ", so it is cut short or 'dashboard backup' did not write it")
	}
	return manifest, manifest.check(found)
}

func checkEntry(name string, entry *tar.Header, staged string) error {
	if clean, err := archive.CleanName(name); err != nil || clean != name || !store.IsDataPath(name) ||
		entry.Typeflag != tar.TypeReg {
		return fmt.Errorf("the archive holds %.200q, which is no file of a data directory: "+
			"'dashboard backup' did not write it, or a newer release did", entry.Name)
	}
	if disk, err := host.DiskOf(staged); err == nil && disk.Total > 0 && entry.Size > disk.Free {
		return fmt.Errorf("%s takes %s, and the disk has %s free",
			name, humanize.IBytes(uint64(entry.Size)), humanize.IBytes(uint64(disk.Free)))
	}
	return nil
}

func save(ctx context.Context, staged, name string, content io.Reader) (checksum.File, error) {
	path := filepath.Join(staged, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return checksum.File{}, err
	}
	file, err := store.OS{}.Create(path)
	if errors.Is(err, os.ErrExist) {
		return checksum.File{}, damaged(fmt.Errorf("it holds %s twice", name))
	}
	if err != nil {
		return checksum.File{}, err
	}
	saved, err := checksum.Copy(file, archive.Interruptible(ctx, content))
	if _, ours := errors.AsType[*os.PathError](err); err != nil && !ours {
		err = damaged(fmt.Errorf("%s: %w", name, err))
	}
	return saved, errors.Join(err, file.Close())
}

func (m *Manifest) check(found map[string]checksum.File) error {
	if m.Format > format {
		return fmt.Errorf("a newer release wrote this backup (format %d; this program knows %d): upgrade the program",
			m.Format, format)
	}
	for _, name := range slices.Concat([]string{store.DatabaseFile}, slices.Sorted(maps.Keys(m.Files)),
		slices.Sorted(maps.Keys(found))) {
		got, held := found[name]
		switch want, listed := m.Files[name]; {
		case !held:
			return fmt.Errorf("the backup is incomplete: it lacks %s", name)
		case !listed:
			return fmt.Errorf("the backup holds %s, which its manifest does not list", name)
		case got != want:
			return fmt.Errorf("the backup is damaged: %s does not match its checksum", name)
		}
	}
	return nil
}
