package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
)

// awkward tries to end a script, a text area and an attribute, and to be go-echarts' function, a template's action,
// a chart's style, a LaTeX command and a header.
const awkward = `"' zq </script></textarea><zq> __f__zq=1__f__ {{.}} {a|b} \zq &` + "\r\nZq: 1"

// planter fills a server with records whose every text is awkward, and starts like a formula.
type planter struct {
	t          *testing.T
	url, token string
	planted    map[string]string // by field
}

func newPlanter(t *testing.T) *planter {
	dataDir := t.TempDir()
	p := &planter{t: t, planted: map[string]string{}}
	piped(t, testPassword, 0, "Added", "user", "add", "--data-dir", dataDir, "--", p.text("account"))
	p.token = strings.TrimSpace(command(t, 0, "", "user", "token", "--data-dir", dataDir, "--label", p.text("token"), "--",
		p.text("account")))
	p.url = serve(t, dataDir).url
	t.Setenv("DASHBOARD_SERVER", p.url)
	t.Setenv("DASHBOARD_TOKEN", p.token)
	return p
}

func (p *planter) text(field string) string {
	if p.planted[field] == "" {
		p.planted[field] = fmt.Sprintf("%cZQ%d()%s", "=+-@"[len(p.planted)%4], len(p.planted), awkward)
	}
	return p.planted[field]
}

func (p *planter) send(method, link, contentType string, body io.Reader) (*http.Response, string) {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, link, body)
	check(p.t, err)
	request.Header.Set("Authorization", "Bearer "+p.token)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	check(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if check(p.t, err); response.StatusCode >= http.StatusBadRequest {
		p.t.Fatalf("%s %s: %s\n%s", method, link, response.Status, text)
	}
	return response, string(text)
}

func (p *planter) fetch(link string) (http.Header, string) {
	p.t.Helper()
	response, body := p.send(http.MethodGet, link, "", nil) //nolint:bodyclose // send has closed it
	return response.Header, body
}

type object = map[string]any

type madeRecord struct{ ID, URL, Link string }

func (p *planter) call(method, path, contentType string, body io.Reader) (made madeRecord) {
	p.t.Helper()
	_, answer := p.send(method, p.url+"/api/v1"+path, contentType, body) //nolint:bodyclose // send has closed it
	check(p.t, json.Unmarshal([]byte(answer), &made))
	return made
}

func (p *planter) api(method, path string, body object) madeRecord {
	p.t.Helper()
	encoded, err := json.Marshal(body)
	check(p.t, err)
	return p.call(method, path, "application/json", bytes.NewReader(encoded))
}

func (p *planter) upload(path string, fields map[string]string, rows [][]string) string {
	p.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range fields {
		check(p.t, form.WriteField(name, value))
	}
	check(p.t, form.WriteField("skip_bad_rows", "true"))
	file, err := form.CreateFormFile("file", `<zq> 'zq' __f__.csv`)
	check(p.t, err)
	check(p.t, csv.NewWriter(file).WriteAll(rows))
	check(p.t, form.Close())
	return p.call(http.MethodPost, path, form.FormDataContentType(), &body).ID
}

// shareLinks returns a link with sentences, and one without.
func (p *planter) shareLinks(shared object) (links []string) {
	for _, sentences := range []bool{true, false} {
		shared["sentences"], shared["label"] = sentences, p.text("share label")
		links = append(links, p.api(http.MethodPost, "/shares", shared).URL)
	}
	return links
}

