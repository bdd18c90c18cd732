package server

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"parascope/internal/evaluator"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/server/api"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

const pairsCSV = "sentence1,sentence2,label\n" +
	"The shop opens at nine.,The shop opens at nine o'clock.,1\n" +
	"Ann called Bob.,Bob called Ann.,0\n" +
	"Is it far to the station?,Is the station far away?,1\n" +
	"=1+1,The soup is cold.,0\n"

func TestMain(m *testing.M) {
	neural.RunChildIfAsked()
	os.Exit(m.Run())
}

var check = testenv.Check

// testSite is a whole server on a fresh data directory, with a stand-in for the hub.
type testSite struct {
	*Server
	t   testing.TB
	url string
	hub *hubtest.Server
	// client and adjust make the sender of requests.
	client *http.Client
	adjust []func(*http.Request)
}

func newSite(t testing.TB, adjust ...func(*Config)) *testSite {
	data := storetest.Open(t)
	s := &testSite{t: t, hub: hubtest.NewServer(t), client: http.DefaultClient}
	config := Config{
		Catalog: runs.NewCatalog(data), Intake: &intake.Intake{Hub: s.hub.Client(t)},
		MaxUpload: 1 << 30, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	var err error
	config.Queue, err = evaluator.NewQueue(config.Catalog, scorer.Config{}, config.Log, evaluator.Options{})
	check(t, err)
	check(t, config.Queue.Start(t.Context()))
	for _, change := range adjust {
		change(&config)
	}
	s.Server, err = New(config)
	check(t, err)
	web := httptest.NewServer(s.Server)
	s.url = web.URL
	t.Cleanup(func() {
		web.Close()
		s.Close()
		check(t, config.Queue.Stop(context.Background()))
	})
	return s
}

type reply struct {
	t      testing.TB
	status int
	header http.Header
	path   string // after redirects
	body   string
}

func (s *testSite) send(method, path, contentType string, body io.Reader, adjust ...func(*http.Request)) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	check(s.t, err)
	request.Header.Set("Content-Type", contentType)
	for _, change := range slices.Concat(s.adjust, adjust) {
		change(request)
	}
	response, err := s.client.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(s.t, err)
	return reply{s.t, response.StatusCode, response.Header, response.Request.URL.Path, string(text)}
}

func (s *testSite) get(path string) reply { return s.send(http.MethodGet, path, "", nil) }

func (s *testSite) postJSON(path string, body any) reply {
	text, err := json.Marshal(body)
	check(s.t, err)
	return s.send(http.MethodPost, path, "application/json", bytes.NewReader(text))
}

func (s *testSite) postForm(path string, fields url.Values) reply {
	return s.send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(fields.Encode()))
}

// files maps names to contents.
type files map[string]string

// upload posts files, and fields given as name, value, name, value.
func (s *testSite) upload(path string, content files, fields ...string) reply {
	contentType, body := multipartBody(s.t, content, fields...)
	return s.send(http.MethodPost, path, contentType, body)
}

func multipartBody(t testing.TB, content files, fields ...string) (string, *bytes.Buffer) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, text := range content {
		part, err := form.CreateFormFile("file", name)
		check(t, err)
		_, err = io.WriteString(part, text)
		check(t, err)
	}
	for i := 0; i < len(fields); i += 2 {
		check(t, form.WriteField(fields[i], fields[i+1]))
	}
	check(t, form.Close())
	return form.FormDataContentType(), &body
}

func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: status %d, want %d: %s", r.path, r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Errorf("%s lacks %q: %s", r.path, text, r.body)
		}
	}
	return r
}

func (r reply) lacks(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.t.Errorf("%s holds %q", r.path, text)
		}
	}
	return r
}

func (r reply) into(value any) {
	r.t.Helper()
	check(r.t, json.Unmarshal([]byte(r.body), value))
}

func (r reply) id() string {
	r.t.Helper()
	var created struct{ ID string }
	r.want(http.StatusCreated).into(&created)
	return created.ID
}

// settle fetches a page until it no longer says that it is changing.
func (s *testSite) settle(path string) reply {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if page := s.get(path); !strings.Contains(page.body, " data-live") {
			return page
		}
	}
	s.t.Fatalf("%s never settled", path)
	return reply{}
}

func (s *testSite) addPairs(name string) string {
	return s.upload("/api/v1/datasets", files{"pairs.csv": pairsCSV}, "name", name).id()
}

// finishRun starts a run and waits for it to end.
func (s *testSite) finishRun(modelID, datasetID string) string {
	id := s.postJSON("/api/v1/runs", api.RunRequest{Model: modelID, Dataset: datasetID}).id()
	s.settle("/runs/" + id)
	return id
}

// checkNothingStored fails if any upload, temporary file or record is left.
func (s *testSite) checkNothingStored() {
	s.t.Helper()
	if left, _ := filepath.Glob(filepath.Join(s.Catalog.Store().Dir(), "*", "*")); len(left) > 0 {
		s.t.Errorf("files are left: %v", left)
	}
	var models api.VersionList
	s.get("/api/v1/models").into(&models)
	if s.get("/api/v1/datasets").want(http.StatusOK, `"datasets":[]`); len(models.Versions) != 1 {
		s.t.Errorf("versions are left: %+v", models.Versions)
	}
}

func folderFiles(t *testing.T, dir, prefix string) files {
	all := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		all[prefix+name] = string(content)
		return err
	}))
	return all
}

func zipped(t *testing.T, content files) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range content {
		entry, err := archive.Create(name)
		check(t, err)
		_, err = io.WriteString(entry, text)
		check(t, err)
	}
	check(t, archive.Close())
	return packed.String()
}
