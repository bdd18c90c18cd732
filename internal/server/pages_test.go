package server

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/store"
)

func TestOtherSitesAreKeptOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for host, status := range map[string]int{
		"localhost:1": http.StatusOK, "[::1]:8080": http.StatusOK, "127.0.0.1": http.StatusOK,
		"example.com": http.StatusForbidden, "localhost.example.com": http.StatusForbidden,
		"127.0.0.1.example.com:80": http.StatusForbidden,
	} {
		for _, path := range []string{"/", "/api/v1/runs", "/static/base.css"} {
			answer := s.send(http.MethodGet, path, "", nil, func(r *http.Request) { r.Host = host }).want(status)
			if policy := answer.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") ||
				strings.Contains(policy, "unsafe") {
				t.Errorf("%s has the policy %q", path, policy)
			}
		}
	}
	for _, route := range s.site.Router.Routes() {
		if route.Method == http.MethodGet || route.Method == http.MethodHead {
			continue
		}
		for header, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://example.com"} {
			s.send(route.Method, route.Path, "", nil, func(r *http.Request) { r.Header.Set(header, value) }).
				want(http.StatusForbidden, "another site")
		}
	}
}

func TestEmptyPagesSayWhatToDo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for path, next := range map[string]string{
		"/": "Get started", "/runs?page=99": "Start a run", "/results": "No results yet", "/runs/new": "Add a dataset",
		"/datasets": "Add a dataset", "/models": "Add your own", "/models/bow": "built-in baseline",
	} {
		s.get(path).want(http.StatusOK, next)
	}
}

func TestADatasetIsPreviewedBeforeItIsSaved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	graded := "sentence1,sentence2,label\nIt rains.,Rain falls.,same\nIt rains.,It is dry.,odd\nbroken line\n" +
		"He left.,He stayed.,far\n"
	draft := s.upload("/datasets", files{"graded.csv": graded}).want(http.StatusOK, "Which labels mean a paraphrase").
		lacks("Save the dataset", "--positive").path
	answer := url.Values{"columns": {"sentence1", "sentence2", "label"}, "positive": {"same"}}
	s.postForm(draft, answer).want(http.StatusOK, "1 of its 4 rows", "broken line").lacks("Save the dataset")
	answer.Set("skip_bad_rows", "true")
	s.get(draft+"?"+answer.Encode()).want(http.StatusOK, "Save the dataset", "line 4", "broken line", `value="graded"`)
	s.get("/api/v1/datasets").want(http.StatusOK, `"datasets":[]`)
	s.get(draft+"?columns=sentence2&columns=sentence2&columns=label&name=Typed").
		want(http.StatusOK, `value="label" selected`, `value="Typed"`)

	s.addPairs("Taken")
	answer.Set("name", "Taken")
	answer.Set("family", "Typed family")
	s.postForm(draft, answer).want(http.StatusConflict, "Another dataset", `value="Typed family"`)
	answer.Set("name", "Graded")
	answer.Set("shown", "another reading")
	s.postForm(draft, answer).want(http.StatusConflict, "Nothing is saved yet", "Save the dataset")
	answer.Del("shown")
	page := s.postForm(draft, answer).want(http.StatusOK, "Family: Typed family", "line 4").path
	if again := s.postForm(draft, answer).path; again != page {
		t.Errorf("a second click led to %s, not %s", again, page)
	}
	s.postForm(page, url.Values{"name": {"Renamed"}, "family": {"A, b"}}).
		want(http.StatusOK, "<h1>Renamed", "Family: A &#43; b")
}

func TestASavedDraftCanBeCorrected(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	draft := s.upload("/datasets", files{"a.json": `{"train": [{"s1": "A b.", "s2": "C d.", "label": 1, "other": 0}],
		"test": [{"q1": "E f.", "q2": "G h.", "label": 1}]}`}).want(http.StatusOK, "Which table").path
	s.get(draft+"?sheet=test&columns=s1&columns=s2&columns_of=train").want(http.StatusOK, "E f.", `<option value="train">`)
	first := s.postForm(draft, url.Values{"sheet": {"train"}, "name": {"First"}}).path
	corrected := url.Values{"sheet": {"train"}, "name": {"First"}, "columns": {"s1", "s2", "other"}}
	s.postForm(draft, corrected).want(http.StatusConflict, "You saved another reading")
	corrected.Set("name", "Second")
	if s.postForm(draft, corrected).want(http.StatusOK, "&#34;0&#34; means no paraphrase").path == first {
		t.Error("the correction led to the first dataset")
	}

	study := s.upload("/studies", files{"a.csv": "prompt,paraphrase,other\nWho is it?,Who came?,Who left?\n"}).path
	s.postForm(study, url.Values{"name": {"Pilot"}, "shown": {"another"}}).
		want(http.StatusConflict, "Nothing is saved yet")
	for range 2 {
		s.postForm(study, url.Values{"name": {"Pilot"}}).want(http.StatusOK, "<h1>Pilot")
	}
	s.postForm(study, url.Values{"name": {"Pilot"}, "1.paraphrase": {"other"}}).
		want(http.StatusConflict, "not been applied")
}

