//go:build linux

package survival

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"parascope/internal/condition/edits"
	"parascope/internal/scorer/endpoint/endpointtest"
)

type object = map[string]any

// stock is what populate made, and that cannot be found by listing.
type stock struct {
	Token    string   // an admin's, if the program has accounts
	Links    []string // that open without an account
	Compared string   // the query of the stored comparison
}

func form(path string, fields url.Values) request {
	return request{http.MethodPost, path, "application/x-www-form-urlencoded", []byte(fields.Encode())}
}

// operations returns the methods of each path in the server's own description of its API.
func (s *server) operations() map[string]object {
	var api struct{ Paths map[string]object }
	s.read(get("/api/v1/openapi.json"), &api)
	return api.Paths
}

// populate gives a server a little of everything that its release can store. Extend it with each new table.
func populate(s *server, dir string) (made stock) {
	can := s.operations()
	if can["/api/v1/users"] != nil {
		command(s.t, 0, "", "user", "add", "admin", "--data-dir", dir)
		s.token = strings.TrimSpace(command(s.t, 0, "", "user", "token", "admin", "--data-dir", dir))
		made.Token = s.token
	}
	sample := s.create(upload("/datasets", "Sample", files{"sample.tsv": strings.Join(sampleLines()[:41], "\n")}))
	other := s.create(upload("/datasets", `<b>"Made-up" é</b>`, madeUpPairs(1, 20, 12)))
	s.create(post("/api/v1/datasets/concatenate", object{"datasets": []string{sample, other}}))
	model := s.create(upload("/models", "Tiny", tinyModel(s.t, "bert-cross")))
	s.do(withJSON(http.MethodPatch, "/api/v1/models/"+model, object{
		"notes": "Seeded weights.\nIts scores mean nothing.", "params": object{"seed": "1"}, "baseline": true,
		"threshold": object{"value": 0.4},
	}))
	baseline, tiny := s.create(startRun("bow", sample)), s.create(startRun(model, sample))
	s.scores(baseline)
	s.scores(tiny)
	s.do(withJSON(http.MethodPatch, "/api/v1/runs/"+tiny,
		object{"name": "=first", "tags": []string{"release"}, "notes": "A note"}))

	inputs := readCSV(s.t, s.do(get("/api/v1/datasets/"+sample+"/inputs?format=csv")))
	scores := "id,score\n"
	for i, row := range inputs[1:] {
		scores += fmt.Sprintf("%s,%v\n", row[slices.Index(inputs[0], "id")], float64(i%17)/16)
	}
	external := s.create(upload("/datasets/"+sample+"/scores", "Elsewhere", files{"scores.csv": scores}))
	s.scores(external)
	made.Compared = "?run=" + baseline + "&run=" + tiny + "&run=" + external
	s.do(get("/api/v1/compare" + made.Compared))
	if made.Token == "" {
		return made
	}

	// These all came in one release with accounts.
	s.scores(s.create(post("/api/v1/runs", object{"model": model, "dataset": other, "strangers": 2})))
	training := s.create(post("/api/v1/datasets/augment",
		object{"datasets": []string{sample}, "reversed": true, "split": 0.25}))
	s.do(post("/api/v1/models/"+model+"/training-set", object{"dataset": training}))
	s.do(get("/api/v1/runs/" + tiny + "/audit"))
	s.do(post("/api/v1/invitations", object{"role": "viewer", "label": "A guest"}))
	s.signIn()
	if can["/api/v1/workers"] != nil { // which came in one release with stored rules
		s.do(withJSON(http.MethodPatch, "/api/v1/models/"+model, object{"rules": []string{"reverse_flips <= 2%"}}))
	}
	if can["/api/v1/runs/refit"] != nil {
		var run struct {
			Model string `json:"model_id"`
		}
		s.read(get("/api/v1/runs/"+external), &run)
		leaked := s.create(upload("/datasets", "Leaked", files{"leaked.tsv": strings.Join(sampleLines()[:9], "\n")}))
		s.do(post("/api/v1/models/"+run.Model+"/training-set", object{"dataset": leaked}))
		s.do(request{method: http.MethodDelete, path: "/api/v1/datasets/" + leaked})
		s.do(withJSON(http.MethodPatch, "/api/v1/models/"+run.Model,
			object{"development": sample, "target": "recall >= 50%", "shipped": true}))
	}
	if can["/api/v1/connections"] != nil {
		service := s.create(post("/api/v1/connections", object{
			"name": "Mock", "url": endpointtest.NewMock(s.t, endpointtest.Behaviour{}).URL, "terms": object{"input_price": 1},
		}))
		judge := s.create(post("/api/v1/connections/"+service+"/models", object{"kind": "judge", "model": "mock"}))
		s.scores(s.create(startRun(judge, other)))
	}
	if can["/api/v1/models/{id}/pins"] != nil {
		var found struct{ Cases []record }
		s.read(get("/api/v1/runs/"+tiny+"/tests"), &found)
		s.do(request{method: http.MethodPut, path: "/api/v1/runs/" + tiny + "/struck/" + found.Cases[0].ID})
		s.do(
			post("/api/v1/models/"+model+"/pins",
				object{"sentence1": "It is open.", "sentence2": "It is shut.", "paraphrase": false}),
		)
		s.do(withJSON(http.MethodPut, "/api/v1/models/"+model+"/tests", object{"yaml": edits.Example}))
	}
	if can["/api/v1/reviews/{id}"] != nil {
		review := "/api/v1/reviews/" + s.create(post("/api/v1/datasets/"+sample+"/reviews", object{"kind": "suspects"}))
		s.do(withJSON(http.MethodPut, review+"/pairs/1", object{"answer": "removed"}))
		s.do(post(review+"/finish", nil))
		s.do(withJSON(http.MethodPut, review+"/pairs/2", object{"answer": "paraphrase"}))
	}
	if can["/api/v1/webhooks"] != nil {
		s.do(post("/api/v1/projects", object{"name": "Support"}))
		s.do(withJSON(http.MethodPatch, "/api/v1/projects/Support", object{"datasets": []string{other}}))
		receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		defer receiver.Close()
		hook := s.create(post("/api/v1/webhooks",
			object{"name": "Chat", "url": receiver.URL, "format": "slack", "events": []string{"gate.failed"}}))
		s.do(post("/api/v1/runs/"+tiny+"/gate", object{"rules": []string{"accuracy >= 100%"}}))
		await(s.t, "a delivery", func() bool {
			return strings.Contains(s.do(get("/api/v1/webhooks/"+hook+"/deliveries")), `"delivered"`)
		})
	}
	imported := importStudy(s, model)
	made.Links = append(collectStudy(s),
		s.link(post("/api/v1/shares", object{"runs": []string{tiny}, "sentences": true})),
		s.link(post("/api/v1/shares", object{"study": imported})))
	return made
}

