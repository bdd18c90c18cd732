package server

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/server/team"
)

const password = "correct horse battery"

func exposed(c *Config) { c.Access.Exposed = true }

// as returns the same site with another sender, who has a browser with no cookies yet.
func (s *testSite) as(adjust ...func(*http.Request)) *testSite {
	jar, err := cookiejar.New(nil)
	check(s.t, err)
	other := *s
	other.client, other.adjust = &http.Client{Jar: jar, Transport: s.client.Transport}, adjust
	return &other
}

func withHeader(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

func withToken(secret string) func(*http.Request) {
	return withHeader("Authorization", "Bearer "+secret)
}

// staying makes the sender follow no redirect.
func (s *testSite) staying() *testSite {
	other, client := *s, *s.client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	other.client = &client
	return &other
}

func (s *testSite) signInAs(name, password string) reply {
	s.t.Helper()
	return s.postForm("/signin", url.Values{"name": {name}, "password": {password}})
}

// person makes an account, and signs in with it.
func (s *testSite) person(name string, role auth.Role) *testSite {
	s.t.Helper()
	_, err := s.team.Keeper.CreateAccount(s.t.Context(), name, password, role)
	check(s.t, err)
	browser := s.as()
	browser.signInAs(name, password).want(http.StatusOK, "Sign out")
	return browser
}

func (s *testSite) newToken(role auth.Role) (token team.IssuedToken) {
	s.t.Helper()
	s.postJSON("/api/v1/tokens", auth.NewToken{Label: "CI", Role: role}).want(http.StatusCreated).into(&token)
	return token
}

func (s *testSite) accountID(name string) string {
	account, err := s.team.Keeper.FindAccountNamed(s.t.Context(), name)
	check(s.t, err)
	return account.ID
}

func (s *testSite) sendJSON(method, path string, body any) reply {
	var text io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		check(s.t, err)
		text = strings.NewReader(string(encoded))
	}
	return s.send(method, path, "application/json", text)
}

var shownSecret = regexp.MustCompile(`id="secret">([^<]+)<`)

// secret returns what a page shows once, as a path if it is a link to the site.
func (s *testSite) secret(page reply) string {
	s.t.Helper()
	found := shownSecret.FindStringSubmatch(page.body)
	if found == nil || page.header.Get("Cache-Control") != "no-store" {
		s.t.Fatalf("%s shows no secret, or lets it be cached: %s", page.path, page.body)
	}
	return strings.TrimPrefix(found[1], s.url)
}

// shareLink returns the path of a new share link.
func (s *testSite) shareLink(shared auth.Shared) string {
	s.t.Helper()
	var issued team.IssuedShare
	s.postJSON("/api/v1/shares", team.ShareRequest{Shared: shared}).want(http.StatusCreated).into(&issued)
	return strings.TrimPrefix(issued.URL, s.url)
}

func (r reply) wantAt(t testing.TB, path string) reply {
	t.Helper()
	if r.path != path {
		t.Fatalf("ended at %s, want %s: %s", r.path, path, r.body)
	}
	return r
}
