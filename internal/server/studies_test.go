package server

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
)

const pilotCSV = "condition,prompt,paraphrase,worker,correct\n" +
	"Plain,Is the shop open?,Is the shop open now?,ann,1\n" +
	"Plain,Is the shop open?,Soup is cold.,<b>bo</b>,0\n" +
	"Plain,Is the shop open?,,ann,\n" +
	"Chain,Is the shop open?,Has the store opened?,cy,1\n" +
	"Chain,Is the shop open?,Is the shop open late?,cy,0\n" +
	"Chain,Is the shop open?,=open?,cy,\n"

func (s *testSite) importPilot(fields ...string) string {
	return "/studies/" + s.upload("/api/v1/studies", files{"pilot.csv": pilotCSV}, fields...).id()
}

func (s *testSite) correctIn(study, condition string) (count, n int) {
	var got api.StudyAnswer
	s.get(site.APIRoot + study).want(http.StatusOK).into(&got)
	cell := got.Condition(condition).Metrics[crowdstats.Correct]
	return *cell.Count, cell.N
}

func TestStudiesThroughTheAPI(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.upload("/api/v1/studies", files{"a.csv": "one,two\nWho is it?,Who came here?\n"}).
		want(http.StatusUnprocessableEntity, `"kind":"columns"`, `"choices":["one","two"]`)
	s.upload("/api/v1/studies", files{"pilot.csv": pilotCSV}, "baseline", "Other").
		want(http.StatusUnprocessableEntity, "no condition named")
	s.upload("/api/v1/studies", nil).want(http.StatusUnprocessableEntity, "choose a file")
	s.get("/api/v1/studies").want(http.StatusOK, `"studies":[]`)
	s.checkNothingStored()

	study := s.importPilot("baseline", "Chain")
	s.get(site.APIRoot+study).want(http.StatusOK, `"name":"pilot"`, `"baseline":"Chain"`, `"simulated":false`,
		`"skipped":[{"file":"pilot.csv","line":4,"reason":"has no paraphrase"}]`)
	s.upload("/api/v1/studies", files{"pilot.csv": pilotCSV}).want(http.StatusConflict)
	s.send(http.MethodPatch, site.APIRoot+study, "application/json",
		strings.NewReader(`{"baseline":"Plain","factors":{"Chain":"Workflow"},"excluded":["ann"]}`)).
		want(http.StatusOK, `"baseline":"Plain"`, `"factor":"Workflow"`, `"excluded_paraphrases":1`)

	votes := files{"votes.csv": "paraphrase,verdict\n=open?,fine\n=open?,fine\n=open?,poor\nUnknown one,fine\n"}
	answers := []string{"column", "correct=verdict", "correct", "fine", "incorrect", "poor", "skip_bad_rows", "true"}
	s.upload(site.APIRoot+study+"/judgments", votes, answers...).
		want(http.StatusOK, `"source":"pilot.csv, votes.csv"`, `"skipped_count":2`)
	if count, n := s.correctIn(study, "Chain"); count != 2 || n != 3 {
		t.Errorf("%d of %d are correct", count, n)
	}
	s.upload(site.APIRoot+study+"/judgments", votes, answers...).want(http.StatusConflict, "count twice")
	s.get(site.APIRoot+study+"/skipped?offset=1").want(http.StatusOK, `"line":5`).lacks(`"line":4`)

	s.send(http.MethodDelete, site.APIRoot+study+"?dry_run=true", "", nil).want(http.StatusOK)
	s.send(http.MethodDelete, site.APIRoot+study, "", nil).want(http.StatusOK)
	s.get(site.APIRoot + study).want(http.StatusNotFound)
}

func TestAStudysPreviewAsksUntilItReads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.upload("/studies", files{"empty.csv": ""}).want(http.StatusUnprocessableEntity, "empty.csv")
	draft := s.upload("/studies", files{
		"odd.csv": "asked,wrote,correct,worker,timestamp\nWho is it?,Who came?,fine,w,03/04/2026 10:00:00\nWho is it?,,,w,\n",
	}).
		want(http.StatusOK, "Which column holds the paraphrase?").lacks(`id="save"`).path
	answers := url.Values{}
	for _, step := range []struct{ field, answer, next string }{
		{"1.paraphrase", "wrote", "Which column holds the prompt?"},
		{"1.prompt", "asked", "Which mean correct"},
		{"means.correct.fine", "yes", "Does the day or the month come first?"},
		{"dates", "day-first", "3 Apr 2026"},
		{"1.name", "Plain", "Grammatical is undefined"},
	} {
		answers.Set(step.field, step.answer)
		s.get(draft+"?"+answers.Encode()).want(http.StatusOK, step.next)
	}
	study := s.postForm(draft, answers).want(http.StatusOK, "<h1>odd").path
	if again := s.postForm(draft, answers).path; again != study {
		t.Errorf("saving twice led to %s", again)
	}
	s.get(study+"/files").want(http.StatusOK, "Has no paraphrase.")

	draft = s.upload(study+"/files", files{
		"judged.csv": "prompt,paraphrase,judge,grammatical\nWho is it?,Who came?,ann,no\n",
	}).want(http.StatusOK, "Add the judgments").path
	s.postForm(draft, nil).want(http.StatusOK)
	s.get(site.APIRoot+study).want(http.StatusOK, `"name":"Plain"`, `"correct":{"value":1,`, `"grammatical":{"value":0,`)

	s.postForm(study+"/edit", url.Values{"name": {" "}, "notes": {"Kept as typed"}, "factor.0": {"Length"}}).
		want(http.StatusUnprocessableEntity, "Kept as typed", `value="Length"`)
	s.postForm(study+"/edit", url.Values{"name": {"Renamed"}, "factor.0": {"Length"}}).want(http.StatusOK, "<h1>Renamed")
	s.get(study+"/delete").want(http.StatusOK, "1 paraphrase will go")
	s.postForm(study+"/delete", nil).want(http.StatusOK, "No studies yet")
}

