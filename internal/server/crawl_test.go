package server

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"golang.org/x/net/html"

	"parascope/internal/auth"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studies"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
)

// offer is a link, or a button with the request that it sends.
type offer struct {
	method string
	target *url.URL
}

func offersOn(t testing.TB, base *url.URL, page string) (offers []offer) {
	document, err := html.Parse(strings.NewReader(page))
	check(t, err)
	add := func(method, link string) {
		target, err := base.Parse(link)
		check(t, err)
		offers = append(offers, offer{strings.ToUpper(method), target})
	}
	forms := map[string]*html.Node{}
	for node := range document.Descendants() {
		if isElement(node, "form") && hasAttribute(node, "id") {
			forms[attributeOf(node, "id")] = node
		}
	}
	for node := range document.Descendants() {
		if link := cmp.Or(attributeOf(node, "href"), attributeOf(node, "src")); link != "" {
			add(http.MethodGet, link)
		}
		if form := cmp.Or(forms[attributeOf(node, "form")], enclosingForm(node)); isElement(node, "button") &&
			attributeOf(node, "type") != "button" && !hasAttribute(node, "disabled") && form != nil {
			add(cmp.Or(attributeOf(node, "formmethod"), attributeOf(form, "method"), "submit"),
				cmp.Or(attributeOf(node, "formaction"), attributeOf(form, "action")))
			if last := &offers[len(offers)-1]; last.method == http.MethodGet {
				last.method = "SUBMIT" // which is not followed, since it needs its fields
			}
		}
	}
	return offers
}

// notStudy finds the ids of the records that are much alike. Studies differ in their pages.
var notStudy = regexp.MustCompile(`(runs|datasets|people)/[a-z2-7]{12}\b`)

// crawl follows the links from some pages, one for each route and set of parameters, and returns the answers by path.
// It fails for an offer that leads out of the site's root, to no route, or to a refusal.
func (s *testSite) crawl(reach site.Audience, start ...string) map[string]reply {
	s.t.Helper()
	root, err := url.Parse(s.url)
	check(s.t, err)
	audienceOf := s.audienceFinder()
	found, seen := map[string]reply{}, map[string]bool{}
	for queue := start; len(queue) > 0; queue = queue[1:] {
		page := s.get(queue[0])
		if found[queue[0]] = page; page.status >= http.StatusBadRequest && page.status != http.StatusConflict &&
			page.status != http.StatusUnprocessableEntity {
			s.t.Errorf("%s: status %d", queue[0], page.status)
		}
		if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") || page.header.Get("Content-Disposition") != "" {
			continue
		}
		for _, each := range offersOn(s.t, root.ResolveReference(&url.URL{Path: page.path}), page.body) {
			if each.target.Host != root.Host {
				continue
			}
			path, inside := strings.CutPrefix(each.target.Path, root.Path)
			if who := audienceOf(strings.Replace(each.method, "SUBMIT", "GET", 1), path); !inside || who == 0 || who > reach {
				s.t.Errorf("%s offers %s %s", queue[0], each.method, each.target)
				continue
			}
			query := each.target.Query()
			shape := notStudy.ReplaceAllString(path, "$1") + "?" + strings.Join(slices.Sorted(maps.Keys(query)), "&") +
				query.Get("format")
			if each.method == http.MethodGet && !seen[shape] {
				seen[shape], queue = true, append(queue, site.Link(path, query))
			}
		}
	}
	return found
}

// stock is one of most things that a server holds.
type stock struct {
	dataset, version string
	runs             []string
	public           []string // pages that need no account
}

func (s *testSite) fill() (all stock) {
	s.t.Helper()
	all.dataset = s.addPairs("Pairs")
	s.upload("/api/v1/datasets", files{"more.csv": pairsCSV + "It rains.,Rain falls.,1\n"}, "name", "More pairs").id()
	all.runs = []string{s.finishRun("bow", all.dataset), s.scoreElsewhere(all.dataset, "Hosted")}
	var run api.RunHead
	s.get("/api/v1/runs/" + all.runs[1]).into(&run)
	all.version = run.ModelID
	s.storeResultRows(resultRows(), studies.Imported)
	_, judge := s.inviteJudge(s.addStudyToJudge(), "Ann")
	_, work := s.openDesign(twoPromptDesign(design.Recruiting{}))
	prompt := s.as().acceptAs(work, "Bo").want(http.StatusOK)
	prompt.path = prompt.path[strings.Index(prompt.path, "/work/"):] // without any sub-path
	s.as().answerPrompt(prompt, "Can we use the lab?", "Is the room free?").want(http.StatusOK)
	all.public = []string{judge, work, prompt.path}
	return all
}

