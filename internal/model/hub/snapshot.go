package hub

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Snapshot is a repository at one commit, in the cache.
type Snapshot struct {
	Dir    string // may hold more than Files; its entries are usually symbolic links into the cache
	Commit string
	Files  []string // what was chosen, sorted, with forward slashes
}

// repository is one call's view of a repository: on the hub and in the cache.
type repository struct {
	client *Client
	ref    Ref
	hub    *url.URL
	http   *http.Client
	cache  cache
}

func (c *Client) open(ref Ref) (*repository, error) {
	if err := ref.validate(); err != nil {
		return nil, fmt.Errorf("%q cannot be downloaded: %w", ref, err)
	}
	hub, err := url.Parse(c.endpoint())
	if err != nil || hub.Host == "" || (hub.Scheme != "https" && hub.Scheme != "http") {
		return nil, fmt.Errorf("HF_ENDPOINT is not a web address: set it to one such as %s, or unset it", defaultEndpoint)
	}
	if strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fail(ErrForbidden,
			"the Hugging Face token holds a space or another character that no token has: copy it into HF_TOKEN again")
	}
	cache, err := c.cacheOf(ref)
	return &repository{c, ref, hub, &http.Client{Transport: tokenTransport{hub, c.Token}}, cache}, err
}

// Model downloads the files that choose picks from the sorted list of the repository's files.
// An error from choose is returned as it is. progress may be nil.
//
// When the hub cannot be had, the cache answers. A second call sees the same files if its
// Revision is the first call's Commit, and then needs the network only for files that are missing.
func (c *Client) Model(
	ctx context.Context, ref Ref, choose func(files []string) ([]string, error), progress func(Progress),
) (Snapshot, error) {
	if ref.Dataset {
		return Snapshot{}, fmt.Errorf("%s is a dataset file: name a model as hf:owner/name", ref)
	}
	r, err := c.open(ref)
	if err != nil {
		return Snapshot{}, err
	}

	previous := r.cache.commit(ref.revision())
	commit := previous
	var files listing
	var hubErr error
	if !c.Offline {
		var latest string
		if latest, files, hubErr = r.listModel(ctx, previous); hubErr == nil {
			commit = latest
		}
	}
	if ctx.Err() != nil {
		return Snapshot{}, ctx.Err()
	}
	fromCache := c.Offline || hubErr != nil
	if fromCache {
		if commit == "" {
			return Snapshot{}, r.notCached(ref.String(), hubErr)
		}
		// The saved listing tells a file that was never downloaded from one that the model does not have.
		if files = r.cache.tree(commit); files == nil {
			files = r.cache.present(commit)
		}
	}

	chosen, err := choose(slices.Sorted(maps.Keys(files)))
	if err != nil {
		return Snapshot{}, err
	}
	chosen = slices.Compact(slices.Sorted(slices.Values(chosen)))
	missing, err := r.plan(commit, files, chosen)
	if err != nil {
		return Snapshot{}, err
	}
	if fromCache && len(missing) > 0 {
		return Snapshot{}, r.notCached(r.describe(missing[0]), hubErr)
	}
	if err := r.download(ctx, commit, files, missing, progress); err != nil {
		return Snapshot{}, err
	}
	// The previous snapshot stays the offline one until this one has weights: callers look at config.json first.
	if previous == "" || files.coversWeights(chosen) {
		r.cache.saveCommit(ref.revision(), commit)
	}
	return Snapshot{Dir: r.cache.snapshotPath(commit, ""), Commit: commit, Files: chosen}, nil
}

// listModel returns the revision's commit and files. cached is the commit that the cache could fall back on.
func (r *repository) listModel(ctx context.Context, cached string) (commit string, files listing, err error) {
	attempts := attemptsGiven(cached != "")
	if commit = cached; commit != r.ref.revision() {
		if commit, err = r.resolve(ctx, attempts); err != nil {
			return "", nil, err
		}
	}
	if files = r.cache.tree(commit); files != nil {
		return commit, files, nil
	}
	if files, _, err = r.list(ctx, attempts, commit, "", true); err != nil {
		return "", nil, err
	}
	r.cache.saveTree(commit, files)
	return commit, files, nil
}

// attemptsGiven does not keep the user waiting for retries when the cache can answer.
func attemptsGiven(cached bool) int {
	if cached {
		return 1
	}
	return maxAttempts
}

// DatasetFile downloads one file of a dataset and returns its path in the cache, which ends in the file's own name.
// When the hub cannot be had, the cache answers. progress may be nil.
func (c *Client) DatasetFile(ctx context.Context, ref Ref, progress func(Progress)) (string, error) {
	ref.Dataset = true
	r, err := c.open(ref)
	if err != nil {
		return "", err
	}

	var commit string
	var files listing
	if commit = r.cache.commit(ref.revision()); commit != "" {
		files = r.cache.present(commit)
	}
	_, cached := files[ref.Path]
	switch {
	case c.Offline && !cached:
		return "", r.notCached(ref.String(), nil)
	case c.Offline, cached && commit == ref.revision():
	default:
		latest, listed, folders, err := r.listFolder(ctx, attemptsGiven(cached), path.Dir(ref.Path))
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if err != nil && !cached {
			return "", r.notCached(ref.String(), err)
		}
		if err == nil {
			if _, ok := listed[ref.Path]; !ok {
				return "", r.noSuchFile(listed, folders)
			}
			commit, files = latest, listed
		}
	}

	missing, err := r.plan(commit, files, []string{ref.Path})
	if err != nil {
		return "", err
	}
	if err := r.download(ctx, commit, files, missing, progress); err != nil {
		return "", err
	}
	r.cache.saveCommit(ref.revision(), commit)
	return r.cache.snapshotPath(commit, ref.Path), nil
}

// listFolder lists one folder only, as a dataset may have a million files.
func (r *repository) listFolder(
	ctx context.Context, attempts int, folder string,
) (commit string, files listing, folders []string, err error) {
	if commit, err = r.resolve(ctx, attempts); err != nil {
		return "", nil, nil, err
	}
	if folder == "." {
		folder = ""
	}
	files, folders, err = r.list(ctx, attempts, commit, folder, false)
	return commit, files, folders, err
}

func (r *repository) noSuchFile(files listing, folders []string) error {
	const shown = 12
	if slices.Contains(folders, r.ref.Path) {
		return fail(ErrNotFound, "%q is a folder of the dataset %s: name one file in it, from %s",
			r.ref.Path, r.ref.Repo, r.page())
	}
	names := slices.Sorted(maps.Keys(files))
	for _, folder := range folders {
		names = append(names, folder+"/")
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more at %s", len(names)-shown, r.page()))
	}
	return fail(ErrNotFound, "the dataset %s has no file %q: choose from %s",
		r.ref.Repo, r.ref.Path, strings.Join(names, ", "))
}

func (r *repository) describe(name string) string {
	if r.ref.Dataset {
		return r.ref.String()
	}
	return fmt.Sprintf("%s of %s", name, r.ref)
}
