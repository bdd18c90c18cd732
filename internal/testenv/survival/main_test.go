//go:build linux

package survival

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parascope/internal/model/modeltest"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/testenv"
)

var program = flag.String("program", "", "the dashboard to run (default: built from this tree)")

// password is that of every account in these tests.
const password = "a fixture, and no secret"

func TestMain(m *testing.M) {
	flag.Parse()
	if *program == "" {
		dir, err := os.MkdirTemp("", "survival")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		*program = filepath.Join(dir, "dashboard")
		if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", *program,
			"parascope/cmd/dashboard").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v: %s", err, output))
		}
	}
	m.Run()
}

var check = testenv.Check

func needRuntime(t testing.TB) {
	if _, err := ortlib.Find(t.Context(), ortlib.Options{}); err != nil {
		testenv.Unavailable(t, "ONNX Runtime: %v", err)
	}
}

// command runs the program to its end, requires this status and this text on either stream, and
// returns standard output.
func command(t testing.TB, wantStatus int, wantText string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	process := exec.Command(*program, args...)
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(password+"\n"), &stdout, &stderr
	err := process.Run()
	if process.ProcessState.ExitCode() != wantStatus || !strings.Contains(stdout.String()+stderr.String(), wantText) {
		t.Fatalf("%q: %v, want status %d and %q\n%s%s", args, err, wantStatus, wantText, &stdout, &stderr)
	}
	return stdout.String()
}

func await(t testing.TB, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !reached(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

var sampleLines = sync.OnceValue(func() []string {
	text, err := os.ReadFile("../../../data/sample.tsv")
	if err != nil {
		panic(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
})

// madeUpPairs draws pairs among so many of the sample's sentences, with labels that mean nothing.
func madeUpPairs(seed uint64, sentences, pairs int) files {
	random, rows := rand.New(rand.NewPCG(seed, 1)), sampleLines()[1:]
	sentence := func() string { return strings.Split(rows[random.IntN(sentences)], "\t")[0] }
	var table strings.Builder
	table.WriteString("sentence1\tsentence2\tlabel\n")
	for i := range pairs {
		fmt.Fprintf(&table, "%s\t%s\t%d\n", sentence(), sentence(), i%2)
	}
	return files{"pairs.tsv": table.String()}
}

func readCSV(t testing.TB, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	check(t, err)
	return rows
}

// files maps names to contents.
type files map[string]string

func readFiles(t testing.TB, dir string) files {
	all := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		all[name] = string(content)
		return err
	}))
	return all
}

func tinyModel(t testing.TB, name string) files {
	needRuntime(t)
	return readFiles(t, modeltest.Tiny(t, name))
}

// request is one call to a server.
type request struct {
	method, path, contentType string
	body                      []byte
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

func withJSON(method, path string, body any) request {
	text, _ := json.Marshal(body) // only maps of plain values
	return request{method, path, "application/json", text}
}

func post(path string, body any) request { return withJSON(http.MethodPost, path, body) }

func startRun(model, dataset string) request {
	return post("/api/v1/runs", map[string]any{"model": model, "dataset": dataset})
}

// upload takes further fields as name, value, name, value.
func upload(path, name string, content files, fields ...string) request {
	var body bytes.Buffer // which never fails a write
	form := multipart.NewWriter(&body)
	_ = form.WriteField("name", name)
	for field := range slices.Chunk(fields, 2) {
		_ = form.WriteField(field[0], field[1])
	}
	for file, text := range content {
		part, _ := form.CreateFormFile("file", file)
		_, _ = io.WriteString(part, text)
	}
	_ = form.Close()
	return request{http.MethodPost, "/api/v1" + path, form.FormDataContentType(), body.Bytes()}
}

// refusal is an answer with a status of 400 or more.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

var connections = &http.Transport{MaxIdleConnsPerHost: 100}

func (s *server) try(r request) (string, error) { return s.tryWith(r, bytes.NewReader(r.body)) }

func (s *server) tryWith(r request, body io.Reader) (string, error) {
	sent, err := http.NewRequest(r.method, s.url+r.path, body)
	if err != nil {
		return "", err
	}
	sent.Header.Set("Content-Type", r.contentType)
	if s.token != "" {
		sent.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := (&http.Client{Transport: connections, Jar: s.cookies, Timeout: 5 * time.Minute}).Do(sent)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if s.cookies != nil {
		s.location = response.Request.URL.Path
	}
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = refusal{response.StatusCode, fmt.Sprintf("%s %s: %s: %.600s", r.method, r.path, response.Status, text)}
	}
	return string(text), err
}

func (s *server) tryCreate(r request) (id string, err error) {
	text, err := s.try(r)
	var created struct{ ID string }
	if err == nil {
		err = json.Unmarshal([]byte(text), &created)
	}
	return created.ID, err
}

func statusOf(err error) int {
	refused, _ := errors.AsType[refusal](err)
	return cmp.Or(refused.status, http.StatusOK)
}
