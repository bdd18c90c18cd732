package hub

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	Client // with its defaults filled in
	ref    Ref
	hub    *url.URL
	cache  cache

	// commit and files are what the cache has for the revision, until the hub has answered.
	commit string
	files  listing
	// attempts is for each question about the repository. It is 1 if the cache can answer, to spare the user the wait.
	attempts int

	meter        meter
	loginExpired bool // so there is no Token
}

func (c *Client) open(ctx context.Context, ref Ref, progress func(Progress)) (*repository, error) {
	if err := ref.validate(); err != nil {
		return nil, fmt.Errorf("%q cannot be downloaded: %w", ref, err)
	}
	r := &repository{Client: *c, ref: ref, attempts: maxAttempts}
	r.meter.report, r.meter.done = progress, map[string]int64{}
	r.Endpoint = strings.TrimRight(cmp.Or(c.Endpoint, defaultEndpoint), "/")
	r.MetadataTimeout, r.StallTimeout = cmp.Or(c.MetadataTimeout, defaultTimeout), cmp.Or(c.StallTimeout, defaultTimeout)
	hub, err := url.Parse(r.Endpoint)
	if err != nil || hub.Host == "" || (hub.Scheme != "https" && hub.Scheme != "http") {
		return nil, fmt.Errorf("HF_ENDPOINT is not a web address: set it to one such as %s, or unset it", defaultEndpoint)
	}
	if c.Token == "" && c.TokenFile != "" {
		r.useSavedToken(ctx)
	}
	if strings.ContainsFunc(r.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fail(ErrForbidden,
			"the Hugging Face token holds a space or another character that no token has: copy it into HF_TOKEN again")
	}
	if r.cache, err = c.cacheOf(ref); err != nil {
		return nil, err
	}
	r.hub, r.commit = hub, r.cache.commit(ref.revision())
	return r, nil
}

// Model downloads the files that choose picks from the sorted list of the repository's files.
// An error from choose is returned as it is. progress may be nil.
//
// When the hub cannot be had, the cache answers. A second call sees the same files if its
// Revision is the first call's Commit, and then needs the network only for files that are missing.
func (c *Client) Model(
	ctx context.Context, ref Ref, choose func(files []string) ([]string, error), progress func(Progress),
) (Snapshot, error) {
	r, err := c.open(ctx, ref, progress)
	if err != nil {
		return Snapshot{}, err
	}

	wasCached := r.commit != ""
	if wasCached {
		r.attempts = 1
	}
	var hubErr error
	if !c.Offline {
		hubErr = r.listModel(ctx)
	}
	if ctx.Err() != nil {
		return Snapshot{}, ctx.Err()
	}
	fromCache := c.Offline || hubErr != nil
	if fromCache {
		if !wasCached {
			return Snapshot{}, r.notCached(ref.String(), hubErr)
		}
		// The saved listing tells a file that was never downloaded from one that the model does not have.
		if r.files = r.cache.tree(r.commit); r.files == nil {
			r.files = r.cache.present(r.commit)
		}
	}

	chosen, err := choose(slices.Sorted(maps.Keys(r.files)))
	if err != nil {
		return Snapshot{}, err
	}
	chosen = slices.Compact(slices.Sorted(slices.Values(chosen)))
	missing, err := r.plan(chosen...)
	if err != nil {
		return Snapshot{}, err
	}
	if fromCache && len(missing) > 0 {
		return Snapshot{}, r.notCached(r.describe(missing[0]), hubErr)
	}
	if err := r.download(ctx, missing); err != nil {
		return Snapshot{}, err
	}
	// The previous snapshot stays the offline one until this one has weights: callers look at config.json first.
	if !wasCached || r.files.coversWeights(chosen) {
		r.cache.saveCommit(ref.revision(), r.commit)
	}
	return Snapshot{Dir: r.cache.snapshotPath(r.commit, ""), Commit: r.commit, Files: chosen}, nil
}

// listModel sets the commit and its files, or changes nothing.
func (r *repository) listModel(ctx context.Context) error {
	commit, err := r.resolve(ctx)
	if err != nil {
		return err
	}
	files := r.cache.tree(commit)
	if files == nil {
		if files, _, err = r.list(ctx, commit, "", true); err != nil {
			return err
		}
		r.cache.saveTree(commit, files)
	}
	r.commit, r.files = commit, files
	return nil
}

// DatasetFile downloads one file of a dataset and returns its path in the cache, which ends in the file's own name.
// When the hub cannot be had, the cache answers. progress may be nil.
func (c *Client) DatasetFile(ctx context.Context, ref Ref, progress func(Progress)) (string, error) {
	r, err := c.open(ctx, ref, progress)
	if err != nil {
		return "", err
	}

	if r.commit != "" {
		r.files = r.cache.present(r.commit)
	}
	_, cached := r.files[ref.Path]
	if cached {
		r.attempts = 1
	}
	switch {
	case c.Offline && !cached:
		return "", r.notCached(ref.String(), nil)
	case c.Offline, cached && r.commit == ref.revision():
	default:
		folders, err := r.listFolder(ctx)
		switch _, listed := r.files[ref.Path]; {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case err != nil && !cached:
			return "", r.notCached(ref.String(), err)
		case !listed:
			return "", r.noSuchFile(folders)
		}
	}

	missing, err := r.plan(ref.Path)
	if err != nil {
		return "", err
	}
	if err := r.download(ctx, missing); err != nil {
		return "", err
	}
	r.cache.saveCommit(ref.revision(), r.commit)
	return r.cache.snapshotPath(r.commit, ref.Path), nil
}

// listFolder is listModel for only the folder of a dataset's file, as a dataset may have a million files.
// It returns the subfolders.
func (r *repository) listFolder(ctx context.Context) ([]string, error) {
	commit, err := r.resolve(ctx)
	if err != nil {
		return nil, err
	}
	folder, _ := path.Split(r.ref.Path)
	files, folders, err := r.list(ctx, commit, strings.TrimSuffix(folder, "/"), false)
	if err == nil {
		r.commit, r.files = commit, files
	}
	return folders, err
}

func (r *repository) noSuchFile(folders []string) error {
	const shown = 12
	if slices.Contains(folders, r.ref.Path) {
		return fail(ErrNotFound, "%q is a folder of the dataset %s: name one file in it, from %s",
			r.ref.Path, r.ref.Repo, r.page())
	}
	names := slices.Sorted(maps.Keys(r.files))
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
