package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/testenv/services"
)

// visitor is a browser without scripts.
type visitor struct {
	t *testing.T
	*http.Client
}

func newVisitor(t *testing.T, transport http.RoundTripper) visitor {
	jar, err := cookiejar.New(nil)
	check(t, err)
	return visitor{t, &http.Client{Jar: jar, Transport: transport}}
}

func (v visitor) sees(response *http.Response, status int, text string) {
	v.t.Helper()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), text) {
		v.t.Fatalf("%s: %s, want %d and %q: %s", response.Request.URL, response.Status, status, text, body)
	}
}

func (v visitor) opens(link string, status int, text string) *url.URL {
	v.t.Helper()
	response, err := v.Get(link)
	check(v.t, err)
	defer response.Body.Close()
	v.sees(response, status, text)
	return response.Request.URL
}

func TestOnlyItsOwnUserFindsTheKey(t *testing.T) {
	home, dataDir := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", home)
	s := serve(t, dataDir, "--trust-loopback=false")
	t.Setenv("DASHBOARD_SERVER", strings.Replace(s.url, "127.0.0.1", "localhost", 1))
	command(t, 0, s.key+"\n", "key")
	command(t, 0, "", "push", "bow")
	if info, err := os.Stat(filepath.Join(dataDir, "key")); err != nil || info.Mode().Perm() != 0o600 || len(s.key) < 20 {
		t.Errorf("the key %q is kept as %v, %v", s.key, info, err)
	}

	// A bare proxy_pass makes every visitor look local.
	front := services.FreeAddress(t)
	newVisitor(t, services.Nginx(t, front, "", "location / { proxy_pass "+s.url+"; }")).
		opens("https://"+front+"/api/v1/runs", http.StatusUnauthorized, "needs its key")

	t.Setenv("XDG_CONFIG_HOME", t.TempDir()) // as another user
	command(t, 2, "needs its key", "push", "bow")
	command(t, 0, "", "push", "bow", "--token", s.key)

	// After a crash, the key must not go to whoever listens there next. It still opens the same data.
	t.Setenv("XDG_CONFIG_HOME", home)
	_ = s.stop(os.Kill)
	command(t, 2, "no server with a key", "key")
	if again := serve(t, dataDir, "--trust-loopback=false"); again.key != s.key {
		t.Error("a restart changed the key")
	}
}

func TestBrowserFromTheKeyToSigningOut(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	b, s := openBrowser(t), serve(t, t.TempDir(), "--trust-loopback=false")
	b.open(s.url + "/people")
	b.fill("[name=key]", s.key)
	b.click("#signin")
	b.see("h1", "no accounts")
	b.click("#setup")
	b.see("h1", "first admin")
	b.fill("[name=name]", "Ada")
	b.fill("[name=password]", testPassword)
	b.clickTwice("#join")
	b.see("#account-menu", "Ada")

	b.open(s.url + "/models")
	b.click("#account-menu summary")
	b.click("[form=signout]")
	b.see("h1", "Sign in")
	b.eval("history.back()")
	b.see("form:has([name=next][value='/models'])", "Sign in")
}

// The settings of nginx are those of the manual.
func TestSignOnAtARealProviderBehindNginx(t *testing.T) {
	front := services.FreeAddress(t)
	public := "https://" + front + "/parascope"
	provider := services.NewProvider(t, public+"/signin/sso/callback")
	s := serve(t, t.TempDir(), "--public-url", public, "--trusted-proxy", "127.0.0.1", "--oidc-issuer", provider.Issuer,
		"--oidc-client-id", provider.ClientID, "--oidc-client-secret", provider.ClientSecret, "--oidc-domain", "example.org")
	_, settings, _ := strings.Cut(readFromRoot(t, "docs/operating.md")["docs/operating.md"], "```nginx\n")
	settings, _, _ = strings.Cut(settings, "```")
	log := filepath.Join(t.TempDir(), "log")
	inHTTP, inServer, _ := strings.Cut(
		strings.NewReplacer("http://"+shownAddress, s.url, "/var/log/nginx/parascope.log", log).Replace(settings),
		"# In server:")
	transport := services.Nginx(t, front, inHTTP, inServer)

	arrive := func(link, email string, verified bool, status int, text string) visitor {
		v := newVisitor(t, transport)
		asked := v.opens(link, http.StatusNotFound, "") // the provider's own page is not served
		v.opens(provider.SignIn(v.Client, asked, email, verified), status, text)
		return v
	}
	ada := arrive(s.setupLink()+"/sso", "ada@elsewhere.test", true, http.StatusOK, "ada@elsewhere.test")
	arrive(public+"/signin/sso", "eve@example.org", false, http.StatusForbidden, "is verified")
	vic := arrive(public+"/signin/sso?next=/api/v1/me", "vic@example.org", true, http.StatusOK,
		`"name":"vic@example.org","role":"viewer"`)
	vic.opens(public+"/runs", http.StatusOK, `href="/parascope/datasets"`)
	if sent := vic.Jar.Cookies(&url.URL{Scheme: "https", Host: front, Path: "/other"}); strings.Contains(
		fmt.Sprint(sent), "parascope") {
		t.Errorf("another application on the host would be sent %v", sent)
	}

	// This is over the megabyte to which nginx holds an upload by default.
	pairs := "sentence1,sentence2,label\nA,B,0\n" + strings.Repeat("It rains.,Rain falls.,1\n", 50_000)
	response, err := ada.Post(public+"/api/v1/datasets", "multipart/form-data; boundary=x", strings.NewReader(
		"--x\r\nContent-Disposition: form-data; name=file; filename=pairs.csv\r\n\r\n"+pairs+"\r\n--x--\r\n"))
	check(t, err)
	defer response.Body.Close()
	ada.sees(response, http.StatusCreated, "50001")
	if logged, err := os.ReadFile(log); err != nil || !strings.Contains(string(logged), "/parascope/runs") ||
		strings.Contains(string(logged), "/join/") || strings.Contains(string(logged), "GET /parascope/signin/sso/") {
		t.Errorf("nginx logged %s, %v", logged, err)
	}
}
