package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"parascope/internal/testenv"
	"parascope/web"
)

var screenshots = flag.String("screenshots", "",
	"a folder in which TestBrowserEveryPageIsAccessible saves a picture of each page")

// look is a theme at a width.
type look struct {
	theme string
	width int64
}

// Each page is checked in both themes and at both widths. The long form crosses them.
var (
	usualLooks = []look{{"light", 1280}, {"dark", 360}}
	otherLooks = []look{{"light", 360}, {"dark", 1280}}
)

// stillPage stops a page from following the server.
const stillPage = `document.querySelectorAll("[data-live]").forEach((region) => region.removeAttribute("data-live"))`

// findFaults runs axe with its default rules, with one fold or menu of each kind open, since axe skips what is hidden.
const findFaults = `(async () => {
	const folds = Object.values(Object.groupBy(document.querySelectorAll("details:not([open])"), (fold) => fold.id + fold.className)).map(([first]) => first);
	folds.forEach((fold) => (fold.open = true));
	const {violations} = await axe.run({resultTypes: ["violations"]});
	const faults = violations.map(({id, nodes}) => id + " at " + nodes[0].target + " (" + nodes.length + " in all): " + nodes[0].failureSummary);
	const {scrollWidth, clientWidth} = document.documentElement;
	if (scrollWidth > clientWidth) faults.push("it overflows sideways by " + (scrollWidth - clientWidth) + " pixels");
	if ([...document.querySelectorAll(".menu[open] > div")].some((menu) => menu.getBoundingClientRect().left < 0)) faults.push("a menu is cut off");
	folds.forEach((fold) => (fold.open = false));
	return faults;
})()`

// twoFrames waits for charts to take a new width and theme.
const twoFrames = `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`

// inspector checks pages, and notes which views it has seen.
type inspector struct {
	*browser
	axe   string
	looks []look
	seen  map[string]bool
}

func newInspector(t *testing.T) *inspector {
	axe, err := os.ReadFile("testdata/axe-core/axe.min.js")
	check(t, err)
	in := &inspector{browser: openBrowser(t), axe: string(axe) + "; true", looks: usualLooks, seen: map[string]bool{}}
	if testenv.IsLong() {
		in.looks = append(in.looks, otherLooks...)
	}
	return in
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	check(b.t, err)
	return value
}

func (in *inspector) wear(l look) {
	_, err := chromedp.Call(in.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.theme}},
	})
	check(in.t, err)
	in.do(chromedp.EmulateViewport(l.width, 900))
	evaluate[bool](in.browser, twoFrames)
}

// faults returns what is wrong with the page in the browser.
func (in *inspector) faults(name string) (all []string) {
	evaluate[bool](in.browser, stillPage+"; "+in.axe)
	for _, l := range in.looks {
		in.wear(l)
		if *screenshots != "" {
			picture, err := chromedp.Run(in.ctx, chromedp.FullScreenshot(100))
			check(in.t, err)
			check(in.t,
				os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", l.theme, l.width, name)), picture, 0o600))
		}
		for _, fault := range evaluate[[]string](in.browser, findFaults) {
			all = append(all, fmt.Sprintf("%s, %d pixels wide: %s", l.theme, l.width, fault))
		}
	}
	return all
}

// inspect checks the page in the browser. Its name is that of its view, and after a dot, that of its state.
func (in *inspector) inspect(name string) {
	in.t.Helper()
	view, _, _ := strings.Cut(name, ".")
	// A saved report has no layout, and names no view.
	if shown := in.eval(`document.body.dataset.view ?? "saved"`); shown != view {
		in.t.Errorf("%s: the view is %q, and says:\n%s", name, shown, in.text("main"))
		return
	}
	in.seen[view] = true
	for _, fault := range in.faults(name) {
		in.t.Errorf("%s, %s", name, fault)
	}
}

func (in *inspector) visit(name, link string) {
	in.t.Helper()
	in.open(link)
	in.inspect(name)
}

func TestBrowserEveryPageIsAccessible(t *testing.T) {
	in := newInspector(t)
	newTour(in).visitAll()

	files, err := fs.Glob(web.Templates, "templates/views/*.html")
	check(t, err)
	for _, file := range files {
		if !in.seen[strings.TrimSuffix(path.Base(file), ".html")] {
			t.Errorf("%s was not checked: visit it in accessibility_pages_test.go", file)
		}
	}

	// The check can fail, and in one look alone.
	page := filepath.Join(t.TempDir(), "faulty.html")
	check(t, os.WriteFile(page, []byte(`<!doctype html><html lang="en"><title>Faulty</title>
		<style>@media (prefers-color-scheme: dark) { h1 { color: #eee } }</style><main><h1>Faint</h1><p style="width: 500px">Wide</p></main>`), 0o600))
	in.open("file://" + page)
	in.looks = usualLooks
	found := in.faults("faulty")
	if len(found) != 2 || !strings.HasPrefix(found[0], "dark, 360 pixels wide: color-contrast") ||
		!strings.Contains(found[1], "overflows sideways") {
		t.Errorf("a faint, wide page has these faults: %q", found)
	}
}