// stranger is a new browser.
func (s *server) stranger() *server {
	cookies, err := cookiejar.New(nil)
	check(s.t, err)
	return &server{t: s.t, url: s.url, cookies: cookies}
}

func (s *server) signIn() {
	s.stranger().do(form("/signin", url.Values{"name": {"admin"}, "password": {password}}))
}

// link returns the path of the link in an answer.
func (s *server) link(r request) string {
	var answer struct{ URL, Link string }
	s.read(r, &answer)
	path, _, _ := strings.Cut(strings.TrimPrefix(answer.URL+answer.Link, s.url), "?")
	return path
}

func importStudy(s *server, model string) string {
	table := "condition\tprompt\tparaphrase\tworker\tseconds\tcorrect\n"
	for i, line := range sampleLines()[1:13] {
		cells := strings.Split(line, "\t")
		table += fmt.Sprintf("%s\t%s\t%s\tsimulated-%d\t%d\t%s\n",
			[]string{"Baseline", "Other"}[i%2], cells[0], cells[1], i%4, 10+i, cells[2])
	}
	id := s.create(upload("/studies", "Imported",
		files{"study.tsv": table + "Other\tA prompt without its paraphrase.\t\tsimulated-1\t5\t1\n"}, "simulated", "true"))
	s.do(post("/api/v1/studies/"+id+"/estimates", object{"model": model}))
	await(s.t, "the estimates", func() bool {
		return strings.Contains(s.do(get("/api/v1/studies/"+id+"/estimates?model="+model)), `"working":false`)
	})
	return id
}

// collectStudy leaves a study open, with a worker who has finished, one who was erased, and a judge who has rated one
// paraphrase.
func collectStudy(s *server) (links []string) {
	study := "/api/v1/studies/" +
		s.create(post("/api/v1/studies/design", object{"name": "Collected", "simulated": true, "design": object{
			"quota": 4, "pay": object{"paraphrase_cents": 5},
			"domains": []object{{"name": "rooms", "prompts": []object{{"text": "Is the lab open?"}}}},
		}}))
	work, stranger := s.link(post(study+"/open", nil)), s.stranger()
	page := stranger.do(form(work, url.Values{"worker": {"simulated-1"}, "consent": {"yes"}}))
	own, lease := stranger.location, regexp.MustCompile(`name="lease" value="([^"]+)"`).FindStringSubmatch(page)
	if lease == nil {
		s.t.Fatalf("the worker got no prompt: %s", page)
	}
	stranger.do(form(own,
		url.Values{"lease": {lease[1]}, "paraphrase": {"Has the lab opened?", "Can I get into the lab now?"}}))

	s.stranger().do(form(work, url.Values{"worker": {"simulated-2"}, "consent": {"yes"}}))
	s.do(post(study+"/erase", object{"worker": "simulated-2"}))

	judge := s.link(post(study+"/judges", object{"name": "Simulated judge"}))
	var desk struct{ Items []struct{ Item string } }
	stranger.read(get("/api/v1"+judge+"/items"), &desk)
	stranger.do(withJSON(http.MethodPut, "/api/v1"+judge+"/items/"+desk.Items[0].Item,
		object{"correct": true, "grammatical": true}))
	return []string{work, own, judge}
}

// answers asks every question of the API that needs no more than an id, and records refusals too.
func (s *server) answers(made stock) map[string]string {
	questions := []string{"/api/v1/compare" + made.Compared}
	for path, methods := range s.operations() {
		collection, _, byID := strings.Cut(strings.TrimPrefix(path, "/api/v1/"), "/{id}")
		switch {
		// Which writes.
		case methods["get"] == nil || strings.Contains(strings.Replace(path, "{id}", "", 1), "{") ||
			strings.HasSuffix(path, "/disagreements"):
		case path == "/api/v1/workers": // which describes processes, and nothing that is stored
		case collection == "reviews": // which only their datasets list
		case !byID:
			questions = append(questions, path)
		default:
			for _, found := range s.list(collection) {
				questions = append(questions, strings.Replace(path, "{id}", found.ID, 1))
			}
		}
	}
	all := map[string]string{}
	for _, question := range questions {
		text, err := s.try(get(question))
		if status := statusOf(err); err != nil &&
			(status < http.StatusBadRequest || status >= http.StatusInternalServerError) {
			s.t.Fatal(err)
		}
		all[question] = strings.ReplaceAll(text, s.url, "")
	}
	return all
}

func (s *server) checkLinks(made stock) {
	for _, link := range made.Links {
		s.stranger().do(get(link))
	}
}
