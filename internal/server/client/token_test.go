package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

func TestTheTokenGoesToOneServer(t *testing.T) {
	seen := make(chan string, 10)
	var other *httptest.Server
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization")
		if strings.HasSuffix(r.URL.Path, "/moved") {
			http.Redirect(w, r, other.URL+"/api/v1/runs/a", http.StatusTemporaryRedirect)
			return
		}
		_, _ = io.WriteString(w, "{}")
	})
	ours := httptest.NewServer(handler)
	defer ours.Close()
	other = httptest.NewServer(handler)
	defer other.Close()
	c, err := New(ours.URL+"/sub/", " secret\r\n")
	testenv.Check(t, err)
	for run, want := range map[string]string{
		"a": "Bearer secret", "moved": "Bearer secret", ours.URL + "/sub/runs/a": "Bearer secret",
		ours.URL + "/runs/a": "", ours.URL + "/sub/other/runs/a": "", other.URL + "/sub/runs/a": "",
	} {
		server, id, err := c.LocateRun(run)
		testenv.Check(t, err)
		_, _ = server.FindRun(t.Context(), id)
		if got := <-seen; got != want || len(seen) > 0 {
			t.Errorf("%s was sent %q, and led to %d more requests", run, got, len(seen))
		}
	}

	c, _ = New("https://Example.org:443", "secret")
	if !c.isAt("https://example.org") || c.isAt("http://example.org") || c.isAt("http://example.org:443") {
		t.Error("the case and the default port must not count, and the scheme must")
	}
	_, err = New(DefaultServer, "two words")
	wantError(t, err, "copy it again")
}
