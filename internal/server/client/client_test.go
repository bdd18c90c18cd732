package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"parascope/internal/metrics/gate"
	"parascope/internal/runs"
	"parascope/internal/testenv"
)

// These tests stand in for a server that misbehaves. cmd/dashboard tests the commands against the real one.
func connect(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(server.URL+"/", "")
	testenv.Check(t, err)
	return c
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAddresses(t *testing.T) {
	for _, address := range []string{
		"", "localhost:8080", "ftp://localhost", "http://", "http://localhost/?a=1", "http://me:pw@localhost",
	} {
		_, err := New(address, "")
		if wantError(t, err, "is no server's address"); strings.Contains(err.Error(), "pw") {
			t.Errorf("the error repeats the password: %v", err)
		}
	}
	c, _ := New(DefaultServer+"/api/v1/", "")
	for text, want := range map[string]string{
		"abc123":                                DefaultServer + "/runs/abc123",
		"http://localhost:9/runs/abc?scale=log": "http://localhost:9/runs/abc",
		"https://localhost/team/runs/abc/":      "https://localhost/team/runs/abc",
		DefaultServer + "/api/v1/runs/abc":      DefaultServer + "/runs/abc",
	} {
		if server, id, err := c.LocateRun(text); err != nil || server.link(id) != want {
			t.Errorf("%s: got %q, %v", text, id, err)
		}
	}
	_, _, err := c.LocateRun(DefaultServer + "/runs/abc?threshold=0.1")
	wantError(t, err, "another threshold")
	for _, text := range []string{"", "report.json", DefaultServer + "/models/abc"} {
		_, _, err := c.LocateRun(text)
		wantError(t, err, "neither a run's id nor its link")
	}
}

func TestOnlyAFullAnswerCountsAsAGatesResult(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, "<html>", "not as Parascope does"},
		{302, "", `"302 Found"`},
		{502, "Bad Gateway", `"502 Bad Gateway"`},
		{200, `{"passed": true}`, "checked 0 of the 1 rules"},
		{422, `{"status": 422, "detail": "validation failed", "errors": [{"location": "body.rules", "message": "too many"}]}`,
			"validation failed; body.rules: too many"},
		{422, `{"status": 422, "detail": "Which label?", "question": {"flag": "Use --positive-label."}}`,
			"Which label? Use --positive-label."},
	} {
		result, err := connect(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).Gate(t.Context(), "abc", []gate.Rule{{Text: "f1 > 0"}}, false)
		if wantError(t, err, c.want); result.Passed {
			t.Errorf("%s passed", c.body)
		}
	}
}

func TestWaitOutlastsARestart(t *testing.T) {
	var requests atomic.Int32
	c := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		switch requests.Add(1) {
		case 1, 2:
			panic(http.ErrAbortHandler)
		case 3:
			fmt.Fprint(w, `{"id": "abc", "status": "running", "progress": {"done": 5}}`)
		default:
			fmt.Fprint(w, `{"id": "abc", "status": "cancelled"}`)
		}
	})
	queued, done := Run{ID: "abc", Status: runs.Queued}, 0
	run, err := c.Wait(t.Context(), queued, func(run Run) { done = run.Progress.Done })
	if err != nil || done != 5 {
		t.Errorf("told of %d inputs, and ended with %v", done, err)
	}
	wantError(t, run.Failure(), "was cancelled: retry it at "+c.link("abc"))

	gone := connect(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := gone.Wait(ctx, queued, func(Run) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted wait ended with %v", err)
	}
	gone.outage = 0
	_, err = gone.Wait(t.Context(), queued, func(Run) {})
	wantError(t, err, "no answer from the server at "+gone.server)
}

func TestFindVersionReadsEveryPage(t *testing.T) {
	const total = 3
	c := connect(t, func(w http.ResponseWriter, r *http.Request) {
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		fmt.Fprintf(w, `{"total": %d, "versions": [{"version": %d, "model": {"name": %q}}]}`,
			total, total-offset, r.FormValue("name"))
	})
	for name, want := range map[string]string{"a@b": "a@b v3", "a@b@1": "a@b v1", "a@v2": "a v2"} {
		if version, err := c.FindVersion(t.Context(), name); err != nil || version.Label() != want {
			t.Errorf("%s: got %s, %v", name, version.Label(), err)
		}
	}
	_, err := c.FindVersion(t.Context(), "a@0")
	wantError(t, err, "has no version 0: its latest is a@3")
}

func TestAddVersion(t *testing.T) {
	files := []File{{filepath.Join(t.TempDir(), "weights"), "model/weights"}}
	testenv.Check(t, os.WriteFile(files[0].Path, make([]byte, 1<<20), 0o600))
	c := connect(t, func(w http.ResponseWriter, r *http.Request) {
		received, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `{"bytes": %d}`, received)
	})
	var sent, total int64
	version, err := c.AddVersion(t.Context(), nil, files, func(s, t int64) { sent, total = s, t })
	if err != nil || sent != total || version.Bytes != total || total <= 1<<20 {
		t.Errorf("sent %d of %d bytes, of which %d arrived: %v", sent, total, version.Bytes, err)
	}

	_, err = c.AddVersion(t.Context(), nil, files, func(int64, int64) {
		if err := os.Truncate(files[0].Path, 10); err != nil {
			t.Error(err)
		}
	})
	wantError(t, err, "changed while it was being sent")
}
