package main

import (
	"bytes"
	"database/sql"
	"mime/multipart"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"parascope/data"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
)

const (
	tourist      = "admin"
	headlessRepo = "team/headless" // which raises a question
	stalledRepo  = "team/stalled"  // whose download never ends
)

// tour fills a server with ordinary records, and takes an inspector through its pages.
type tour struct {
	*planter
	in      *inspector
	dataDir string
}

func newTour(in *inspector) *tour {
	t, dataDir := in.t, in.t.TempDir()
	hub := hubtest.NewServer(t)
	hub.AddModelDir(headlessRepo, modeltest.Tiny(t, "bert-headless"))
	hub.AddModelDir(stalledRepo, modeltest.Tiny(t, "bert-bi"))
	hub.Inject(stalledRepo, hubtest.Always, hubtest.StallAfter(1))
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())

	piped(t, testPassword, 0, "Added", "user", "add", "--data-dir", dataDir, tourist)
	p := &planter{
		t: t, token: strings.TrimSpace(command(t, 0, "", "user", "token", "--data-dir", dataDir, tourist)),
		url: serve(t, dataDir).url,
	}
	t.Setenv("DASHBOARD_SERVER", p.url)
	t.Setenv("DASHBOARD_TOKEN", p.token)
	return &tour{p, in, dataDir}
}

func (v *tour) signIn(password string) {
	v.in.fill("[name=name]", tourist)
	v.in.fill("[name=password]", password)
	v.in.click("#signin")
}

func (v *tour) postForm(link string, form url.Values) {
	//nolint:bodyclose // send has closed it
	v.send(http.MethodPost, link, "application/x-www-form-urlencoded",
		strings.NewReader(form.Encode()))
}

func (v *tour) fileForm(name, filename string, content []byte) (contentType string, body *bytes.Buffer) {
	body = &bytes.Buffer{}
	form := multipart.NewWriter(body)
	check(v.t, form.WriteField("name", name))
	file, err := form.CreateFormFile("file", filename)
	check(v.t, err)
	_, err = file.Write(content)
	check(v.t, err)
	check(v.t, form.Close())
	return form.FormDataContentType(), body
}

// postFile returns the address of the upload's preview.
func (v *tour) postFile(path, filename string, content []byte) string {
	contentType, body := v.fileForm("", filename, content)
	response, _ := v.send(http.MethodPost, v.url+path, contentType, body) //nolint:bodyclose // send has closed it
	return response.Request.URL.String()
}

func (v *tour) addRecord(path, name, filename string, content []byte) (id string) {
	contentType, body := v.fileForm(name, filename, content)
	return v.call(http.MethodPost, path, contentType, body).ID
}

type tourRecords struct{ dataset, version, earlier, run, running, failed string }

func (v *tour) addRuns() (made tourRecords) {
	made.dataset = v.addRecord("/datasets", "Sample", "sample.tsv", data.Sample)
	training := v.api(http.MethodPost, "/datasets/augment",
		object{"datasets": []string{made.dataset}, "reversed": true, "name": "Sample, both orders"}).ID
	push := func(kind, param string) (version, run string) {
		pushed := pushJSON(v.t, modeltest.Tiny(v.t, kind), "--dataset", made.dataset, "--strangers", "2", "--search", "2",
			"--name", "Tiny", "--trained-on", "QQP", "--param", param)
		return pushed.Model.ID, pushed.Runs[0].ID
	}
	_, made.earlier = push("bert-bi", "head=none")
	made.version, made.run = push("bert-cross", "head=linear")
	v.api(http.MethodPatch, "/runs/"+made.run,
		object{"tags": []string{"candidate"}, "notes": "Seeded weights, whose scores mean nothing."})

	// No real run would stay under way for as long as its pages are checked, so finished ones are set back.
	db, err := sql.Open("sqlite3", filepath.Join(v.dataDir, "parascope.db"))
	check(v.t, err)
	defer db.Close()
	setBack := func(columns string) string {
		id := v.api(http.MethodPost, "/runs", object{"model": "bow", "dataset": training}).ID
		v.in.open(v.url + "/runs/" + id)
		v.in.see("#key-figures", "Accuracy")
		_, err := db.ExecContext(v.t.Context(), "UPDATE runs SET summary = NULL, done_inputs = done_inputs / 3, "+
			"done_work = done_work / 3, "+columns+" WHERE id = ?", id)
		check(v.t, err)
		return id
	}
	made.failed = setBack("status = 'failed', error = 'the model ran out of memory', scoring_key = ''")
	made.running = setBack("status = 'running', finished_at = NULL, scoring_key = ''")
	return made
}

func (v *tour) designStudy(name string) (path string) {
	return "/studies/" + v.api(http.MethodPost, "/studies/design",
		object{"name": name, "simulated": true, "design": object{
			"quota": 6, "pay": object{"paraphrase_cents": 5},
			"baseline":   object{"paraphrases_per_prompt": 2, "prompts_per_worker": 1},
			"conditions": []object{{"name": "Chain", "chain": true}},
			"domains":    []object{{"name": "rooms", "prompts": []object{{"text": "Is the lab open?"}}}},
		}}).ID
}
