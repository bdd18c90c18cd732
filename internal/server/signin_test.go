package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/server/api"
	"parascope/internal/server/team"
)

func newcomer(name string) url.Values { return url.Values{"name": {name}, "password": {password}} }

func TestOnLoopbackNothingIsAskedUntilThereIsAnAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.as(withToken("meant-for-another-server")).get("/api/v1/me").want(http.StatusOK, `"name":"","role":"admin"`)
	s.get("/signin?next=/runs").wantAt(t, "/runs").lacks("Sign out")
	if path, err := s.InviteFirstAdmin(t.Context()); path != "" || err != nil {
		t.Errorf("a link for the first admin is printed: %q, %v", path, err)
	}
	// A proxy on this machine can make any request look local.
	for header, value := range map[string]string{
		"X-Forwarded-For": "127.0.0.1, 203.0.113.7", "X-Real-IP": "203.0.113.7", "X-Forwarded-Host": "example.org",
		"Forwarded": "for=203.0.113.7",
	} {
		s.as(withHeader(header, value)).get("/runs").want(http.StatusForbidden, "through a proxy")
	}
	s.as(withHeader("X-Forwarded-For", "::1")).get("/runs").want(http.StatusOK)
	s.postJSON("/api/v1/invitations", team.InvitationRequest{Role: auth.Member}).
		want(http.StatusConflict, "must be an admin")

	ada := s.as()
	ada.postForm(ada.postForm("/people/setup", nil).want(http.StatusOK, "Make the first admin").path, newcomer("Ada")).
		want(http.StatusOK, "Sign out")
	s.get("/api/v1/runs").want(http.StatusUnauthorized, "Bearer")
	ada.postForm("/people/setup", nil).want(http.StatusConflict)
}

func TestTheKeyOpensAServerWithoutAccounts(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *Config) { c.Access.Key = "the-key" })
	for _, stranger := range []*testSite{s, s.as(withToken("another-key")), s.as(withToken(""))} {
		stranger.get("/api/v1/runs?key=").want(http.StatusUnauthorized, "needs its key")
		stranger.postForm("/people/setup", nil).want(http.StatusUnauthorized)
		stranger.get("/healthz").want(http.StatusOK)
	}
	s.as(withToken("the-key")).get("/api/v1/me").want(http.StatusOK, `"role":"admin"`)

	browser := s.as(withHeader("Accept", "text/html"))
	if to := browser.staying().get("/runs?key=the-key&q=a").header.Get("Location"); to != "/runs?q=a" {
		t.Errorf("the printed link leads to %q", to)
	}
	browser.get("/models").wantAt(t, "/models").lacks("the-key")

	other := s.as(withHeader("Accept", "text/html"))
	other.get("/models?key=old").wantAt(t, "/signin").want(http.StatusOK, "server’s key", `name="next" value="/models"`)
	other.postForm("/signin", url.Values{"key": {"wrong"}}).want(http.StatusUnauthorized, "not this server’s key")
	other.postForm("/signin", url.Values{"key": {s.url + "/?key=the-key "}, "next": {"/models"}}).wantAt(t, "/models")

	s.person("Ada", auth.Admin)
	browser.get("/models?key=the-key").wantAt(t, "/signin").want(http.StatusOK, "Password")
	s.as(withToken("the-key")).get("/api/v1/me").want(http.StatusUnauthorized)
}

