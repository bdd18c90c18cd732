package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	maxAnswerBytes = 32 << 20
	maxPages       = 200 // of 1,000 files each
)

// entry describes one file, in the form of huggingface_hub's trees/<commit>.json.
type entry struct {
	Size      int64  `json:"size"`
	BlobID    string `json:"blob_id"`
	LFSSHA256 string `json:"lfs_sha256,omitempty"`
	LFSSize   int64  `json:"lfs_size,omitempty"`
	XetHash   string `json:"xet_hash,omitempty"`
}

// listing maps slash-separated paths to files.
type listing map[string]entry

var checksumPattern = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// checksum is also the name of the file's blob.
func (e entry) checksum() string { return cmp.Or(e.LFSSHA256, e.BlobID) }

// verifiable is false where the hub masks a checksum, as it does for a gated repository.
func (e entry) verifiable() bool { return e.Size >= 0 && checksumPattern.MatchString(e.checksum()) }

func (l listing) verifiable() bool {
	for _, file := range l {
		if !file.verifiable() {
			return false
		}
	}
	return true
}

// coversWeights reports whether names include a file in LFS, or the listing has none.
func (l listing) coversWeights(names []string) bool {
	inLFS := func(name string) bool { return l[name].LFSSHA256 != "" }
	return slices.ContainsFunc(names, inLFS) || !slices.ContainsFunc(slices.Collect(maps.Keys(l)), inLFS)
}

// resolve asks which commit the revision stands for.
func (r *repository) resolve(ctx context.Context) (string, error) {
	if r.commit == r.ref.revision() {
		return r.commit, nil
	}
	var info struct{ SHA string }
	if _, err := r.getJSON(ctx, r.api("revision/"+url.PathEscape(r.ref.revision())), "", &info); err != nil {
		return "", err
	}
	if !commitPattern.MatchString(info.SHA) {
		return "", fmt.Errorf("the hub named no commit for %s: check that %s has files, "+
			"and that HF_ENDPOINT is a Hugging Face hub", r.ref, r.page())
	}
	return info.SHA, nil
}

// list returns the files in a folder ("" is the top) at a commit, and the names of its subfolders.
// It leaves out any path that could leave the cache.
func (r *repository) list(
	ctx context.Context, commit, folder string, recursive bool,
) (files listing, folders []string, err error) {
	address := strings.TrimSuffix(r.api("tree/"+commit+"/"+escapePath(folder)), "/")
	query := fmt.Sprintf("recursive=%t&expand=false", recursive)
	files = listing{}
	for range maxPages {
		var page []struct {
			Type, Path, OID, XetHash string
			Size                     int64
			LFS                      struct {
				OID  string
				Size int64
			}
		}
		header, err := r.getJSON(ctx, address+"?"+query, folder, &page)
		if err != nil {
			return nil, nil, err
		}
		for _, item := range page {
			switch {
			case !staysInside(item.Path):
			case item.Type == "file":
				files[item.Path] = entry{cmp.Or(item.LFS.Size, item.Size), item.OID, item.LFS.OID, item.LFS.Size, item.XetHash}
			case item.Type == "directory":
				folders = append(folders, item.Path)
			}
		}
		// Only the cursor is taken from the link: a mirror's links point at the hub behind it.
		next := nextPageQuery.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
		if next == nil {
			return files, folders, nil
		}
		query = next[1]
	}
	return nil, nil, fmt.Errorf("the list of files of %s runs past %d pages: "+
		"download what you need with `hf download` and give its path", r.ref, maxPages)
}

var nextPageQuery = regexp.MustCompile(`<[^>?]*\?([^>]*)>\s*;\s*rel="?next\b`)

func (r *repository) getJSON(ctx context.Context, address, folder string, into any) (header http.Header, err error) {
	err = r.retry(ctx, r.attempts, func() (bool, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, r.MetadataTimeout, fmt.Errorf("no answer in %s", r.MetadataTimeout))
		defer cancel()
		resp, err := r.get(ctx, address, folder, nil)
		if err != nil {
			return false, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
		if err != nil {
			return false, networkError(ctx, err)
		}
		if err := json.Unmarshal(body, into); err != nil {
			// Usually a guest network's sign-in page, so it counts as being offline.
			err = fmt.Errorf("%s did not answer as a Hugging Face hub does", resp.Request.URL.Host)
			return false, &transientError{error: err}
		}
		header = resp.Header
		return false, nil
	})
	return header, err
}

func (r *repository) api(route string) string {
	return fmt.Sprintf("%s/api/%ss/%s/%s", r.Endpoint, r.ref.kind(), r.ref.Repo, route)
}

// page is the repository's address for messages, without any password that the endpoint holds.
func (r *repository) page() string {
	return r.hub.Scheme + "://" + r.hub.Host + r.hub.Path + r.pagePath()
}

func (r *repository) pagePath() string {
	if r.ref.Dataset {
		return "/datasets/" + r.ref.Repo
	}
	return "/" + r.ref.Repo
}

func escapePath(path string) string {
	return strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}
