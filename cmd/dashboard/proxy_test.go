package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"

	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
)

const subPath = "/tools/parascope"

// serveBehindProxy starts a server, and before it a proxy with TLS that strips the sub-path. It
// returns the public address.
func serveBehindProxy(t *testing.T, watch func(*http.Request), flags ...string) (*served, string) {
	front := httptest.NewUnstartedServer(nil)
	public := "https://" + front.Listener.Addr().String() + subPath
	s := serve(t, t.TempDir(), append(flags, "--public-url", public, "--trusted-proxy", "127.0.0.1")...)
	back, err := url.Parse(s.url)
	check(t, err)
	front.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		rest, inside := strings.CutPrefix(r.In.URL.Path, subPath)
		if !inside {
			t.Errorf("%s %s is outside the sub-path", r.In.Method, r.In.URL)
		}
		watch(r.In)
		r.Out.URL.Path = rest
		r.SetURL(back)
		r.SetXForwarded()
	}}
	front.Config.ErrorLog = log.New(t.Output(), "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	// The commands run in this process, and must trust the proxy's certificate.
	usual := http.DefaultTransport
	http.DefaultTransport = front.Client().Transport
	t.Cleanup(func() { http.DefaultTransport = usual })
	return s, public
}

// heldHub serves a tiny model, but not before it is released.
func heldHub(t *testing.T) (release func()) {
	hub := hubtest.NewServer(t)
	hub.AddModelDir("team/tiny", modeltest.Tiny(t, "bert-cross"))
	address, err := url.Parse(hub.URL)
	check(t, err)
	released := make(chan struct{})
	held := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		<-released
		r.SetURL(address)
	}})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(held.Close)
	t.Cleanup(release)
	t.Setenv("HF_ENDPOINT", held.URL)
	t.Setenv("HF_HOME", t.TempDir())
	return release
}

const keepUploadCaptions = `new MutationObserver(([{target}]) => sessionStorage.captions += target.textContent)
	.observe(document.querySelector("[data-upload-progress] span"), {childList: true})`

// highestBar gives the place on the screen of the highest bar of the first chart that has any.
const highestBar = `(() => {
	const element = [...document.querySelectorAll("[data-chart]")].find((each) => each.dataset.chart.includes("/examples"));
	element.scrollIntoView({block: "center", behavior: "instant"});
	const bars = [], box = element.getBoundingClientRect();
	echarts.getInstanceByDom(element).getModel().getSeriesByType("bar")[0].getData().eachItemGraphicEl((bar) => bars.push(bar.shape));
	const bar = bars.reduce((a, b) => Math.abs(a.height) > Math.abs(b.height) ? a : b);
	return (box.x + bar.x + bar.width / 2) + " " + (box.y + bar.y + bar.height / 2);
})()`

func TestBrowserBehindAProxy(t *testing.T) {
	provider, err := mockoidc.Run()
	check(t, err)
	t.Cleanup(func() { check(t, provider.Shutdown()) })
	release := heldHub(t)
	s, public := serveBehindProxy(t, func(r *http.Request) {
		if strings.Contains(r.URL.Path, "/models/drafts/") && r.Header.Get("Sec-Fetch-Dest") == "empty" {
			release() // the page has asked how the download stands
		}
		if referer := r.Referer(); strings.Contains(referer, "/join/") || strings.Contains(referer, "/s/") {
			t.Errorf("%s was sent the secret in %s", r.URL, referer)
		}
	}, "--oidc-issuer", provider.Issuer(), "--oidc-client-id", provider.ClientID, "--oidc-client-secret",
		provider.ClientSecret, "--oidc-domain", "example.com")
	b := openBrowser(t)
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, security.SetIgnoreCertificateErrors,
			security.SetIgnoreCertificateErrorsParams{Ignore: true})
		return err
	}))

	b.open(s.setupLink())
	b.fill("[name=name]", "Ada")
	b.fill("[name=password]", testPassword)
	b.click("#join")
	b.see("#account-menu", "Ada")

	sample, err := filepath.Abs(samplePairs)
	check(t, err)
	b.open(public + "/datasets/new")
	b.eval(keepUploadCaptions)
	b.choose("[name=file]", sample)
	b.click("#upload")
	b.see(".stats", "200")
	if captions := b.eval("sessionStorage.captions"); !strings.Contains(captions, "Uploading: ") {
		t.Errorf("the upload's progress said %q", captions)
	}
	b.fill("[name=name]", "Sample")
	b.click("#save")
	b.see(".meta", "by Ada")

	b.open(public + "/models/new")
	b.fill("[name=source]", "team/tiny")
	b.click("#upload")
	b.see("#reading", "How it scores")

	b.open(public + "/account")
	b.fill("[name=label]", "CI")
	b.click("#add-token")
	b.see("#secret", "parascope_")
	t.Setenv("DASHBOARD_SERVER", public)
	command(t, 2, public+" needs a token", "push", "bow", "--dataset", "Sample")
	t.Setenv("DASHBOARD_TOKEN", b.text("#secret"))
	link := strings.TrimSpace(command(t, 0, public+"/runs/", "push", modeltest.Tiny(t, "bert-bi"), "--dataset", "Sample"))
	command(t, 0, "", "gate", link, "--rule", "reverse_flips <= 2%")

	b.open(link)
	b.see(".meta", "by Ada")
	b.slide("0.9")
	b.see("#threshold", "Back to ") // the one that was fitted
	var x, y float64
	_, err = fmt.Sscan(b.eval(highestBar), &x, &y)
	check(t, err)
	b.do(chromedp.MouseClickXY(x, y))
	b.see("#found", ": ")

	b.open(link)
	b.click(`a[href*="/shares/new"]`)
	b.see("h1", "Share")
	b.click("#share")
	b.see("#secret", public+"/s/")
	shared := b.text("#secret")
	b.click("#account-menu summary")
	b.click("[form=signout]")
	b.see("h1", "Sign in")
	b.open(shared)
	b.see("main", "Reverse flips")

	// A viewer arrives by single sign-on at the page that they asked for.
	b.open(link + "#findings")
	b.click("#sso")
	b.see("#account-menu", "jane.doe")
	if at := b.eval("location.href"); at != link+"#findings" {
		t.Errorf("signing in led to %s", at)
	}
	if b.see("main", "Reverse flips"); strings.Contains(b.text("main .actions"), "Edit") {
		t.Error("a viewer is offered Edit")
	}
}