func TestTheFirstAdminComesThroughALink(t *testing.T) {
	t.Parallel()
	s := newSite(t, exposed)
	s.as(withHeader("Accept", "text/html")).get("/runs").wantAt(t, "/signin").want(http.StatusOK, "No accounts yet")
	s.postForm("/people/setup", nil).want(http.StatusUnauthorized)
	earlier, err := s.InviteFirstAdmin(t.Context())
	check(t, err)
	link, err := s.InviteFirstAdmin(t.Context())
	check(t, err)
	s.get(earlier).want(http.StatusNotFound)

	ada := s.as()
	if page := ada.get(link).want(http.StatusOK); page.header.Get("Referrer-Policy") != "strict-origin" {
		t.Errorf("the link may leave in a Referer header: %v", page.header)
	}
	ada.postForm(link, url.Values{"name": {"Ada"}, "password": {"short"}}).
		want(http.StatusUnprocessableEntity, "has 5 characters", `value="Ada"`)
	ada.postForm(link, newcomer("Ada")).wantAt(t, "/")
	ada.get("/api/v1/me").want(http.StatusOK, `"name":"Ada","role":"admin"`)
	s.as().postForm(link, newcomer("Ada")).want(http.StatusOK, "Sign out") // the second of a double click
	s.as().postForm(link, url.Values{"name": {"Ada"}, "password": {"another long password"}}).want(http.StatusNotFound)
	s.as().postForm(link, newcomer("Eve")).want(http.StatusNotFound)
	if link, err = s.InviteFirstAdmin(t.Context()); link != "" || err != nil {
		t.Errorf("a second link for the first admin: %q, %v", link, err)
	}
}

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.person("Ada", auth.Admin)
	browser := s.as(withHeader("Accept", "text/html"))
	browser.get("/runs?q=tag%3Aa").wantAt(t, "/signin").want(http.StatusOK, `name="next" value="/runs?q=tag%3Aa"`)
	wrong := browser.signInAs("Ada", "not the password").want(http.StatusUnauthorized, `value="Ada"`).
		lacks("not the password")
	if unknown := browser.signInAs("Bob", password); strings.ReplaceAll(unknown.body, "Bob", "Ada") != wrong.body {
		t.Error("the answer tells which names exist")
	}

	for next, want := range map[string]string{
		"/runs?q=a.b": "/runs?q=a.b", "//example.org": "/", `/\example.org`: "/", "/\t/example.org": "/",
		"https://example.org": "/", `/a/../\example.org`: "/", "/../x": "/",
	} {
		answer := browser.staying().
			postForm("/signin", url.Values{"name": {" ADA "}, "password": {password}, "next": {next}}).want(http.StatusSeeOther)
		if got := answer.header.Get("Location"); got != want {
			t.Errorf("next=%q leads to %q", next, got)
		}
	}
	cookieOf := func(answer reply) *testSite {
		cookie, err := http.ParseSetCookie(answer.header.Get("Set-Cookie"))
		if check(t, err); !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure {
			t.Errorf("the cookie is %s", cookie)
		}
		return s.as(withHeader("Cookie", cookie.Name+"="+cookie.Value))
	}
	first := cookieOf(browser.staying().signInAs("Ada", password))
	second := cookieOf(browser.staying().signInAs("Ada", password))
	first.get("/api/v1/me").want(http.StatusUnauthorized)
	second.get("/api/v1/me").want(http.StatusOK)
	if kept := browser.get("/runs").header.Get("Cache-Control"); kept != "no-store" {
		t.Errorf("Back could show a page after signing out: Cache-Control is %q", kept)
	}
	browser.postForm("/signout", nil).wantAt(t, "/signin")
	s.as(withHeader("Referer", s.url+"/runs/new")).postForm("/runs", nil).
		want(http.StatusUnauthorized, `href="/signin?next=%2Fruns%2Fnew"`)
	second.get("/api/v1/me").want(http.StatusUnauthorized)
}

func TestAttemptsAreLimitedByTheTrueAddress(t *testing.T) {
	t.Parallel()
	for _, trusted := range []bool{false, true} {
		s := newSite(t, func(c *Config) {
			if trusted {
				c.Access.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
			}
		})
		s.person("Ada", auth.Admin)
		// The proxy adds the true address after whatever the client claims.
		for i := range 5 {
			s.as(withHeader("X-Forwarded-For", "198.51.100."+strconv.Itoa(i)+", 203.0.113.7")).signInAs("Ada", "guess").
				want(http.StatusUnauthorized)
		}
		answer := s.as(withHeader("X-Forwarded-For", "203.0.113.7")).signInAs("Ada", password).
			want(http.StatusTooManyRequests, "try again in")
		if answer.header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
		elsewhere := s.as(withHeader("X-Forwarded-For", "203.0.113.8")).signInAs("Ada", password)
		if (elsewhere.status == http.StatusOK) != trusted {
			t.Errorf("with trusted = %v, a sign-in said to come from elsewhere gets %d", trusted, elsewhere.status)
		}
	}
}

