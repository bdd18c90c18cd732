package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"parascope/internal/auth"
)

func newSiteWithSSO(t *testing.T, domains ...string) (*testSite, *mockoidc.MockOIDC) {
	t.Parallel()
	provider, err := mockoidc.Run()
	check(t, err)
	t.Cleanup(func() { check(t, provider.Shutdown()) })
	return newSite(t, func(c *Config) {
		c.Access.SSO = &auth.SSO{
			Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
			Welcome: auth.Welcome{Domains: domains, Role: auth.Viewer},
		}
	}), provider
}

func verified(subject, email string) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: subject, Email: email, EmailVerified: true}
}

func TestWhoMayJoinBySingleSignOn(t *testing.T) {
	s, provider := newSiteWithSSO(t, "example.org")
	arrive := func(user *mockoidc.MockUser, path string) (*testSite, reply) {
		provider.QueueUser(user)
		browser := s.as()
		return browser, browser.get(path)
	}
	// Nobody becomes the first admin by being quick.
	_, answer := arrive(verified("1", "quick@example.org"), "/signin/sso")
	answer.want(http.StatusConflict, "must be an admin")
	setup, err := s.InviteFirstAdmin(t.Context())
	check(t, err)
	ada, _ := arrive(verified("2", "ada@elsewhere.test"), setup+"/sso")
	ada.get("/api/v1/me").want(http.StatusOK, `"name":"ada@elsewhere.test","role":"admin"`)
	ada.get("/account").want(http.StatusOK, "single sign-on").lacks("Current password")
	s.as().signInAs("ada@elsewhere.test", "").want(http.StatusUnauthorized)

	vic, answer := arrive(verified("3", "vic@EXAMPLE.org"), "/signin/sso?next=/models")
	answer.wantAt(t, "/models")
	vic.get("/api/v1/me").want(http.StatusOK, `"role":"viewer"`)
	vic, _ = arrive(verified("3", "renamed@elsewhere.test"), "/signin/sso?next=//example.org")
	vic.get("/api/v1/me").want(http.StatusOK, `"name":"vic@EXAMPLE.org"`)

	for _, outsider := range []*mockoidc.MockUser{
		{Subject: "4", Email: "unverified@example.org"}, verified("5", "eve@example.org.test"),
		verified("6", "eve@notexample.org"),
		verified("7", "example.org"), verified("8", "ada@elsewhere.test"),
	} {
		browser, answer := arrive(outsider, "/signin/sso")
		answer.want(http.StatusForbidden, "ask an admin for an invitation")
		browser.get("/api/v1/me").want(http.StatusUnauthorized)
	}

	// An address that is the same as an account's name does not open that account.
	bob := s.person("bob@example.org", auth.Member)
	_, answer = arrive(verified("9", "bob@example.org"), "/signin/sso")
	answer.want(http.StatusConflict, "Another account has the name")
	reset := s.secret(ada.postForm("/people/"+s.accountID("bob@example.org")+"/reset", nil))
	s.as(withHeader("Sec-Fetch-Site", "cross-site")).get(reset+"/sso").wantAt(t, reset)
	_, answer = arrive(verified("3", "vic@example.org"), reset+"/sso")
	answer.want(http.StatusConflict, "still unused")
	moved, _ := arrive(verified("9", "bob@example.org"), reset+"/sso")
	moved.get("/api/v1/me").want(http.StatusOK, `"name":"bob@example.org","role":"member"`)
	bob.signInAs("bob@example.org", password).want(http.StatusUnauthorized)
	ada.get("/changes").want(http.StatusOK, "Join as a viewer", "Use a reset link")
}

// entraUser has the claims of Microsoft's ID tokens, among which there is no email_verified.
type entraUser map[string]any

func (u entraUser) ID() string { return u["sub"].(string) }

func (u entraUser) Userinfo([]string) ([]byte, error) {
	return json.Marshal(map[string]any{"sub": u["sub"], "email": u["email"]})
}

func (u entraUser) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{"iss": base.Issuer, "aud": base.Audience, "exp": base.ExpiresAt, "nonce": base.Nonce}
	maps.Copy(claims, u)
	return claims, nil
}

func TestAnAddressThatEntraVouchesForIsVerified(t *testing.T) {
	s, provider := newSiteWithSSO(t, "example.org")
	s.person("Ada", auth.Admin)
	provider.QueueUser(entraUser{"sub": "1", "email": "vic@example.org", "xms_edov": true})
	s.as().get("/signin/sso").want(http.StatusOK, "vic@example.org")
	provider.QueueUser(entraUser{"sub": "2", "email": "eve@example.org"})
	s.as().get("/signin/sso").want(http.StatusForbidden, "does not say that", "is verified")
}

func TestSingleSignOnChecksStateNonceAndVerifier(t *testing.T) {
	s, provider := newSiteWithSSO(t, "example.com")
	s.person("Ada", auth.Admin)
	// begin goes to the provider, with one parameter changed on the way, and returns where it sends the browser back to.
	begin := func(browser *testSite, name, value string) string {
		authorize, err := url.Parse(browser.staying().get("/signin/sso").want(http.StatusSeeOther).header.Get("Location"))
		check(t, err)
		query := authorize.Query()
		if query.Get("code_challenge_method") != "S256" || !query.Has(name) {
			t.Fatalf("the provider is asked for %s", authorize)
		}
		if value != "" {
			query.Set(name, value)
		}
		atProvider := s.as().staying()
		atProvider.url = provider.AuthorizationEndpoint()
		return strings.TrimPrefix(atProvider.get("?"+query.Encode()).header.Get("Location"), s.url)
	}
	for name, status := range map[string]int{
		"state": http.StatusUnauthorized, "nonce": http.StatusBadGateway, "code_challenge": http.StatusBadGateway,
	} {
		browser := s.as()
		browser.get(begin(browser, name, "from-another-sign-in")).want(status)
		browser.get("/api/v1/me").want(http.StatusUnauthorized)
	}

	browser := s.as()
	back := begin(browser, "state", "")
	s.as().get(back).want(http.StatusUnauthorized, "another browser")
	s.as().get("/signin/sso/callback?code=x&state=").want(http.StatusUnauthorized, "another browser")
	browser.get(back).wantAt(t, "/").want(http.StatusOK, "jane.doe@example.com")
	browser.get(back).want(http.StatusUnauthorized)
	browser.get(begin(browser, "state", "")+"&error=access_denied").
		want(http.StatusUnauthorized, "did not sign you in: access_denied")
}

func TestPasswordsWorkWhileTheProviderIsDown(t *testing.T) {
	s, provider := newSiteWithSSO(t)
	provider.QueueError(&mockoidc.ServerError{Code: http.StatusServiceUnavailable})
	s.person("Ada", auth.Admin)
	s.as().get("/signin/sso").want(http.StatusBadGateway, "Single sign-on failed", `type="password"`)
	// It is asked again, and without a domain only those invited may join.
	s.as().get("/signin/sso").want(http.StatusForbidden, "ask an admin")
}
