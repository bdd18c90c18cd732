package hub_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model/hub"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/testenv"
)

func TestModelListsEveryPageAndDownloadsTheChoice(t *testing.T) {
	f := setup(t)
	var listed []string
	var last hub.Progress
	snapshot, err := f.client.Model(t.Context(), f.ref, func(files []string) ([]string, error) {
		listed = files
		return []string{weightsName, "config.json", weightsName}, nil
	}, func(p hub.Progress) {
		if p.Done < last.Done || p.Done > p.Total {
			t.Errorf("progress went from %+v to %+v", last, p)
		}
		last = p
	})
	testenv.Check(t, err)
	if want := slices.Sorted(maps.Keys(f.files)); !slices.Equal(listed, want) {
		t.Errorf("listed %q, want %q", listed, want)
	}
	if snapshot.Commit != f.commit || !slices.Equal(snapshot.Files, []string{"config.json", weightsName}) {
		t.Errorf("got %+v", snapshot)
	}
	if entries, _ := os.ReadDir(snapshot.Dir); len(entries) != 2 {
		t.Errorf("the snapshot holds %v", entries)
	}
	if want := int64(weightsSize + len("hello\n")); last.Done != want || last.Total != want {
		t.Errorf("progress ended at %+v, want %d", last, want)
	}
}

func TestModelRefusesABadChoice(t *testing.T) {
	f := setup(t)
	own := errors.New("no weights")
	if _, err := f.client.Model(t.Context(), f.ref, func([]string) ([]string, error) {
		return nil, own
	}, nil); !errors.Is(err, own) || err.Error() != own.Error() {
		t.Errorf("choose's error came back as %v", err)
	}
	_, err := f.get("absent.json")
	wantError(t, err, hub.ErrNotFound, "absent.json")

	f.client.MaxBytes = weightsSize
	_, err = f.get()
	wantError(t, err, hub.ErrTooLarge, "98 KiB", "--max-upload")
	f.wantRanges()
	f.mustGet(weightsName)
}

func TestModelFollowsRevisionsAndRenames(t *testing.T) {
	f := setup(t)
	f.mustGet()
	f.Requests()
	f.files["config.json"] = []byte("newer")
	newer := f.AddModelRevision(repoName, "refs/pr/1", f.files)
	f.ref.Revision = "refs/pr/1"
	if got := f.mustGet().Commit; got != newer {
		t.Errorf("got commit %s, want %s", got, newer)
	}
	f.wantRanges() // Both commits share the weights' blob.

	f.Redirect("mini", repoName)
	f.ref.Repo = "mini"
	f.mustGet()
}

func TestRefusalsAreToldApart(t *testing.T) {
	badToken := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("X-Error-Message", "Invalid credentials in Authorization header")
		w.WriteHeader(http.StatusUnauthorized)
	}
	for name, c := range map[string]struct {
		arrange func(*fixture)
		kind    error
		phrase  string
	}{
		"missing": {func(f *fixture) { f.ref.Repo = "acme/typo" }, hub.ErrNotFound, "check the spelling"},
		"private": {func(f *fixture) { f.MakePrivate(repoName, "key") }, hub.ErrNotFound, "HF_TOKEN"},
		"private to other": {func(f *fixture) { f.MakePrivate(repoName, "key"); f.client.Token = "other" }, hub.ErrNotFound,
			"use a token that may"},
		"wrong revision": {func(f *fixture) { f.ref.Revision = "v9" }, hub.ErrNotFound, `no revision "v9"`},
		"gated":          {func(f *fixture) { f.Gate(repoName, "key") }, hub.ErrGated, "accept its terms at http"},
		"gated to other": {func(f *fixture) { f.Gate(repoName, "key"); f.client.Token = "other" }, hub.ErrGated,
			"no access yet"},
		"revoked token": {func(f *fixture) { f.Inject("/", 1, badToken); f.client.Token = "old" }, hub.ErrForbidden,
			"did not accept your token"},
		"mistyped token": {func(f *fixture) { f.client.Token = "a b" }, hub.ErrForbidden, "holds a space"},
		"blocked": {func(f *fixture) {
			f.Inject("/", 1, hubtest.Status(http.StatusForbidden))
		}, hub.ErrForbidden, "403"},
		"down": {func(f *fixture) { f.Inject("/", hubtest.Always, hubtest.Status(http.StatusBadGateway)) },
			hub.ErrOffline, "502"},
		"no network":   {func(f *fixture) { f.Close() }, hub.ErrOffline, "check the network"},
		"offline mode": {func(f *fixture) { f.client.Offline = true }, hub.ErrOffline, "unset HF_HUB_OFFLINE"},
		"sign-in page": {func(f *fixture) { f.Inject("/", hubtest.Always, answer("<html>")) }, hub.ErrOffline,
			"did not answer as"},
		"commit as a path": {func(f *fixture) { f.Inject("/revision/", 1, answer(`{"sha": "../../x"}`)) }, nil,
			"named no commit"},
		"bad endpoint":     {func(f *fixture) { f.client.Endpoint = "mirror" }, nil, "HF_ENDPOINT is not a web address"},
		"unchecked ref":    {func(f *fixture) { f.ref.Revision = "../x" }, nil, "cannot be a branch"},
		"unwritable cache": {func(f *fixture) { writeFile(f.t, f.cached("blobs"), nil) }, nil, "set HF_HUB_CACHE"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			c.arrange(f)
			_, err := f.get(weightsName)
			wantError(t, err, c.kind, c.phrase)
		})
	}
}

