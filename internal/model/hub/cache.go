package hub

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	treeFormat       = 1
	lockPollInterval = 100 * time.Millisecond
	// Shared caches are narrowed by the umask alone, as Python's are.
	dirMode  = 0o777
	fileMode = 0o666
)

// cache is one repository's part of the standard cache:
//
//	models--owner--name/blobs/<checksum>
//	models--owner--name/refs/<revision>             holds a commit
//	models--owner--name/snapshots/<commit>/<path>   links to a blob
//	models--owner--name/trees/<commit>.json         lists the commit's files
//	.locks/models--owner--name/<checksum>.lock
type cache struct {
	dir, lockDir string
	noSymlinks   bool
}

type treeFile struct {
	FormatVersion int     `json:"format_version"`
	Files         listing `json:"files"`
}

func (c *Client) cacheOf(ref Ref) (cache, error) {
	if c.CacheDir == "" {
		return cache{}, errors.New("no folder is set for Hugging Face downloads: set HF_HUB_CACHE")
	}
	root, err := filepath.Abs(c.CacheDir)
	name := ref.kind() + "s--" + strings.ReplaceAll(ref.Repo, "/", "--")
	return cache{filepath.Join(root, name), filepath.Join(root, ".locks", name), c.NoSymlinks}, err
}

func (c cache) blobPath(file entry) string    { return filepath.Join(c.dir, "blobs", file.checksum()) }
func (c cache) treePath(commit string) string { return filepath.Join(c.dir, "trees", commit+".json") }

func (c cache) refPath(revision string) string {
	return filepath.Join(c.dir, "refs", revision)
}

func (c cache) snapshotPath(commit, name string) string {
	return filepath.Join(c.dir, "snapshots", commit, name)
}

// commit returns the cached snapshot that the revision last stood for, or "".
func (c cache) commit(revision string) string {
	commit := revision
	if saved, err := os.ReadFile(c.refPath(revision)); err == nil {
		commit = strings.TrimSpace(string(saved))
	}
	if !commitPattern.MatchString(commit) {
		return ""
	}
	if _, err := os.Stat(c.snapshotPath(commit, "")); err != nil {
		return ""
	}
	return commit
}

// saveCommit and saveTree only spare later requests, so a read-only cache may refuse them.
func (c cache) saveCommit(revision, commit string) {
	if revision != commit && c.commit(revision) != commit {
		_ = writeAtomically(c.refPath(revision), strings.NewReader(commit))
	}
}

func (c cache) saveTree(commit string, files listing) {
	if text, err := json.Marshal(treeFile{treeFormat, files}); err == nil && files.verifiable() {
		_ = writeAtomically(c.treePath(commit), bytes.NewReader(text))
	}
}

// tree returns the saved listing of a commit, or nil.
func (c cache) tree(commit string) listing {
	var tree treeFile
	text, err := os.ReadFile(c.treePath(commit))
	if err != nil || json.Unmarshal(text, &tree) != nil || tree.FormatVersion != treeFormat || !tree.Files.verifiable() {
		return nil
	}
	maps.DeleteFunc(tree.Files, func(name string, _ entry) bool { return !staysInside(name) })
	return tree.Files
}

// present lists what a snapshot holds, with sizes only.
func (c cache) present(commit string) listing {
	files := listing{}
	snapshot := os.DirFS(c.snapshotPath(commit, ""))
	_ = fs.WalkDir(snapshot, ".", func(name string, _ fs.DirEntry, _ error) error {
		if info, err := fs.Stat(snapshot, name); err == nil && info.Mode().IsRegular() {
			files[name] = entry{Size: info.Size()}
		}
		return nil
	})
	return files
}

func hasSize(path string, size int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == size
}

// lock waits for the blob's lock, which Python takes too.
func (c cache) lock(ctx context.Context, file entry) (io.Closer, error) {
	if err := os.MkdirAll(c.lockDir, dirMode); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(c.lockDir, file.checksum()+".lock"), flock.SetPermissions(fileMode))
	// Some network file systems have no locks. The checksum still catches two writers meeting there.
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	return lock, nil
}

// link puts a blob into a snapshot.
func (c cache) link(commit, name string, file entry) error {
	path, blob := c.snapshotPath(commit, name), c.blobPath(file)
	if hasSize(path, file.Size) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := filepath.Rel(filepath.Dir(path), blob)
	if err != nil {
		return err
	}
	if (!c.noSymlinks && os.Symlink(target, path) == nil) || os.Link(blob, path) == nil {
		return nil
	}
	content, err := os.Open(blob)
	if err != nil {
		return err
	}
	defer content.Close()
	return writeAtomically(path, content)
}

func writeAtomically(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	temp, err := os.OpenFile(path+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, content)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
