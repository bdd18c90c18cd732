package hubtest

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"parascope/internal/model/hub"
)

// Server is a local stand-in for the hub. Like the real one, it lists files in pages,
// and redirects to a second host for files in LFS: here, all but .json, .txt and .md files.
type Server struct {
	URL string // for Client.Endpoint or HF_ENDPOINT

	t        testing.TB
	hub, cdn *httptest.Server

	mu       sync.Mutex
	repos    map[string]*repo // by "models/owner/name" or "datasets/owner/name"
	lfs      map[string][]byte
	faults   []*injection
	requests []Request
}

type repo struct {
	revisions      map[string]string // to commits
	commits        map[string]map[string][]byte
	gated, private bool
	token          string
	movedTo        string
}

// Request is what the server remembers of one request.
type Request struct {
	Path, Range, Authorization string
	CDN                        bool // it went to the second host
}

// NewServer starts an empty hub, which stops with the test.
func NewServer(t testing.TB) *Server {
	s := &Server{t: t, repos: map[string]*repo{}, lfs: map[string][]byte{}}
	s.cdn = httptest.NewServer(s.observed(true, s.serveCDN))
	s.hub = httptest.NewServer(s.observed(false, s.serveHub))
	s.URL = s.hub.URL
	t.Cleanup(s.Close)
	return s
}

// Close stops the server, so that its clients are without a network.
func (s *Server) Close() {
	for _, server := range []*httptest.Server{s.hub, s.cdn} {
		server.CloseClientConnections()
		server.Close()
	}
}

// Client returns a client of this server with an empty cache, no token and short pauses between retries.
func (s *Server) Client(t testing.TB) *hub.Client {
	return &hub.Client{Endpoint: s.URL, CacheDir: t.TempDir(), RetryDelay: time.Millisecond}
}

// AddModel makes files the main branch of a model, and returns the commit. Earlier commits remain.
func (s *Server) AddModel(repo string, files map[string][]byte) string {
	return s.commit("models/"+repo, "main", files)
}

// AddModelRevision is like AddModel for another branch or tag.
func (s *Server) AddModelRevision(repo, revision string, files map[string][]byte) string {
	return s.commit("models/"+repo, revision, files)
}

// AddModelDir is like AddModel with the files of a folder.
func (s *Server) AddModelDir(repo, dir string) string {
	s.t.Helper()
	files := map[string][]byte{}
	folder := os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return s.AddModel(repo, files)
}

// AddDataset makes files the main branch of a dataset, and returns the commit.
func (s *Server) AddDataset(repo string, files map[string][]byte) string {
	return s.commit("datasets/"+repo, "main", files)
}

// Gate lets anyone list a repository that was added before, and only token download from it.
func (s *Server) Gate(name, token string) {
	s.change(name, func(r *repo) { r.gated, r.token = true, token })
}

// MakePrivate hides a repository that was added before from all but token.
func (s *Server) MakePrivate(name, token string) {
	s.change(name, func(r *repo) { r.private, r.token = true, token })
}

// Redirect makes old a former name of a model.
func (s *Server) Redirect(old, current string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repos["models/"+old] = &repo{movedTo: current}
}

// Requests returns the requests since the last call, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) change(name string, apply func(*repo)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kind := range []string{"models/", "datasets/"} {
		if r := s.repos[kind+name]; r != nil {
			apply(r)
			return
		}
	}
	s.t.Fatalf("the stand-in hub has no repository %s: add it first", name)
}

func (s *Server) commit(key, revision string, files map[string][]byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	hash := sha1.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintln(hash, name, gitBlobID(files[name]))
		if inLFS(name) {
			s.lfs[lfsID(files[name])] = files[name]
		}
	}
	commit := hex.EncodeToString(hash.Sum(nil))
	if s.repos[key] == nil {
		s.repos[key] = &repo{revisions: map[string]string{}, commits: map[string]map[string][]byte{}}
	}
	r := s.repos[key]
	r.revisions[revision], r.revisions[commit], r.commits[commit] = commit, commit, maps.Clone(files)
	return commit
}

// observed records each request, and passes it through the fault that is due, if any.
func (s *Server) observed(cdn bool, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, Request{r.URL.Path, r.Header.Get("Range"), r.Header.Get("Authorization"), cdn})
		fault := s.dueFault(r.URL.Path)
		s.mu.Unlock()
		if fault == nil {
			next(w, r)
			return
		}
		fault(w, r, next)
	}
}