// scoreElsewhere uploads made-up scores as a run.
func (s *testSite) scoreElsewhere(datasetID, name string) string {
	s.t.Helper()
	scores := "id,score\n"
	for i, line := range strings.Split(strings.TrimSpace(s.get("/api/v1/datasets/"+datasetID+"/inputs?format=jsonl").body),
		"\n") {
		var input struct{ ID string }
		reply{t: s.t, body: line}.into(&input)
		scores += input.ID + "," + site.FormatNumber(float64(i*7%10)/10) + "\n"
	}
	id := s.upload("/api/v1/datasets/"+datasetID+"/scores", files{"scores.csv": scores}, "name", name).id()
	s.settle("/runs/" + id)
	return id
}

func TestNobodyIsOfferedWhatTheyMayNotDo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	all := s.person("Ada", auth.Admin).fill()
	member, viewer := s.person("Max", auth.Member), s.person("Vic", auth.Viewer)
	member.sendJSON(http.MethodPatch, "/api/v1/models/"+all.version, map[string]string{"notes": "\nA note to read"}).
		want(http.StatusOK)
	member.crawl(site.Members, "/")
	pages := viewer.crawl(site.Viewers, "/", "/runs?archived=true", site.CompareLink(all.runs...))
	if len(pages) < 40 {
		t.Errorf("the crawl found only %d pages", len(pages))
	}
	// Nor may a viewer take a worker's or a judge's part.
	for _, page := range pages {
		page.lacks(all.public...)
	}
	viewer.get("/models/"+all.version).want(http.StatusOK, "A note to read", " disabled").lacks("Delete")
	viewer.get("/runs").want(http.StatusOK, `id="compare"`).lacks(`id="archive"`, "Start a run")
	member.get("/runs").want(http.StatusOK, `id="archive"`, "Start a run").lacks("/people")
}

// audienceFinder returns a function that says who may follow a link, as the router finds its route, or 0 for nobody.
func (s *testSite) audienceFinder() func(method, path string) site.Audience {
	var found site.Audience
	router := gin.New()
	router.RedirectTrailingSlash = false
	for route, rule := range s.site.Rules {
		method, path, _ := strings.Cut(route, " ")
		router.Handle(method, path, func(*gin.Context) { found = rule.Who })
	}
	return func(method, path string) site.Audience {
		found = 0
		router.ServeHTTP(httptest.NewRecorder(), &http.Request{Method: method, URL: &url.URL{Path: path}})
		return found
	}
}

// formOn returns the text fields of a page, as a browser would send them.
func (s *testSite) formOn(path string) url.Values {
	document, err := html.Parse(strings.NewReader(s.get(path).want(http.StatusOK).body))
	check(s.t, err)
	fields := url.Values{}
	for node := range document.Descendants() {
		if isElement(node, "input") {
			fields.Add(attributeOf(node, "name"), attributeOf(node, "value"))
		} else if isElement(node, "textarea") {
			fields.Add(attributeOf(node, "name"), cmp.Or(node.FirstChild, &html.Node{}).Data)
		}
	}
	return fields
}

// formOf makes a form's fields from name, value, name, value.
func formOf(pairs ...any) url.Values {
	fields := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		fields.Add(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
	}
	return fields
}

func enclosingForm(node *html.Node) *html.Node {
	for ancestor := range node.Ancestors() {
		if isElement(ancestor, "form") {
			return ancestor
		}
	}
	return nil
}

func isElement(node *html.Node, name string) bool {
	return node.Type == html.ElementNode && node.Data == name
}

func hasAttribute(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attributeOf(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