// plantRuns and the two after it return the pages that no link leads to.
func (p *planter) plantRuns() []string {
	rows := [][]string{{"sentence1", "sentence2", "label"}, {awkward, "", "1"}}
	for i := range 24 {
		rows = append(rows,
			[]string{fmt.Sprint(p.text("sentence 1"), " a", i/4), fmt.Sprint(p.text("sentence 2"), " b", i), fmt.Sprint(i % 2)})
	}
	family := `=<zq> "' zq __f__` // a list of families is split at punctuation
	data := p.upload("/datasets", map[string]string{"name": p.text("dataset"), "family": family}, rows)
	p.upload("/datasets", map[string]string{"name": p.text("training set"), "family": family}, rows[:20])
	var ids []string
	for _, kind := range []string{"bert-cross", "bert-bi"} {
		ids = append(ids,
			pushJSON(p.t, modeltest.Tiny(p.t, kind), "--dataset", data, "--strangers", "2", "--name", p.text("model"),
				"--trained-on", family, "--notes", p.text("model notes"), "--param", "<zq>="+oneLine(p.text("parameter"))).
				Runs[0].ID)
	}
	p.api(http.MethodPatch, "/runs/"+ids[0],
		object{"name": p.text("run"), "notes": p.text("run notes"), "tags": []string{"=<zq>' zq"}})
	typed := url.Values{"sentence1": {p.text("sentence 1")}, "sentence2": {p.text("sentence 2")}, "model": {"bow"}}
	links := []string{p.url + "/compare?run=" + ids[0] + "&run=" + ids[1], p.url + "/runs/" + ids[0], p.url +
		"/playground?" + typed.Encode()}
	return append(append(links, p.shareLinks(object{"runs": ids[:1]})...), p.shareLinks(object{"runs": ids})...)
}

func (p *planter) plantStudies() []string {
	rows := [][]string{{"condition", "prompt", "paraphrase", "worker", "correct", "grammatical", "answer"}}
	for i := range 48 {
		rows = append(rows, []string{
			p.text([]string{"baseline", "condition"}[i%2]), fmt.Sprint(p.text("prompt"), " a", i/12),
			fmt.Sprint(p.text("paraphrase"), " b", i),
			fmt.Sprint(p.text("worker"), i%6), fmt.Sprint(min(1, i%3)), fmt.Sprint(min(1, i%5)), p.text("answer"),
		})
	}
	imported := p.upload("/studies", map[string]string{"name": p.text("study")}, rows)
	p.api(http.MethodPatch, "/studies/"+imported, object{"notes": p.text("study notes")})

	designed := "/studies/" +
		p.api(http.MethodPost, "/studies/design", object{"name": p.text("designed study"), "design": object{
			"title": p.text("title"), "consent": p.text("consent"), "quota": 6, "pay": object{"paraphrase_cents": 5},
			"baseline":   object{"paraphrases_per_prompt": 2, "prompts_per_worker": 1},
			"conditions": []object{{"name": p.text("designed condition"), "chain": true}},
			"domains": []object{
				{
					"name": p.text("domain"), "instructions": p.text("instructions"),
					"prompts": []object{{"text": p.text("designed prompt")}},
				},
			},
		}}).ID
	work, _, _ := strings.Cut(p.api(http.MethodPost, designed+"/open", nil).Link, "?")
	submit := func(link string, form url.Values) (next, page string) {
		//nolint:bodyclose // send has closed it
		response, page := p.send(http.MethodPost, link, "application/x-www-form-urlencoded",
			strings.NewReader(form.Encode()))
		return response.Request.URL.String(), page
	}
	finished, page := submit(work, url.Values{"worker": {p.text("joined worker")}, "consent": {"yes"}})
	lease := regexp.MustCompile(`name="lease" value="([^"]*)"`).FindStringSubmatch(page)[1]
	submit(finished, url.Values{
		"lease":      {lease},
		"paraphrase": {p.text("written paraphrase") + " one way", p.text("written paraphrase") + " or another"},
	})
	waiting, _ := submit(work, url.Values{"worker": {"Second"}, "consent": {"yes"}})
	judge := p.api(http.MethodPost, designed+"/judges", object{"name": p.text("judge")}).Link
	return append([]string{work, finished, waiting, judge}, p.shareLinks(object{"study": imported})...)
}

func (p *planter) plantAccess() []string {
	return []string{p.api(http.MethodPost, "/invitations", object{"role": "viewer", "label": p.text("invitation")}).URL}
}
