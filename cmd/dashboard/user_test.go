package main

import (
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const testPassword = "correct horse battery"

// piped runs the program in a process of its own, and requires this status and this text on either stream.
func piped(t *testing.T, stdin string, wantStatus int, wantText string, args ...string) {
	t.Helper()
	process := exec.Command("dashboard", args...)
	process.Stdin = strings.NewReader(stdin)
	if output, _ := process.CombinedOutput(); process.ProcessState.ExitCode() != wantStatus ||
		!strings.Contains(string(output), wantText) {
		t.Fatalf("%q: status %d, want %d and %q\n%s", args, process.ProcessState.ExitCode(), wantStatus, wantText, output)
	}
}

// wantAnswer sends a GET, or a POST if there is a form, and follows no redirect.
func wantAnswer(t *testing.T, address, token string, form url.Values, wantStatus int, wantText string) {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	check(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	check(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != wantStatus ||
		!strings.Contains(string(body), wantText) {
		t.Fatalf("%s: %s, want %d and %q\n%s", address, response.Status, wantStatus, wantText, body)
	}
}

func TestUserCommandsBesideAServer(t *testing.T) {
	dataDir := t.TempDir()
	t.Setenv("DASHBOARD_DATA_DIR", dataDir)
	s := serve(t, dataDir)
	me, signIn := s.url+"/api/v1/me", func(name, password string, status int) {
		t.Helper()
		wantAnswer(t, s.url+"/signin", "", url.Values{"name": {name}, "password": {password}}, status, "")
	}
	wantAnswer(t, me, "", nil, http.StatusOK, "admin")

	piped(t, "", 2, "no password came", "user", "add", "Ada")
	piped(t, "short\n", 2, "has 5 characters", "user", "add", "Ada")
	piped(t, testPassword, 2, "must be an admin", "user", "add", "Ada", "--role", "viewer")
	piped(t, testPassword+"\r\n", 0, "Added Ada as an admin", "user", "add", "Ada")
	piped(t, testPassword, 0, "Added Bob as a member", "user", "add", "Bob")
	wantAnswer(t, me, "", nil, http.StatusUnauthorized, "token")
	signIn("Ada", testPassword, http.StatusSeeOther)

	token := strings.TrimSpace(command(t, 0, "shown this once", "user", "token", "bob", "--label", "CI"))
	wantAnswer(t, me, token, nil, http.StatusOK, `"name":"Bob","role":"member"`)
	command(t, 0, "Bob is now a viewer", "user", "role", "Bob", "viewer")
	wantAnswer(t, me, token, nil, http.StatusOK, `"role":"viewer"`)
	command(t, 0, "Bob   viewer", "user", "list")
	listed := strings.Split(command(t, 0, "CI", "user", "token", "Bob", "--list"), "\n")
	command(t, 2, "there is no token", "user", "token", "Ada", "--revoke", strings.Fields(listed[1])[0])
	command(t, 0, "Revoked CI", "user", "token", "Bob", "--revoke", strings.Fields(listed[1])[0])
	wantAnswer(t, me, token, nil, http.StatusUnauthorized, "revoked")

	piped(t, "a brand new password\n", 0, "signed out everywhere", "user", "reset", "Bob")
	signIn("Bob", testPassword, http.StatusUnauthorized)
	signIn("Bob", "a brand new password", http.StatusSeeOther)
	command(t, 0, "Removed Bob", "user", "remove", "Bob")
	signIn("Bob", "a brand new password", http.StatusUnauthorized)
	invitation := strings.TrimSpace(command(t, 0, "", "user", "invite", "--role", "viewer", "--public-url", s.url))
	wantAnswer(t, invitation, "", nil, http.StatusOK, "join as a viewer")
	command(t, 0, "or give --public-url", "user", "invite")
	command(t, 2, "check --server", "push", "bow", "--dataset", "Any", "--server", s.url+"/team")
	wantAnswer(t, s.url+"/changes", strings.TrimSpace(command(t, 0, "", "user", "token", "Ada")), nil, http.StatusOK,
		"with dashboard user")

	command(t, 2, "last admin", "user", "remove", "Ada")
	command(t, 2, "last admin", "user", "role", "Ada", "member")
	command(t, 2, "is no role", "user", "role", "Ada", "owner")
	command(t, 2, `nobody has the name "Eve"`, "user", "remove", "Eve")
	command(t, 2, "write: dashboard user remove NAME", "user", "remove")
	command(t, 2, "unknown command", "user", "frobnicate")
	command(t, 2, "there is no data directory", "user", "list", "--data-dir", filepath.Join(dataDir, "mistyped"))
}

func TestAnyOtherAddressNeedsAccounts(t *testing.T) {
	s := serve(t, t.TempDir(), "--listen", "0.0.0.0:0")
	wantAnswer(t, s.url+"/api/v1/runs", "", nil, http.StatusUnauthorized, "token")
	wantAnswer(t, s.url+"/healthz", "", nil, http.StatusOK, "")
	wantAnswer(t, s.setupLink(), "", nil, http.StatusOK, "Make the first admin")
}

func TestMistakesInTheFlagsOfAccess(t *testing.T) {
	for flags, want := range map[string]string{
		"--public-url example.org":                                                 "is no public address",
		"--public-url https://example.org/api":                                     "one of its own paths",
		"--trusted-proxy 127.0.0.1,nginx":                                          `"nginx" is no IP address`,
		"--oidc-domain example.org":                                                "needs both",
		"--oidc-role admin":                                                        "choose viewer or member",
		"--oidc-client-id a --oidc-issuer http://example.org":                      "is no https address",
		"--oidc-client-id a --oidc-issuer https://example.org --oidc-domain *.org": "is no domain",
	} {
		command(t, 2, want,
			append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir()}, strings.Fields(flags)...)...)
	}
}
