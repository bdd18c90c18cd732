package ortlib

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"parascope/internal/base/archive"
	"parascope/internal/base/checksum"
)

const lockPollInterval = 200 * time.Millisecond

// buildDir is the folder of a fetched build. It appears whole or not at all.
func (f finder) buildDir(cuda bool) string {
	name := Version + "-" + f.platform.String()
	if cuda {
		name += "-cuda"
	}
	return filepath.Join(f.cacheDir, "onnxruntime", name)
}

// FetchPinned fetches the pinned CPU build into cacheDir, whatever the machine has, for passing on to others.
// It takes only the wheel, since the npm package lacks the licence's text. The licences lie beside the library.
func FetchPinned(ctx context.Context, cacheDir string, notify func(message string)) (Library, error) {
	f := newFinder(Options{Notify: notify})
	f.cacheDir, f.release.npm = cacheDir, pin{}
	return f.fetch(ctx, false)
}

func (f finder) fetch(ctx context.Context, cuda bool) (Library, error) {
	routes := f.release.routes(cuda)
	switch {
	case len(routes) == 0:
		return Library{}, fmt.Errorf("there is no such package of version %s for %s", Version, f.platform)
	case f.NoFetch:
		return Library{}, errors.New("downloading was not asked for")
	case f.cacheDir == "":
		return Library{}, errors.New("this user has no cache folder, as HOME is not set")
	}
	dir := f.buildDir(cuda)
	lock, err := f.lock(ctx, dir+".lock")
	if err != nil {
		return Library{}, err
	}
	defer lock.Close()
	if lib, err := f.inspectBuild(dir, sourceCache, cuda); err == nil {
		return lib, nil // Another process fetched it meanwhile.
	}

	var problems []string
	for _, route := range routes {
		err := f.fetchBy(ctx, route, dir, cuda)
		if err == nil {
			return f.inspectBuild(dir, "fetched with "+route.client, cuda)
		}
		if ctx.Err() != nil {
			return Library{}, ctx.Err()
		}
		problems = append(problems, route.client+": "+err.Error())
	}
	return Library{}, errors.New(strings.Join(problems, "; "))
}

func (f finder) lock(ctx context.Context, path string) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("the cache folder cannot be written to (%w)", err)
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		f.notify("Waiting for another download of ONNX Runtime to finish")
		_, err = lock.TryLockContext(ctx, lockPollInterval)
	}
	return lock, err
}

func (f finder) inspectBuild(dir, source string, cuda bool) (Library, error) {
	paths := f.platform.librariesIn(dir)
	if len(paths) == 0 {
		return Library{}, fmt.Errorf("the package holds no %s", f.platform.libraryName())
	}
	lib, err := f.platform.inspect(paths[0], source)
	if err == nil && cuda && !lib.CUDA {
		return Library{}, fmt.Errorf("the package holds no %s", f.platform.cudaProviderName())
	}
	return lib, err
}

// fetchBy fills dir by one route.
func (f finder) fetchBy(ctx context.Context, route route, dir string, cuda bool) error {
	return fillWhole(dir, func(staged string) error {
		news := fmt.Sprintf("Fetching %s %s with %s into %s (once only)", route.pkg, Version, route.client, dir)
		if err := f.fetchFiles(ctx, route, news, staged, f.libraryFiles(route)); err != nil {
			return err
		}
		_, err := f.inspectBuild(staged, "", cuda)
		return err
	})
}

// fetchFiles moves into dir each file of a package to which choose gives a name.
func (f finder) fetchFiles(ctx context.Context, route route, news, dir string, choose func(name string) string) error {
	downloads := dir + ".download"
	if err := os.MkdirAll(downloads, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(downloads)
	client, err := route.findClient(ctx, downloads)
	if err != nil {
		return err
	}
	f.notify(news)
	packageFile, err := route.download(ctx, client, downloads)
	if err != nil {
		return err
	}
	return extract(ctx, packageFile, dir, choose)
}

// fillWhole makes dir whole or not at all, from what fill puts in staged.
// The caller holds the lock, so what is in the work folder is from a killed run.
func fillWhole(dir string, fill func(staged string) error) error {
	work := dir + ".partial"
	staged := filepath.Join(work, "unpacked")
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(staged, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := fill(staged); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(staged, dir)
}

// download has a client save the package in dir, and returns its file if that has the pinned checksum.
func (r route) download(ctx context.Context, client []string, dir string) (string, error) {
	if err := run(ctx, dir, slices.Concat(client, r.args)); err != nil {
		return "", err
	}
	firstWord, _, _ := strings.Cut(r.pkg, "-")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), firstWord) })
	if i < 0 {
		return "", errors.New("reported success but saved no package")
	}
	file := filepath.Join(dir, entries[i].Name())
	got, err := checksum.Of(file)
	if err == nil && got.SHA256 != r.sha256 {
		return "", fmt.Errorf("%s was discarded, as its SHA-256 is %s and its maker's package has %s "+
			"(check the mirror that the client is set to use)", entries[i].Name(), got.SHA256, r.sha256)
	}
	return file, err
}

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