func answer(body string) hubtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = io.WriteString(w, body) }
}

func TestTokenGoesOnlyToTheHub(t *testing.T) {
	f := setup(t)
	f.Gate(repoName, "key")
	_, err := f.get("config.json")
	wantError(t, err, hub.ErrGated)
	f.Requests()

	f.client.Token = "key"
	f.mustGet()
	sent := map[bool][]string{}
	for _, request := range f.Requests() {
		sent[request.CDN] = slices.Compact(append(sent[request.CDN], request.Authorization))
	}
	if !slices.Equal(sent[false], []string{"Bearer key"}) || !slices.Equal(sent[true], []string{""}) {
		t.Errorf("the hub got %q, and the file host got %q", sent[false], sent[true])
	}
}

func TestNextPageIsAskedOfTheEndpoint(t *testing.T) {
	f := setup(t)
	other := hubtest.NewServer(t)
	f.Inject("/tree/", 1, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Link", fmt.Sprintf(`<%s/api?recursive=true&cursor=v>; rel="next"`, other.URL))
		_, _ = io.WriteString(w, "[]")
	})
	if got := f.mustGet().Files; !slices.Equal(got, []string{"vocab.txt"}) || len(other.Requests()) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestListedPathsCannotLeaveTheCache(t *testing.T) {
	f := setup(t)
	f.Inject("/tree/", 1, answer(`[
		{"type": "file", "path": "../../../../escape.txt", "size": 6, "oid": "ce013625030ba8dba906f756967f9e9ca394464a"},
		{"type": "file", "path": "/escape.txt", "size": 6, "oid": "ce013625030ba8dba906f756967f9e9ca394464a"},
		{"type": "file", "path": "..\\escape.txt", "size": 6, "oid": "ce013625030ba8dba906f756967f9e9ca394464a"},
		{"type": "file", "path": "config.json", "size": 6, "oid": "../../escape"}]`))
	_, err := f.client.Model(t.Context(), f.ref, func(files []string) ([]string, error) {
		if !slices.Equal(files, []string{"config.json"}) {
			t.Errorf("listed %q", files)
		}
		return files, nil
	}, nil)
	wantError(t, err, nil, "no checksum for config.json")
	if entries, _ := os.ReadDir(f.client.CacheDir); len(entries) > 0 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestDatasetFile(t *testing.T) {
	f := setup(t)
	files := map[string][]byte{"README.md": {}, "en/test set.tsv": []byte("a\tb\t1\n")}
	for i := range 20 {
		files[fmt.Sprintf("en/part-%02d.parquet", i)] = []byte{byte(i)}
	}
	commit := f.AddDataset("acme/pairs", files)
	get := func(path string) (string, error) {
		return f.client.DatasetFile(t.Context(), hub.Ref{Repo: "acme/pairs", Dataset: true, Path: path}, nil)
	}
	check := func() {
		t.Helper()
		path, err := get("en/test set.tsv")
		if want := filepath.Join(f.client.CacheDir, "datasets--acme--pairs", "snapshots", commit, "en",
			"test set.tsv"); err != nil || path != want {
			t.Fatalf("got %s, %v; want %s", path, err, want)
		}
		wantFile(t, path, files["en/test set.tsv"])
	}
	check()
	if requests := fmt.Sprint(f.Requests()); strings.Contains(requests, "parquet") {
		t.Errorf("other files were requested: %s", requests)
	}

	for path, phrase := range map[string]string{
		"test.tsv": "choose from README.md, en/", "en": "is a folder", "en/test.tsv": "en/part-11.parquet, 9 more",
		"fr/test.tsv": `has no "fr"`,
	} {
		_, err := get(path)
		wantError(t, err, hub.ErrNotFound, phrase)
	}

	files["en/test set.tsv"] = []byte("a\tb\t0\n")
	commit = f.AddDataset("acme/pairs", files)
	check()
	f.Gate("acme/pairs", "key")
	_, err := get("en/part-00.parquet")
	wantError(t, err, hub.ErrGated, "/datasets/acme/pairs")

	f.Close()
	for _, f.client.Offline = range []bool{false, true} {
		check()
		_, err := get("en/part-00.parquet")
		wantError(t, err, hub.ErrOffline, "part-00.parquet")
	}
}
