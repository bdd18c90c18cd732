package server

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/server/site"
	"parascope/internal/server/team"
)

const subPathUsed = "/tools/parascope"

// newSiteBehindProxy returns a site that is reached through TLS, under a sub-path, and whose Host
// header the proxy changes.
func newSiteBehindProxy(t *testing.T, strips bool) *testSite {
	front := httptest.NewUnstartedServer(nil)
	public, err := ParsePublicURL("https://" + front.Listener.Addr().String() + subPathUsed + "/")
	check(t, err)
	s := newSite(t, func(c *Config) { c.Access.PublicURL = public })
	back, err := url.Parse(s.url)
	check(t, err)
	front.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		rest, inside := strings.CutPrefix(r.In.URL.Path, subPathUsed)
		if !inside {
			t.Errorf("%s %s is outside the sub-path", r.In.Method, r.In.URL)
		}
		if strips {
			r.Out.URL.Path = rest
		}
		r.SetURL(back)
		r.SetXForwarded()
	}}
	front.StartTLS()
	t.Cleanup(front.Close)
	s.url, s.client = public.String(), front.Client()
	return s
}

func TestUnderASubPath(t *testing.T) {
	t.Parallel()
	for name, strips := range map[string]bool{"which the proxy strips": true, "which the proxy keeps": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSiteBehindProxy(t, strips)
			s.as(withHeader("Accept", "text/html")).get("/runs/").wantAt(t, subPathUsed+"/signin").
				want(http.StatusOK, "No accounts yet")
			ada := s.person("Ada", auth.Admin)
			ada.get("").want(http.StatusOK, "Sign out")
			// A browser too old for Sec-Fetch-Site names the public origin, which is not the Host that arrives.
			signedIn := s.as(withHeader("Origin", strings.TrimSuffix(s.url, subPathUsed))).staying().signInAs("Ada", password).
				want(http.StatusSeeOther)
			if cookie, err := http.ParseSetCookie(signedIn.header.Get("Set-Cookie")); err != nil || !cookie.Secure ||
				!cookie.HttpOnly || cookie.Path != subPathUsed {
				t.Errorf("the cookie is %v (%v)", cookie, err)
			}

			all := ada.fill()
			const note = `<a href="/runs">x</a> href="/runs" /runs`
			ada.postForm("/runs/"+all.runs[0]+"/edit", url.Values{"name": {"/runs"}, "notes": {note}}).
				wantAt(t, subPathUsed+"/runs/"+all.runs[0])
			ada.get("/runs/"+all.runs[0]+"/edit").
				want(http.StatusOK, `value="/runs"`, `&lt;a href=&#34;/runs&#34;&gt;x&lt;/a&gt; href=&#34;/runs&#34; /runs<`)
			contentType, body := multipartBody(t, files{"pairs.csv": pairsCSV})
			ada.send(http.MethodPost, "/datasets", contentType, body, withHeader("Accept", "application/json")).
				want(http.StatusOK, `"location":"`+subPathUsed+`/datasets/drafts/`)
			ada.get("/api/v1/openapi.json").want(http.StatusOK, `"servers":[{"url":"`+s.url+`"}]`)
			s.as().crawl(site.Anyone, ada.shareLink(auth.Shared{RunIDs: all.runs[:1], Sentences: true}),
				s.secret(ada.postForm("/people/invitations", url.Values{"role": {"viewer"}})))
			s.as().crawl(site.Anyone, all.public...)
			if strips {
				s.person("Vic", auth.Viewer).crawl(site.Viewers, "/")
			} else if pages := ada.crawl(site.Admins, "/", site.CompareLink(all.runs...)); len(pages) < 50 {
				t.Errorf("the crawl found only %d pages", len(pages))
			}
		})
	}
}

func TestForwardedHeadersCountOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	for network, trusted := range map[string]bool{"127.0.0.0/8": true, "192.0.2.0/24": false} {
		s := newSite(t, func(c *Config) { c.Access.TrustedProxies = []netip.Prefix{netip.MustParsePrefix(network)} })
		ada := s.person("Ada", auth.Admin)
		ada.adjust = append(ada.adjust, withHeader("X-Forwarded-Host", "example.org"),
			withHeader("X-Forwarded-Proto", "https"), withHeader("X-Forwarded-Prefix", "/elsewhere"))
		want := s.url
		if trusted {
			want = "https://example.org"
		}
		ada.postJSON("/api/v1/invitations", team.InvitationRequest{Role: auth.Viewer}).
			want(http.StatusCreated, `"url":"`+want+`/join/`)
		ada.get("/runs/").wantAt(t, "/runs")
		if cookie := ada.staying().signInAs("Ada", password).
			header.Get("Set-Cookie"); strings.Contains(cookie, "Secure") != trusted {
			t.Errorf("trusting %s, the cookie is %s", network, cookie)
		}
	}
}

func TestPublicURLs(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"https://Example.org:443/":        "https://example.org",
		"http://example.org:8080/a/v1.2/": "http://example.org:8080/a/v1.2",
		"example.org":                     "", "ftp://example.org": "", "https://me@example.org": "",
		"https://example.org/?a": "",
		"https://:80":            "",
		"https://example.org//a": "", "https://example.org/a/../b": "", `https://example.org/"a`: "",
		"https://example.org/a%2Fb": "",
	} {
		if got, err := ParsePublicURL(text); (err == nil) != (want != "") || err == nil && got.String() != want {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if _, err := ParsePublicURL("https://me:secret@example.org"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("with a password: %v", err)
	}
	config := newSite(t).Config
	config.Access.PublicURL = &url.URL{Scheme: "https", Host: "example.org", Path: "/runs"}
	if _, err := New(config); err == nil || !strings.Contains(err.Error(), "one of its own paths") {
		t.Errorf("under /runs: %v", err)
	}
}

func TestTextThatLooksLikeALinkStaysAsItIs(t *testing.T) {
	t.Parallel()
	s := newSiteBehindProxy(t, false).person("Ada", auth.Admin)
	const name = `<a href="/runs">`
	id := s.addPairs(name)
	s.get("/datasets/"+id).want(http.StatusOK, "<h1>"+html.EscapeString(name), `href="`+subPathUsed+`/datasets"`)
}
