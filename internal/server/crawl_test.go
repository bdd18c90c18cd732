package server

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"parascope/internal/auth"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studies"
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
		if form := (pruner{forms: forms}).formOf(node); isElement(node, "button") && attributeOf(node, "type") != "button" && !hasAttribute(node, "disabled") && form != nil {
			add(cmp.Or(attributeOf(node, "formmethod"), attributeOf(form, "method"), "submit"), cmp.Or(attributeOf(node, "formaction"), attributeOf(form, "action")))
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
func (s *site) crawl(reach audience, start ...string) map[string]reply {
	s.t.Helper()
	root, err := url.Parse(s.url)
	check(s.t, err)
	found, seen := map[string]reply{}, map[string]bool{}
	for queue := start; len(queue) > 0; queue = queue[1:] {
		page := s.get(queue[0])
		if found[queue[0]] = page; page.status >= http.StatusBadRequest && page.status != http.StatusConflict && page.status != http.StatusUnprocessableEntity {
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
			if who := s.routes.audienceOf(strings.Replace(each.method, "SUBMIT", "GET", 1), path); !inside || who == 0 || who > reach {
				s.t.Errorf("%s offers %s %s", queue[0], each.method, each.target)
				continue
			}
			query := each.target.Query()
			shape := notStudy.ReplaceAllString(path, "$1") + "?" + strings.Join(slices.Sorted(maps.Keys(query)), "&") + query.Get("format")
			if each.method == http.MethodGet && !seen[shape] {
				seen[shape], queue = true, append(queue, link(path, query))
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

func (s *site) fill() (all stock) {
	s.t.Helper()
	all.dataset = s.addPairs("Pairs")
	s.upload("/api/v1/datasets", files{"more.csv": pairsCSV + "It rains.,Rain falls.,1\n"}, "name", "More pairs").id()
	all.runs = []string{s.finishRun("bow", all.dataset), s.scoreElsewhere(all.dataset, "Hosted")}
	var run RunHead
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
func (s *site) scoreElsewhere(datasetID, name string) string {
	s.t.Helper()
	scores := "id,score\n"
	for i, line := range strings.Split(strings.TrimSpace(s.get("/api/v1/datasets/"+datasetID+"/inputs?format=jsonl").body), "\n") {
		var input struct{ ID string }
		reply{t: s.t, body: line}.into(&input)
		scores += input.ID + "," + formatNumber(float64(i*7%10)/10) + "\n"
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
	member.sendJSON(http.MethodPatch, "/api/v1/models/"+all.version, map[string]string{"notes": "\nA note to read"}).want(http.StatusOK)
	member.crawl(members, "/")
	pages := viewer.crawl(viewers, "/", "/runs?archived=true", compareLink(all.runs...))
	if len(pages) < 40 {
		t.Errorf("the crawl found only %d pages", len(pages))
	}
	// Nor may a viewer take a worker's or a judge's part.
	for _, page := range pages {
		page.lacks(all.public...)
	}
	viewer.get("/models/"+all.version).want(http.StatusOK, "A note to read", `disabled=""`).lacks("Delete")
	viewer.get("/runs").want(http.StatusOK, `id="compare"`).lacks(`id="archive"`, "Start a run")
	member.get("/runs").want(http.StatusOK, `id="archive"`, "Start a run").lacks("/people")
}
