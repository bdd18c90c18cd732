package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"parascope/internal/testenv"
)

// patience bounds a wait that should never end that way. It is no measure of speed.
const patience = 8 * time.Minute

// browser is a Chromium tab whose console errors fail the test.
type browser struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	expected string // a console error that the test is about to cause
}

func findChromium(t *testing.T) string {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testenv.Unavailable(t, "Chromium is not on the PATH: install it, or set CHROMIUM to its path")
	return ""
}

func openBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WindowSize(1280, 900))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx}
	check(t, chromedp.Do(ctx))

	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			b.mu.Lock()
			expected := b.expected != "" && strings.Contains(message.Text, b.expected)
			b.mu.Unlock()
			if err == nil && !expected &&
				(message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleWarning || message.IsException()) {
				t.Errorf("console: %s (%s)", message, message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		listening.Wait()
	})
	return b
}

func (b *browser) expectConsoleError(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = text
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v, on a page that says:\n%s", err, b.text("body"))
	}
}

func (b *browser) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

func (b *browser) click(selector string) { b.t.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }

// clickTwice is a double click whose first request reaches the server, though its answer is dropped.
func (b *browser) clickTwice(selector string) {
	b.eval(fmt.Sprintf(`(async ({form}) => {
		await fetch(form.action, {
			method: "POST", body: new URLSearchParams(new FormData(form)), credentials: "omit", redirect: "manual",
		});
		form.submit();
	})(document.querySelector(%q))`, selector))
}

func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SetValue(chromedp.CSS(selector), text))
}

func (b *browser) choose(selector string, paths ...string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// eval gives "" while a page is loading.
func (b *browser) eval(expression string) string {
	value, _ := chromedp.Run(b.ctx,
		chromedp.Evaluate[string]("document.readyState === 'complete' ? String("+expression+") : ''"))
	return value
}

func (b *browser) text(selector string) string {
	quoted, _ := json.Marshal(selector)
	return b.eval(fmt.Sprintf("document.querySelector(%s)?.innerText ?? ''", quoted))
}

// see waits until an element holds a text, across any reloads and redirects.
func (b *browser) see(selector, text string) {
	b.t.Helper()
	began := time.Now()
	for lastBusy := began; !strings.Contains(b.text(selector), text); time.Sleep(100 * time.Millisecond) {
		if b.eval("!!document.querySelector('[data-live], [data-upload-progress]:not([hidden])')") == "true" {
			lastBusy = time.Now()
		}
		if time.Since(began) > patience || time.Since(lastBusy) > 30*time.Second {
			b.t.Fatalf("%s never held %q; the page says:\n%s", selector, text, b.text("body"))
		}
	}
}