func TestEveryDownloadComesBackEqual(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var rows strings.Builder
	for i, text := range []string{"-5 degrees", "'-5 quoted", "=1+1", "@ann, \"hi\"; x", "two\r\nlines", "a\rb", "'tis\tso"} {
		check(t, json.NewEncoder(&rows).Encode(map[string]any{
			"s1": text, "s2": "+" + text, "is_duplicate": []any{1, nil}[i%2], "id": i, "Original": "web",
		}))
	}
	id := s.upload("/api/v1/datasets", files{"a.jsonl": rows.String()}, "unlabelled", "(empty)").id()
	for _, format := range []string{"csv", "jsonl", "parquet"} {
		download := s.get("/api/v1/datasets/" + id + "/pairs?format=" + format).body
		if again := s.upload("/api/v1/datasets", files{"again": download}).id(); again != id {
			t.Errorf("%s came back as another dataset", format)
		}
	}
	s.get("/api/v1/datasets/"+id+"/pairs").want(http.StatusOK, "\n'=1+1,'+=1+1,1,yes,web,2\n")
	s.get("/api/v1/runs/"+s.finishRun("bow", id)+"/scores").want(http.StatusOK, "identical2,Original (2),id\n", ",web,6\n")
	s.get("/api/v1/datasets/"+id+"/inputs").want(http.StatusOK, `"sentence1":"-5 degrees"`)
	s.get("/api/v1/datasets/"+id+"/inputs?format=csv").want(http.StatusUnprocessableEntity, "JSON Lines")
}

func TestADiscardedUploadIsGone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	draft := s.upload("/datasets", files{"pairs.csv": pairsCSV}).path
	s.postForm(draft+"/discard", nil).want(http.StatusOK, "No datasets yet")
	s.get(draft).want(http.StatusNotFound, "add it again")
	s.settle(s.upload("/models", nil, "source", "team/missing", "name", "Kept name").path).
		want(http.StatusOK, "team/missing", `value="Kept name"`)
	s.checkNothingStored()
}

func TestModelQuestionsAreAnsweredWithoutASecondUpload(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	headless := s.settle(s.upload("/models", folderFiles(t, modeltest.Tiny(t, "bert-headless"), "base/")).path).
		want(http.StatusOK, "Add it as a bi-encoder")
	s.settle(s.postForm(headless.path, url.Values{"kind": {"bi-encoder"}}).path).
		want(http.StatusOK, "base v1", "bi-encoder")

	dir := modeltest.Tiny(t, "bert-cross")
	modeltest.EditJSON(t, filepath.Join(dir, "config.json"),
		map[string]any{"id2label": map[string]string{"0": "red", "1": "green"}, "label2id": nil})
	draft := s.settle(s.upload("/models", folderFiles(t, dir, "colours/")).path).want(http.StatusOK, `value="green"`).path
	s.settle(s.postForm(draft, url.Values{"positive_label": {"blue"}}).path).want(http.StatusOK, "blue", `value="green"`)
	page := s.settle(s.postForm(draft, url.Values{"positive_label": {"green"}}).path).
		want(http.StatusOK, "colours v1", `value="green" selected`).path

	var green, red runs.Version
	s.get("/api/v1" + page).into(&green)
	s.postForm(page+"/reading", url.Values{"positive_label": {"red"}}).
		want(http.StatusOK, "<h1>colours v1", `value="red" selected`)
	s.get("/api/v1" + page).into(&red)
	if sum := green.Probes[0].Score + red.Probes[0].Score; sum < 1-1e-12 || sum > 1+1e-12 {
		t.Errorf("the two labels score %g and %g", green.Probes[0].Score, red.Probes[0].Score)
	}

	s.finishRun(red.ID, s.addPairs("Shops"))
	s.postForm(page+"/reading", url.Values{"positive_label": {"red"}}).want(http.StatusOK, "<h1>colours v1")
	s.postForm(page+"/reading", url.Values{"positive_label": {"green"}}).
		want(http.StatusOK, "<h1>colours v2", `value="green" selected`)
	s.get(page).want(http.StatusOK, `value="red" selected`)
}

func TestOneFormStartsAGrid(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	version := s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "bert-bi"), "tiny/")).id()
	grid := url.Values{
		"model": {"bow", version}, "dataset": {s.addPairs("A"), s.addPairs("B"), s.addPairs("C")}, "threshold": {"high"},
	}
	s.postForm("/runs", grid).want(http.StatusUnprocessableEntity, "is no threshold", `value="`+version+`" checked`)
	grid.Set("threshold", "0,7")
	s.settle(s.postForm("/runs", grid).path).want(http.StatusOK, "threshold 0.7")
	if done := strings.Count(s.get("/api/v1/runs").body, `"status":"done"`); done != 6 {
		t.Errorf("%d runs are done, want 6", done)
	}
}

func TestARunWhoseModelIsDamagedFailsAndCanBeRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var version runs.Version
	s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "bert-cross"), "tiny/")).into(&version)
	weights := filepath.Join(s.Catalog.Store().Path(store.ModelFiles, version.Hash), "model.safetensors")
	check(t, os.Rename(weights, weights+".moved"))
	page := "/runs/" + s.finishRun(version.ID, s.addPairs("Shops"))
	s.get(page).want(http.StatusOK, "This run failed", "Retry")
	s.get("/api/v1"+page+"/scores").want(http.StatusConflict, "failed")
	check(t, os.Rename(weights+".moved", weights))
	s.settle(s.postForm(page+"/retry", nil).path).want(http.StatusOK, "Repeat this run")
}
