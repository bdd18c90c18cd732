package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

// inspectPage reports what became of the planted texts on a page, and where the page leads.
const inspectPage = `(() => {
	const found = {faults: [], links: [], drawn: []};
	const values = [...document.querySelectorAll("input, textarea, option")].map((field) => field.value);
	const content = document.body.cloneNode(true);
	content.querySelectorAll("script, style").forEach((inline) => inline.remove());
	found.text = [document.title, content.textContent, ...values].join("\n");
	if (document.querySelector("[zq], zq") || window.zq) found.faults.push("it became markup or script");
	for (const link of document.querySelectorAll("a[href]")) found.links.push(link.href);

	for (const element of document.querySelectorAll("[data-chart]")) {
		if (element.querySelector(":not(div, canvas)")) found.faults.push("a chart holds markup");
		if (!/zq/i.test(element.dataset.chart)) continue;
		const chart = echarts.getInstanceByDom(element);
		const collect = () => chart.getZr().storage.getDisplayList(true).forEach(({type, style}) => type === "tspan" && found.drawn.push(style.text));
		const {series} = chart.getOption();
		collect();
		series.forEach(({data}, seriesIndex) => {
			chart.dispatchAction({type: "showTip", seriesIndex, dataIndex: Math.max(0, (data ?? []).findIndex((point) => JSON.stringify(point).includes("ZQ")))});
			collect();
		});
	}
	return JSON.stringify(found);
})()`

// textCrawl goes through every kind of page, and notes where each planted text was seen whole.
type textCrawl struct {
	*planter
	b        *browser
	filtered bool // whether a page is visited with parameters too
	visits   map[string]int
	unseen   map[string]bool // by field
	charted  map[string]bool
	formats  map[string]bool // of the exports that held a planted text
}

var (
	recordID      = regexp.MustCompile(`(runs|datasets|people)/[a-z2-7]{12}\b`)
	escapedTwice  = regexp.MustCompile(`&(lt|gt|amp|quot|#\d+);|\\u003c|ZgotmplZ`)
	plantedMarker = regexp.MustCompile(`ZQ\d+`)
)

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\u200b", "")), " ")
}

// worthAVisit allows each kind of page once, and each export in each format.
func (c *textCrawl) worthAVisit(link string) bool {
	address, err := url.Parse(link)
	if err != nil || !strings.HasPrefix(link, c.url+"/") {
		return false
	}
	shape := recordID.ReplaceAllString(address.Path, "$1") + fmt.Sprint(c.filtered && address.RawQuery != "") +
		address.Query().Get("format")
	c.visits[shape]++
	return c.visits[shape] == 1
}

func (c *textCrawl) from(start ...string) {
	for queue := start; len(queue) > 0; queue = queue[1:] {
		link := queue[0]
		header, body := c.fetch(link)
		checkHeaders(c.t, link, header)
		if name := attachmentName(c.t, link, header); strings.HasSuffix(name, ".html") {
			file := filepath.Join(c.t.TempDir(), "saved.html")
			check(c.t, os.WriteFile(file, []byte(body), 0o600))
			c.inspect("file://" + file)
			c.formats[".html"] = true
		} else if name != "" {
			c.formats[filepath.Ext(name)] = checkExport(c.t, link, filepath.Ext(name), body) || c.formats[filepath.Ext(name)]
		} else if strings.HasPrefix(header.Get("Content-Type"), "text/html") {
			for _, next := range c.inspect(link) {
				if next, _, _ = strings.Cut(next, "#"); c.worthAVisit(next) {
					queue = append(queue, next)
				}
			}
		}
	}
}

func (c *textCrawl) inspect(link string) (links []string) {
	c.b.open(link)
	var page struct {
		Text                 string
		Faults, Links, Drawn []string
	}
	if err := json.Unmarshal([]byte(c.b.eval(inspectPage)), &page); err != nil {
		c.t.Fatalf("%s could not be inspected: %v", link, err)
	}
	if twice := escapedTwice.FindString(page.Text); twice != "" {
		page.Faults = append(page.Faults, "it shows "+twice)
	}
	text, drawn := oneLine(page.Text), oneLine(strings.Join(page.Drawn, " "))
	shown := false
	for field, planted := range c.planted {
		if strings.Contains(text, oneLine(planted)) {
			shown = true
			delete(c.unseen, field)
		}
		if strings.Contains(drawn, oneLine(planted)) {
			c.charted[field] = true
		}
	}
	if !shown && plantedMarker.MatchString(text) {
		at := plantedMarker.FindStringIndex(text)[0]
		page.Faults = append(page.Faults, "it shows only "+text[max(0, at-40):min(len(text), at+140)])
	}
	if len(page.Faults) > 0 {
		c.t.Errorf("%s: %s", link, strings.Join(page.Faults, "; "))
	}
	return page.Links
}

func TestBrowserUsersTextStaysTextEverywhere(t *testing.T) { crawlPlantedText(t, false) }

func TestBrowserUsersTextStaysTextInFilteredViews(t *testing.T) {
	testenv.Long(t)
	crawlPlantedText(t, true)
}

func crawlPlantedText(t *testing.T, filtered bool) {
	p := newPlanter(t)
	start := slices.Concat([]string{p.url + "/"}, p.plantRuns(), p.plantStudies(), p.plantAccess())
	c := &textCrawl{
		planter: p, filtered: filtered, b: openBrowser(t), visits: map[string]int{}, unseen: map[string]bool{},
		charted: map[string]bool{}, formats: map[string]bool{},
	}
	for field := range p.planted {
		c.unseen[field] = true
	}
	c.b.open(p.url + "/signin")
	c.b.fill("[name=name]", oneLine(p.planted["account"]))
	c.b.fill("[name=password]", testPassword)
	c.b.click("#signin")
	c.b.see("#account-menu", "ZQ")
	c.from(start...)

	t.Logf("%d kinds of page and export", len(c.visits))
	if len(c.unseen) > 0 {
		t.Errorf("never shown whole: %v", slices.Sorted(maps.Keys(c.unseen)))
	}
	if !c.charted["model"] || !c.charted["condition"] {
		t.Errorf("the charts drew only these whole: %v", c.charted)
	}
	for _, format := range []string{".csv", ".jsonl", ".parquet", ".md", ".tex", ".html"} {
		if !c.formats[format] {
			t.Errorf("no %s export held a planted text", format)
		}
	}
}
