package hub_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"parascope/internal/model/hub"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/testenv"
)

// helloBlob is what `git hash-object` prints for the fixture's config.json.
const helloBlob = "ce013625030ba8dba906f756967f9e9ca394464a"

func (f *fixture) weightsID() string { return fmt.Sprintf("%x", sha256.Sum256(f.weights)) }

func TestCacheHasTheStandardLayout(t *testing.T) {
	f := setup(t)
	snapshot := f.mustGet()
	if want := f.cached("snapshots/" + f.commit); snapshot.Dir != want {
		t.Errorf("got %s, want %s", snapshot.Dir, want)
	}
	wantFile(t, f.cached("refs/main"), []byte(f.commit))
	for name, blob := range map[string]string{"config.json": helloBlob, weightsName: f.weightsID()} {
		if target, err := os.Readlink(filepath.Join(snapshot.Dir, name)); target != filepath.FromSlash("../../blobs/"+blob) {
			t.Errorf("%s links to %q, %v", name, target, err)
		}
	}
}

func TestCacheWithoutSymlinks(t *testing.T) {
	f := setup(t)
	f.client.NoSymlinks = true
	if info, err := os.Lstat(filepath.Join(f.mustGet().Dir, weightsName)); err != nil || !info.Mode().IsRegular() {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestCacheFromAnotherClientIsUsed(t *testing.T) {
	f := setup(t)
	writeFile(t, f.cached("refs/main"), []byte(f.commit))
	writeFile(t, f.cached("snapshots/"+f.commit+"/"+weightsName), f.weights)
	writeFile(t, f.cached("snapshots/"+f.commit+"/1_Pooling/config.json"), f.files["1_Pooling/config.json"])
	f.client.Offline = true
	if got := f.mustGet().Files; !slices.Equal(got, []string{"1_Pooling/config.json", weightsName}) {
		t.Errorf("offline, the files are %q", got)
	}
	f.client.Offline = false
	f.mustGet()
	f.wantRanges()
}

func TestCacheSavesRequests(t *testing.T) {
	for name, c := range map[string]struct {
		arrange  func(*fixture)
		requests int
	}{
		"branch":       {func(*fixture) {}, 1},
		"commit":       {func(f *fixture) { f.ref.Revision = f.commit }, 0},
		"offline mode": {func(f *fixture) { f.client.Offline = true }, 0},
		"no network":   {func(f *fixture) { f.Close() }, 0},
		"hub down": {func(f *fixture) {
			f.Inject("/", hubtest.Always, hubtest.Status(http.StatusServiceUnavailable))
		}, 1},
		"now private": {func(f *fixture) { f.MakePrivate(repoName, "key") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			first := f.mustGet()
			f.Requests()
			c.arrange(f)
			if again := f.mustGet(); again.Dir != first.Dir || !slices.Equal(again.Files, first.Files) {
				t.Errorf("got %+v, want %+v", again, first)
			}
			if requests := f.Requests(); len(requests) != c.requests {
				t.Errorf("got requests %v, want %d", requests, c.requests)
			}
		})
	}
}

func TestPartlyCachedModelDoesNotPassForWhole(t *testing.T) {
	f := setup(t)
	f.mustGet("config.json", weightsName)
	f.Close()
	_, err := f.get()
	wantError(t, err, hub.ErrOffline, "1_Pooling/config.json of hf:acme/mini")
}

func TestFailedUpdateKeepsThePreviousSnapshot(t *testing.T) {
	for _, withListing := range []bool{true, false} {
		t.Run(fmt.Sprint("listing saved: ", withListing), func(t *testing.T) {
			f := setup(t)
			f.mustGet()
			if !withListing {
				testenv.Check(t, os.RemoveAll(f.cached("trees")))
			}
			f.AddModel(repoName, map[string][]byte{weightsName: []byte("retrained"), "config.json": f.files["config.json"]})
			f.mustGet("config.json")
			f.Inject("/resolve/", hubtest.Always, hubtest.Status(http.StatusBadGateway))
			_, err := f.get()
			wantError(t, err, hub.ErrOffline)
			f.Close()
			if got := f.mustGet(); got.Commit != f.commit || len(got.Files) != len(f.files) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestUpdateMovesTheRevision(t *testing.T) {
	f := setup(t)
	f.mustGet()
	f.files[weightsName] = []byte("retrained")
	newer := f.AddModel(repoName, f.files)
	f.mustGet(weightsName)
	wantFile(t, f.cached("refs/main"), []byte(newer))
}

func TestDamagedCacheIsRepaired(t *testing.T) {
	f := setup(t)
	f.mustGet()
	writeFile(t, f.cached("blobs/"+f.weightsID()), f.weights[:10])
	writeFile(t, f.cached("trees/"+f.commit+".json"), []byte("{"))
	writeFile(t, f.cached("refs/main"), []byte("../.."))
	testenv.Check(t, os.Remove(f.cached("blobs/"+helloBlob)))
	f.mustGet()
	wantFile(t, f.cached("refs/main"), []byte(f.commit))
}

func TestConcurrentCallsDownloadOnce(t *testing.T) {
	f := setup(t)
	var group errgroup.Group
	for range 6 {
		group.Go(func() error {
			_, err := f.get()
			return err
		})
	}
	testenv.Check(t, group.Wait())
	f.mustGet()
	f.wantRanges("")
}

func TestPythonsLockIsRespected(t *testing.T) {
	f := setup(t)
	path := filepath.Join(f.client.CacheDir, ".locks", "models--acme--mini", f.weightsID()+".lock")
	writeFile(t, path, nil)
	lock := flock.New(path)
	testenv.Check(t, lock.Lock())
	defer lock.Close()

	// vocab.txt starts after the weights, so its report shows that they are being held back.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := f.client.Model(ctx, f.ref, pick(weightsName, "vocab.txt"), func(p hub.Progress) {
		if p.File == "vocab.txt" {
			cancel()
		}
	})
	wantError(t, err, context.Canceled)
	f.wantRanges()
}
