package hubtest

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pageSize is small so that ordinary tests cross pages.
const pageSize = 5

var (
	apiRoute  = regexp.MustCompile(`^/api/(models|datasets)/((?:[^/]+/)??[^/]+)/(revision|tree)/([^/]+)/?(.*)$`)
	fileRoute = regexp.MustCompile(`^/(?:(datasets)/)?((?:[^/]+/)??[^/]+)/(resolve)/([^/]+)/(.+)$`)
)

func (s *Server) serveHub(w http.ResponseWriter, r *http.Request) {
	route := apiRoute.FindStringSubmatch(r.URL.EscapedPath())
	if route == nil {
		route = fileRoute.FindStringSubmatch(r.URL.EscapedPath())
	}
	if route == nil {
		http.NotFound(w, r)
		return
	}
	kind, name, action := cmp.Or(route[1], "models"), route[2], route[3]
	revision, _ := url.PathUnescape(route[4])
	file, _ := url.PathUnescape(route[5])

	s.mu.Lock()
	var found repo
	stored, exists := s.repos[kind+"/"+name]
	if exists {
		found = *stored
	}
	commit := found.revisions[revision]
	files := found.commits[commit]
	s.mu.Unlock()

	authorization := r.Header.Get("Authorization")
	allowed := authorization == "Bearer "+found.token
	// The hub answers 401 to anyone without a token, whatever the reason for refusing.
	refuse := func(status int, code string) {
		if authorization == "" {
			status = http.StatusUnauthorized
		}
		writeError(w, status, code)
	}
	switch {
	case !exists || (found.private && !allowed):
		refuse(http.StatusNotFound, "RepoNotFound")
	case found.movedTo != "":
		http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), "/"+name+"/", "/"+found.movedTo+"/", 1),
			http.StatusTemporaryRedirect)
	case commit == "":
		writeError(w, http.StatusNotFound, "RevisionNotFound")
	case action == "revision":
		writeJSON(w, map[string]any{"id": name, "sha": commit})
	case action == "tree":
		s.serveTree(w, r, files, file, found.gated && !allowed)
	case found.gated && !allowed:
		refuse(http.StatusForbidden, "GatedRepo")
	default:
		w.Header().Set("X-Repo-Commit", commit)
		s.serveFile(w, r, files, file)
	}
}

func (s *Server) serveTree(
	w http.ResponseWriter, r *http.Request, files map[string][]byte, folder string, masked bool,
) {
	query := r.URL.Query()
	recursive, _ := strconv.ParseBool(query.Get("recursive"))
	prefix := strings.TrimPrefix(folder+"/", "/")
	items := map[string]map[string]any{}
	for name, content := range files {
		rest, inside := strings.CutPrefix(name, prefix)
		if !inside {
			continue
		}
		child, _, nested := strings.Cut(rest, "/")
		if nested {
			items[prefix+child] = map[string]any{"type": "directory", "path": prefix + child, "oid": gitBlobID(nil), "size": 0}
		}
		if recursive || !nested {
			items[name] = describeFile(name, content, masked)
		}
	}
	if len(items) == 0 && folder != "" {
		writeError(w, http.StatusNotFound, "EntryNotFound")
		return
	}

	names := slices.Sorted(maps.Keys(items))
	start, _ := slices.BinarySearch(names, query.Get("cursor"))
	if names = names[start:]; len(names) > pageSize {
		query.Set("cursor", names[pageSize])
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, r.URL.EscapedPath(), query.Encode()))
		names = names[:pageSize]
	}
	page := []map[string]any{}
	for _, name := range names {
		page = append(page, items[name])
	}
	writeJSON(w, page)
}

func describeFile(name string, content []byte, masked bool) map[string]any {
	item := map[string]any{"type": "file", "path": name, "size": len(content), "oid": gitBlobID(content)}
	if inLFS(name) {
		id := lfsID(content)
		pointer := fmt.Sprintf("oid sha256:%s\nsize %d\n", id, len(content))
		if masked {
			id = strings.Repeat("*", len(id))
		}
		item["oid"] = gitBlobID([]byte(pointer))
		item["lfs"] = map[string]any{"oid": id, "size": len(content), "pointerSize": len(pointer)}
	}
	return item
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request, files map[string][]byte, name string) {
	content, ok := files[name]
	switch {
	case !ok:
		writeError(w, http.StatusNotFound, "EntryNotFound")
	case inLFS(name):
		w.Header().Set("X-Linked-Etag", strconv.Quote(lfsID(content)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, s.cdn.URL+"/"+lfsID(content)+"/"+url.PathEscape(path.Base(name)), http.StatusFound)
	default:
		w.Header().Set("ETag", strconv.Quote(gitBlobID(content)))
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}
}

func (s *Server) serveCDN(w http.ResponseWriter, r *http.Request) {
	id, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	s.mu.Lock()
	content, ok := s.lfs[id]
	s.mu.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func writeError(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Error-Code", code)
	w.WriteHeader(status)
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func inLFS(name string) bool {
	return !slices.Contains([]string{".json", ".txt", ".md"}, path.Ext(name))
}

func lfsID(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func gitBlobID(content []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return fmt.Sprintf("%x", hash.Sum(nil))
}
