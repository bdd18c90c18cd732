package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/auth"
	"parascope/internal/crowd/design"
	"parascope/internal/runs"
	"parascope/internal/server/api"
	"parascope/internal/store"
)

// entry narrows a page to the list item with this id.
func (r reply) entry(id string) reply {
	r.t.Helper()
	if r.body = regexp.MustCompile(`(?s)<li id="` + id + `">.*?</li>`).FindString(r.body); r.body == "" {
		r.t.Fatalf("%s has no entry %s", r.path, id)
	}
	return r
}

func (s *testSite) setRun(id string, columns map[string]any) {
	check(s.t, s.Catalog.Store().Writer.Model(&runs.Run{ID: id}).Updates(columns).Error)
}

func TestHomeSaysWhetherAVersionGotBetterOrWorse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sample := s.addSample()
	add := func(skill float64) api.RunAnswer {
		return s.addSimulatedRun(sample, skill, "name", "Simulated", "threshold", "0.5")
	}
	weak, strong := add(0.05), add(1)
	home := s.settle("/").want(http.StatusOK, "Nothing is running.").lacks("See what got worse")
	home.entry("ended-"+strong.ID).
		want(http.StatusOK, `class="tag better"`, "v2 is better than v1 on accuracy", "run="+weak.ID+"&amp;run="+strong.ID)
	home.entry("ended-"+weak.ID).want(http.StatusOK, "beat calling").lacks("Compare")

	again := add(0.051)
	s.settle("/").want(http.StatusOK, "See what got worse").entry("ended-"+again.ID).
		want(http.StatusOK, `class="tag worse"`, "v3 is worse than v2")

	first, err := s.Catalog.FindRun(t.Context(), weak.ID)
	check(t, err)
	s.patch("/api/v1/models/"+first.VersionID, map[string]any{"baseline": true}).want(http.StatusOK)
	s.settle("/").lacks("See what got worse").entry("ended-"+again.ID).
		want(http.StatusOK, "no clear difference between v3 and the baseline v1")

	s.patch("/api/v1/runs/"+weak.ID, map[string]any{"archived": true}).want(http.StatusOK)
	s.settle("/").lacks(weak.ID).entry("ended-" + again.ID).lacks("Compare")
	elsewhere := s.addSimulatedRun(s.addPairs("Shops"), 1, "name", "Simulated")
	s.settle("/").entry("ended-" + elsewhere.ID).lacks("Compare")
}

func TestHomeShowsWhatRunsAndWhatToDoNext(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.person("Ada", auth.Admin)
	viewer := s.person("Vic", auth.Viewer)
	admin.get("/").want(http.StatusOK, "Get started")
	viewer.get("/").want(http.StatusOK, "No runs or studies yet").lacks("Get started")

	shops := admin.addPairs("Shops")
	failed, running, queued := admin.finishRun("bow", shops), admin.finishRun("bow", admin.addPairs("Inns")),
		admin.finishRun("bow", shops)
	s.setRun(failed, map[string]any{"status": runs.Failed, "error": "the model ran out of memory"})
	s.setRun(running, map[string]any{"status": runs.Running, "finished_at": nil})
	s.setRun(queued, map[string]any{"status": runs.Queued, "finished_at": nil})
	untried := admin.addPairs("Trains")
	study, work := admin.openDesign(twoPromptDesign(design.Recruiting{}))
	s.answerPrompt(s.acceptAs(work, "simulated-1"), "Has the lab opened?", "Can I get into the lab now?")

	for _, reader := range []*testSite{admin, viewer} {
		home := reader.get("/").want(http.StatusOK, "1 run is being scored, 1 run is queued and 1 study is open.",
			"data-live", "Try two sentences")
		home.entry("running-"+running).want(http.StatusOK, "Bag of words on Inns", "<progress")
		home.entry("collecting-"+strings.TrimPrefix(study, "/api/v1/studies/")).want(http.StatusOK, "2 of 8 paraphrases")
		home.entry("ended-"+failed).want(http.StatusOK, "The model ran out of memory.")
	}
	admin.get("/").want(http.StatusOK, "Retry the failed run", "/runs/new?dataset="+untried)
	viewer.get("/").lacks("Retry", "Add a ", "no run yet")

	admin.postJSON(study+"/close", nil).want(http.StatusOK)
	admin.get("/").want(http.StatusOK, "Judge the paraphrases", "2 paraphrases without two ratings").lacks("study is open")
	s.setRun(failed, map[string]any{"finished_at": store.Now().Add(-14*24*time.Hour - time.Hour)})
	admin.get("/").lacks("Retry the failed run")
}

// BenchmarkHome has 10,000 finished runs of 1,000 versions of one model.
func BenchmarkHome(b *testing.B) {
	s := newSite(b)
	run, err := s.Catalog.FindRun(b.Context(), s.addSimulatedRun(s.addSample(), 0.5, "name", "Simulated").ID)
	check(b, err)
	check(b, s.Catalog.Store().Writer.Transaction(func(tx *gorm.DB) error {
		tx = tx.Omit(clause.Associations).Session(&gorm.Session{})
		version := run.Version
		for i := range 10_000 - newsShown {
			if i%10 == 0 {
				version.ID, version.Number = store.NewID(), version.Number+1
				check(b, tx.Create(&version).Error)
			}
			run.ID, run.VersionID = store.NewID(), version.ID
			check(b, tx.Create(run).Error)
		}
		return tx.Exec("UPDATE models SET last_number = ? WHERE id = ?", version.Number, version.ModelID).Error
	}))
	for i := range newsShown + 1 {
		s.addSimulatedRun(run.DatasetID, float64(i)/10, "name", "Simulated")
	}
	s.settle("/").want(http.StatusOK, "Compare")
	for b.Loop() {
		answer := httptest.NewRecorder()
		if s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost/", nil)); answer.Code != http.StatusOK {
			b.Fatal(answer.Body)
		}
	}
}

func TestHomeDoesNotCallLowAccuracyAContradiction(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pairs := "sentence1,sentence2,label\n"
	for i := range 40 {
		pairs += fmt.Sprintf("From town %[1]d to the coast,From the coast to town %[1]d,0\n"+
			"Shut door %[1]d,Please close that entrance,1\n", i)
	}
	s.finishRun("bow", s.upload("/api/v1/datasets", files{"pairs.csv": pairs}, "name", "Traps").id())
	s.get("/").want(http.StatusOK, "which gets 50.00%").lacks("contradicts itself")
}

// newsShown is how many runs the home page tells of.
const newsShown = 6