func TestManagingPeople(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ada, bob := s.person("Ada", auth.Admin), s.as()
	invite := func(role string) string {
		return s.secret(ada.postForm("/people/invitations", url.Values{"role": {role}, "label": {"A colleague"}}))
	}
	ada.postForm("/people/invitations", url.Values{"role": {"owner"}, "label": {"Kept"}}).
		want(http.StatusUnprocessableEntity, "is no role", `value="Kept"`)
	link := invite("member")
	ada.get("/people").want(http.StatusOK, "A colleague").lacks(link)
	bob.get(link).want(http.StatusOK, "Ada has invited you to join as a member").lacks("A colleague")
	bob.postForm(link, newcomer("ada")).want(http.StatusConflict, "Another account has the name")
	bob.postForm(link, url.Values{"name": {"Bob"}, "password": {password}, "role": {"admin"}}).wantAt(t, "/")
	bob.get("/api/v1/me").want(http.StatusOK, `"role":"member"`)

	var pending api.InvitationList
	link = invite("viewer")
	ada.get("/api/v1/invitations").into(&pending)
	ada.postForm("/people/invitations/"+pending.Invitations[0].ID+"/withdraw", nil).wantAt(t, "/people")
	s.get(link).want(http.StatusNotFound, "withdrawn")

	page, script := "/people/"+s.accountID("Bob"), s.as(withToken(bob.newToken("").Secret))
	ada.postForm(page+"/role", url.Values{"role": {"viewer"}}).wantAt(t, "/people")
	bob.get("/runs/new").want(http.StatusForbidden, "needs the role of a member")
	script.get("/api/v1/me").want(http.StatusOK, `"role":"viewer"`)

	reset, laptop := s.secret(ada.postForm(page+"/reset", nil)), s.as()
	laptop.postForm(reset, url.Values{"name": {"Other"}, "password": {"a brand new password"}}).wantAt(t, "/")
	laptop.get("/api/v1/me").want(http.StatusOK, `"name":"Bob"`)
	bob.get("/api/v1/me").want(http.StatusUnauthorized)
	bob.signInAs("Bob", password).want(http.StatusUnauthorized)

	ada.postForm(page+"/remove", nil).wantAt(t, "/people").lacks("Bob")
	laptop.get("/api/v1/me").want(http.StatusUnauthorized)
	script.get("/api/v1/me").want(http.StatusUnauthorized)
	ada.postForm("/people/"+s.accountID("Ada")+"/remove", nil).want(http.StatusConflict, "last admin")
	ada.sendJSON(http.MethodPatch, "/api/v1/users/"+s.accountID("Ada"), api.RoleChange{Role: auth.Member}).
		want(http.StatusConflict, "last admin")
	ada.get("/api/v1/users").want(http.StatusOK, `"name":"Ada"`).lacks("argon2")
}

func TestOnesOwnPasswordAndTokens(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	ada, bob, phone := s.person("Ada", auth.Admin), s.person("Bob", auth.Member), s.as()
	phone.signInAs("Bob", password)
	bob.postForm("/account/password", url.Values{"current": {"wrong"}, "password": {"a brand new password"}}).
		want(http.StatusUnprocessableEntity, "current password is wrong")
	bob.postForm("/account/password", url.Values{"current": {password}, "password": {"a brand new password"}}).
		want(http.StatusOK, "Your password is changed")
	phone.get("/api/v1/me").want(http.StatusUnauthorized)

	bob.postForm("/account/tokens", url.Values{"label": {"Kept"}, "role": {"admin"}}).
		want(http.StatusUnprocessableEntity, "cannot have the token of an admin", `value="Kept"`)
	secret := s.secret(bob.postForm("/account/tokens",
		url.Values{"label": {"Nightly"}, "role": {"member"}, "days": {"7"}}))
	script := s.as(withToken(secret))
	script.addPairs("From a script")
	script.postJSON("/api/v1/tokens", auth.NewToken{Label: "Another"}).want(http.StatusForbidden, "a token cannot")
	bob.get("/account").want(http.StatusOK, "Nightly").lacks(secret)

	adas := ada.newToken("")
	bob.sendJSON(http.MethodDelete, "/api/v1/tokens/"+adas.ID, nil).want(http.StatusNotFound)
	var own api.TokenList
	if bob.get("/api/v1/tokens").into(&own); len(own.Tokens) != 1 || own.Tokens[0].UsedAt == nil ||
		own.Tokens[0].ExpiresAt == nil {
		t.Fatalf("Bob's tokens: %+v", own)
	}
	bob.postForm("/account/tokens/"+own.Tokens[0].ID+"/revoke", nil).wantAt(t, "/account").lacks("Nightly<")
	script.get("/api/v1/me").want(http.StatusUnauthorized, "revoked")

	bobs := bob.newToken("")
	ada.postForm("/people/"+s.accountID("Bob")+"/tokens/"+bobs.ID+"/revoke", nil).want(http.StatusOK)
	s.as(withToken(bobs.Secret)).get("/api/v1/me").want(http.StatusUnauthorized)
	phone.signInAs("Bob", "a brand new password")
	bob.postForm("/account/signout", nil).wantAt(t, "/signin")
	phone.get("/api/v1/me").want(http.StatusUnauthorized)
}