func TestExcludedWorkersLeaveTheTableAndTheDataset(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	study := s.importPilot("simulated", "true")
	s.postForm(study+"/workers", url.Values{"exclude": {"<b>bo</b>"}}).
		want(http.StatusOK, "Excluding 1 worker leaves out 1 paraphrase", `100.0<span class="sub">was 50.0`).lacks("<b>bo")
	s.postForm(study+"/workers", url.Values{"exclude": {"nobody"}}).want(http.StatusUnprocessableEntity)

	made := s.postForm(study+"/dataset", url.Values{"name": {"Pairs"}}).want(http.StatusOK, "Pairs (simulated)").path
	s.get(site.APIRoot+made).want(http.StatusOK, `"pairs":3,"positives":2,"unlabelled":0`)
	s.postForm(study+"/workers", url.Values{"include": {"<b>bo</b>"}}).want(http.StatusOK).lacks("Excluding 1")
	s.postForm(study+"/dataset", url.Values{"name": {"Pairs"}}).want(http.StatusConflict, "dataset is named")
	whole := s.postJSON(site.APIRoot+study+"/dataset", map[string]any{"unjudged": true}).
		want(http.StatusCreated, `"pairs":5,"positives":2,"unlabelled":1`).id()
	s.get("/runs/"+s.finishRun("bow", whole)+"/slices").want(http.StatusOK, "<h2>Condition</h2>", ">Chain</th>")
}

func TestModelHelpSortsAndNeverJudges(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	study := s.importPilot()
	s.get(study+"/model").want(http.StatusOK, "Score the study")
	s.postForm(study+"/model", url.Values{"model": {"missing"}}).want(http.StatusNotFound)
	s.postForm(study+"/model", url.Values{"model": {"bow"}}).want(http.StatusOK)
	s.settle(study+"/model").
		want(http.StatusOK, "agrees with the judges on 2 of 4 judged paraphrases", "never count as judgments")

	var got api.EstimateAnswer
	s.get(site.APIRoot + study + "/estimates?model=bow").want(http.StatusOK).into(&got)
	var order []string
	for _, row := range got.Paraphrases {
		order = append(order, row.Paraphrase)
	}
	// By shared words and pairs of words: 1/√49, 1/√35, 1/√7, and 7/√63 twice.
	if want := "Has the store opened?|Soup is cold.|=open?|Is the shop open now?|Is the " +
		"shop open late?"; strings.Join(order, "|") != want {
		t.Errorf("order: %q", order)
	}
	s.get(site.APIRoot+study+"/estimates?model=bow&show=disputed&condition=Chain").want(http.StatusOK, `"matching":2`)
	if count, n := s.correctIn(study, "Chain"); count != 1 || n != 2 {
		t.Errorf("after scoring, %d of %d are correct", count, n)
	}
}

func TestOnlyStartResumesScoring(t *testing.T) {
	s := newSite(t)
	id := s.storeResultRows(resultRows(), studies.Imported)
	check(t,
		s.Catalog.Store().Writer.Exec("INSERT INTO study_estimate_jobs (study_id, version_id) VALUES (?, 'bow')", id).Error)
	restarted, err := New(s.Config)
	check(t, err)
	defer restarted.Close()
	scoring := func() []string {
		versions, err := restarted.studyPages.Crowd.Estimator.Versions(t.Context(), id)
		check(t, err)
		return versions
	}
	if versions := scoring(); len(versions) != 0 {
		t.Errorf("before Start, the study is scored by %v", versions)
	}
	restarted.Start(t.Context())
	if versions := scoring(); len(versions) != 1 {
		t.Errorf("after Start, the study is scored by %v", versions)
	}
}
