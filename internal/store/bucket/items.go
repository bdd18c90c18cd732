package bucket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gocloud.dev/blob"

	"parascope/internal/base/checksum"
)

// An item is a file or a folder, named as in "models/HASH". Its manifest lies under that name in manifestFolder, and
// is written last and deleted first, so an item with a manifest is whole.
const manifestFolder = "manifests/"

// ErrDamaged says that what the bucket gave is not what was stored.
var ErrDamaged = errors.New("does not match its checksum")

// Manifest lists an item's files by their slash-separated paths in it. An item that is one file has the path ".".
type Manifest map[string]checksum.File

// Manifest returns the list of an item's files, or an error that matches fs.ErrNotExist.
func (b *Bucket) Manifest(ctx context.Context, item string) (files Manifest, err error) {
	content, err := b.Read(ctx, manifestFolder+item)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", item, err)
	}
	leadsOut := func(name string) bool { return !filepath.IsLocal(name) }
	if json.Unmarshal(content, &files) != nil || len(files) == 0 ||
		slices.ContainsFunc(slices.Collect(maps.Keys(files)), leadsOut) {
		return nil, fmt.Errorf("the manifest of %s in %s %w", item, b, ErrDamaged)
	}
	return files, nil
}

// Put stores a local file or folder. An item that is there already keeps its files, and gains those that it lacks.
func (b *Bucket) Put(ctx context.Context, item, local string) error {
	files, err := b.Manifest(ctx, item)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrDamaged) {
		files, err = Manifest{}, nil
	}
	if err != nil {
		return err
	}
	present, err := b.List(ctx, item)
	if err != nil {
		return err
	}
	err = filepath.WalkDir(local, func(from string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(local, from)
		if err != nil {
			return err
		}
		name = filepath.ToSlash(name)
		object, there := present[path.Join(item, name)]
		if file, listed := files[name]; !listed || !there || file.Bytes != object.Bytes {
			files[name], err = b.upload(ctx, path.Join(item, name), from)
		}
		return err
	})
	if err != nil {
		return err
	}
	content, err := json.Marshal(files)
	if err != nil {
		return err
	}
	return b.Write(ctx, manifestFolder+item, content)
}

func (b *Bucket) upload(ctx context.Context, key, from string) (checksum.File, error) {
	source, err := os.Open(from)
	if err != nil {
		return checksum.File{}, err
	}
	defer source.Close()
	watch := b.watchProgress(ctx)
	defer watch.stop()
	w, err := b.objects.NewWriter(watch.ctx, key, &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return checksum.File{}, b.explain(err)
	}
	file, err := checksum.Copy(io.MultiWriter(w, watch), source)
	if err != nil {
		watch.cancel(err) // or Close would store the part that was read
	}
	return file, watch.explain(errors.Join(err, w.Close()))
}

// Download writes one file of an item to w, and then fails if it was not the file that the manifest describes.
func (b *Bucket) Download(ctx context.Context, item, name string, want checksum.File, w io.Writer) error {
	key, watch := path.Join(item, name), b.watchProgress(ctx)
	defer watch.stop()
	source, err := b.objects.NewReader(watch.ctx, key, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", key, watch.explain(err))
	}
	defer source.Close()
	got, err := checksum.Copy(io.MultiWriter(w, watch), io.LimitReader(explainingReader{source, watch}, want.Bytes+1))
	if err == nil && got != want {
		return fmt.Errorf("%s in %s %w: restore it from a backup, or delete its dataset or model and add that again",
			key, b, ErrDamaged)
	}
	return err
}

// explainingReader tells a failure to read from the bucket apart from one to write to the disk.
type explainingReader struct {
	source io.Reader
	watch  *watchdog
}

func (e explainingReader) Read(into []byte) (int, error) {
	n, err := e.source.Read(into)
	if err == nil || err == io.EOF {
		return n, err
	}
	return n, e.watch.explain(err)
}

// Verify reads a whole item, and returns its size.
func (b *Bucket) Verify(ctx context.Context, item string) (bytes int64, err error) {
	files, err := b.Manifest(ctx, item)
	for name, file := range files {
		if err := b.Download(ctx, item, name, file, io.Discard); err != nil {
			return 0, err
		}
		bytes += file.Bytes
	}
	return bytes, err
}

// Delete removes an item, whole or not.
func (b *Bucket) Delete(ctx context.Context, item string) error {
	if err := b.Remove(ctx, manifestFolder+item); err != nil {
		return err
	}
	objects, err := b.List(ctx, item)
	for key := range objects {
		if key == item || strings.HasPrefix(key, item+"/") {
			if err := b.Remove(ctx, key); err != nil {
				return err
			}
		}
	}
	return err
}

// Items returns the names in a folder of which anything is stored, and for each whether it is whole.
func (b *Bucket) Items(ctx context.Context, folder string) (map[string]bool, error) {
	objects, err := b.List(ctx, folder+"/")
	if err != nil {
		return nil, err
	}
	manifests, err := b.List(ctx, manifestFolder+folder+"/")
	whole := map[string]bool{}
	for key := range manifests {
		whole[path.Base(key)] = false
	}
	for key := range objects {
		name, _, _ := strings.Cut(strings.TrimPrefix(key, folder+"/"), "/")
		_, whole[name] = manifests[manifestFolder+folder+"/"+name]
	}
	return whole, err
}
