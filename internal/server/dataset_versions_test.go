package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/endpoint/endpointtest"
	"parascope/internal/server/api"
)

type object = map[string]any

const ticketsCSV = "id,sentence1,sentence2,label\n" +
	"t1,The shop opens at nine.,The shop opens at nine o'clock.,1\n" +
	"t2,Ann called Bob.,Bob called Ann.,0\n" +
	"t3,Is it far to the station?,Is the station far away?,1\n" +
	"t4,The soup is hot.,The soup is cold.,0\n"

func (s *testSite) addTickets(text string, fields ...string) reply {
	return s.upload("/api/v1/datasets", files{"tickets.csv": text}, append(fields, "name", "Tickets")...)
}

// label makes the next version of a dataset.
func (s *testSite) label(id, a, b string, label int) string {
	s.t.Helper()
	edits := []object{{"sentence1": a, "sentence2": b, "label": label}}
	return s.postJSON("/api/v1/datasets/"+id+"/versions", object{"edits": edits}).id()
}

func (s *testSite) moveRuns(id string, services bool) (moved api.MovedRuns) {
	s.t.Helper()
	s.postJSON("/api/v1/datasets/"+id+"/move-runs", api.Moving{Services: services}).want(http.StatusOK).into(&moved)
	for _, each := range moved.Runs {
		if each.Run != "" {
			s.settle("/runs/" + each.Run)
		}
	}
	return moved
}

func TestEditsMakeVersionsWithWhoAndADiff(t *testing.T) {
	t.Parallel()
	s := newSite(t).person("Ada", auth.Admin)
	first := s.addTickets(ticketsCSV).id()
	s.get("/datasets/"+first+"/pairs?q=t2").want(http.StatusOK, "Ann called Bob.", "id: t2").lacks("soup")
	path := "/datasets/" + first + "/pairs"
	s.postForm(path, url.Values{"label.1": {"0"}}).want(http.StatusUnprocessableEntity, "Nothing was changed")
	s.postForm(path, url.Values{"label.1": {"1"}, "sentence1": {"Alone."}, "new_label": {"1"}}).
		want(http.StatusUnprocessableEntity, "needs both sentences", `value="Alone."`)
	s.postForm(path, url.Values{
		"label.1": {"1"}, "label.3": {"remove"}, "sentence1": {"It rains."}, "sentence2": {"Rain falls."}, "new_label": {"1"},
		"note": {"after the audit"},
	}).want(http.StatusOK, "Tickets v2", "1 label changed, 1 pair added and 1 pair removed", "by Ada", "after the audit")
	// The page of v1 is still open, with its menus as they were.
	third := s.postForm(path, url.Values{"label.0": {"0"}, "label.1": {"0"}}).want(http.StatusOK, "Tickets v3").path
	third = strings.TrimSuffix(third, "/versions")
	s.get("/api/v1"+third+"/pairs").want(http.StatusOK, "nine o'clock.,0,t1", "Bob called Ann.,1,t2", "Rain falls.,1,\n")
	s.get("/api/v1"+third+"/diff?from=1").want(http.StatusOK, `"relabelled":2`, `"added":1`, `"removed":1`)
	s.get("/api/v1/datasets/"+first+"/pairs").want(http.StatusOK, "Bob called Ann.,0,t2")

	s.get("/api/v1/datasets").want(http.StatusOK, `"total":1`, `"number":3`)
	s.get("/api/v1/datasets?name=Tickets@1").want(http.StatusOK, first)
	s.get("/runs/new?dataset="+first).want(http.StatusOK, `value="`+first+`" checked`, "Tickets v1")
	s.patch("/api/v1/datasets/"+first, object{"name": "Desk"}).want(http.StatusOK)
	s.get(third).want(http.StatusOK, "Desk v3")
	s.patch("/api/v1/datasets/"+s.addPairs("Other"), object{"name": "Desk"}).want(http.StatusConflict)

	s.sendJSON(http.MethodDelete, "/api/v1"+third, nil).want(http.StatusOK, `"frees_name":false`)
	s.get("/api/v1/datasets?name=Desk").want(http.StatusOK, `"number":2`)
	s.postForm("/datasets/"+first+"/restore", nil).want(http.StatusOK, "Desk v4", "restored from Desk v1")
	s.sendJSON(http.MethodDelete, "/api/v1/datasets/"+first+"?all_versions=true", nil).
		want(http.StatusOK, `"frees_name":true`)
	if s.get("/api/v1/datasets").want(http.StatusOK, `"total":1`); len(s.onDisk("Rain falls.")) > 0 {
		t.Error("a deleted version is still on disk")
	}
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.addTickets(ticketsCSV).id()
	var editors sync.WaitGroup
	for i := range 6 {
		editors.Go(func() { s.label(first, fmt.Sprint("Question ", i), "An answer.", 0) })
	}
	editors.Wait()
	s.get("/api/v1/datasets").want(http.StatusOK, `"number":7`, `"pairs":10`)
}

func TestANewerFileKeepsEditsAndAnOldOneAddsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.addTickets(ticketsCSV).id()
	second := s.label(first, "Bob called Ann.", "Ann called Bob.", 1)
	s.addTickets(ticketsCSV).want(http.StatusCreated, `"id":"`+second, `"existing":true`)

	longer := ticketsCSV + "t5,It rains.,Rain falls.,1\n"
	preview := s.upload("/datasets", files{"new.csv": longer}, "name", "Tickets").
		want(http.StatusOK, "with 1 pair added.", "undo 1 edit", "Save as the next version")
	form := s.formOn(preview.path + "?name=Tickets")
	s.postForm(preview.path, form).want(http.StatusConflict, "Another dataset is named")
	form.Set("version_of", first)
	s.postForm(preview.path, form).want(http.StatusOK, "Tickets v4", "with 1 edit kept from v2")
	fourth := s.addTickets(longer).want(http.StatusCreated, `"number":4`, `"existing":true`).id()
	s.get("/api/v1/datasets/"+fourth+"/pairs").want(http.StatusOK, "Bob called Ann.,1,t2", "Rain falls.,1,t5")
	s.addTickets(ticketsCSV).want(http.StatusCreated, `"id":"`+first, `"superseded":true`)

	s.addTickets(strings.ReplaceAll(longer, "t5", "t6")).want(http.StatusCreated, `"number":6`)
	other := "sentence1,sentence2,label\nIt snows.,Snow falls.,1\nIt is.,It was.,0\n"
	s.addTickets(other).want(http.StatusConflict, "little in common")
	s.addTickets(other, "next_version", "true").want(http.StatusCreated, `"number":7`, `"pairs":2`)
}

func TestMovingRunsAfterALabelFixScoresNothing(t *testing.T) {
	t.Parallel()
	s, service := newSite(t), endpointtest.NewMock(t, endpointtest.Behaviour{})
	first := s.addTickets(ticketsCSV).id()
	local := s.finishRun(s.addTiny("bert-cross", "Tiny"), first)
	s.finishRun(s.addAtService(s.connect(service, scorer.Terms{}), runs.ServiceModel{Kind: "judge", Model: "m"}).id(),
		first)
	upload := func(name string, annAndBob, others float64) string {
		table := "sentence1,sentence2,score\n"
		for i, row := range strings.Split(ticketsCSV, "\n")[1:5] {
			table += fmt.Sprintln(row[3:len(row)-2]+",", []float64{others, annAndBob, others, 0.3}[i])
		}
		return s.upload("/api/v1/datasets/"+first+"/scores", files{"s.csv": table}, "name", name).id()
	}
	upload("Strict", 0.1, 0.9)
	upload("Loose", 0.95, 0.8)
	var tests struct{ Cases []struct{ ID string } }
	s.get("/api/v1/runs/" + local + "/tests").into(&tests)
	s.sendJSON(http.MethodPut, "/api/v1/runs/"+local+"/struck/"+tests.Cases[0].ID, nil)

	second := s.label(first, "Ann called Bob.", "Bob called Ann.", 1)
	_, before := service.Count("Ann")
	s.postForm("/datasets/"+second+"/versions", nil).want(http.StatusOK, "m v1 was not moved", "Send and move")
	if moved := s.moveRuns(second, true); len(moved.Runs) != 1 || len(s.moveRuns(second, true).Runs) != 0 {
		t.Fatalf("moved = %+v", moved)
	}
	if _, after := service.Count("Ann"); len(before) == 0 || fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("the service was asked %v times, and then %v", before, after)
	}
	s.settle("/datasets/" + second + "/versions")
	all, _, err := s.Catalog.FindRuns(t.Context(), runs.RunFilter{DatasetID: second, Statuses: []runs.Status{runs.Done}})
	if check(t, err); len(all) != 4 {
		t.Fatalf("%d runs were moved", len(all))
	}
	for _, listed := range all {
		run, err := s.Catalog.FindRun(t.Context(), listed.ID)
		if check(t, err); !run.Version.Scorer().ScoredElsewhere && run.ReusedInputs != run.Total.Inputs {
			t.Errorf("%s reused %d of %d scores", run.Label(), run.ReusedInputs, run.Total.Inputs)
		}
		if run.Version.Model.Name == "Tiny" {
			s.get("/api/v1/runs/"+run.ID+"/scores").want(http.StatusOK, ",t2\n")
			s.get("/compare?run="+local+"&run="+run.ID).want(http.StatusOK, "Tickets v1", "Tickets v2", "not tested")
			s.gate(run.ID, "accuracy no worse than run "+local+" by more than 1 point").
				want(http.StatusUnprocessableEntity, "Tickets v2 and Tickets v1")
			if struck, _ := s.Catalog.FindStruck(t.Context(), run.Dataset.Hash); len(struck) != 1 {
				t.Errorf("struck = %v", struck)
			}
		}
	}
	var shift struct {
		Models []struct {
			Name          string `json:"model_name"`
			Before, After struct{ Figure metrics.Figure }
		}
	}
	s.get("/api/v1/datasets/" + second + "/leaderboard-change").into(&shift)
	want := map[string]string{"Strict v1": "1.000 0.917", "Loose v1": "0.667 1.000"} // average precision, by hand
	for _, row := range shift.Models {
		if fmt.Sprintf("%.3f %.3f", row.Before.Figure.Value, row.After.Figure.Value) == want[row.Name] {
			delete(want, row.Name)
		}
	}
	if len(want) > 0 {
		t.Errorf("the change is %+v", shift)
	}
	s.get("/datasets/"+second+"/versions").want(http.StatusOK, "now leads by average precision").lacks(`id="move"`)

	third := s.label(first, "It rains.", "Rain falls.", 1)
	for _, moved := range s.moveRuns(third, false).Runs {
		if (moved.Run != "") != (moved.Model == "Tiny v1") || moved.Run == "" && moved.Problem == "" {
			t.Errorf("with a new pair, moved = %+v", moved)
		}
	}
}

func TestAGateTakesADatasetOnceAndKnowsWhereItWasTuned(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, model := s.addTickets(ticketsCSV).id(), s.addTiny("bert-cross", "Tiny")
	s.postForm("/runs/"+s.finishRun(model, first)+"/threshold?threshold=0.25", nil).
		want(http.StatusOK, "chosen on Tickets")
	second := s.label(first, "Ann called Bob.", "Bob called Ann.", 1)
	shipping := "/models/" + model + "/shipping"
	s.get(shipping).want(http.StatusOK, "no finished run on Tickets v2").lacks("Tickets v1")
	run := s.moveRuns(second, false).Runs[0].Run
	s.get(shipping).want(http.StatusOK, "on 1 test set.")
	s.sendJSON(http.MethodDelete, "/api/v1/datasets/"+first, nil).want(http.StatusOK)
	s.gate(run, "recall >= 90%").want(http.StatusOK, `"passed":false`, "another version of these pairs")

	s.patch("/api/v1/models/"+model, object{"development": second}).want(http.StatusOK)
	third := s.label(second, "It is.", "It was.", 0)
	s.get("/datasets/"+third+"/versions").want(http.StatusOK, "Tiny still fits its thresholds on an earlier version")
	s.moveRuns(third, false)
	s.get(shipping).want(http.StatusOK, "has not been run on a test set", `value="`+second+`" selected`)
	s.sendJSON(http.MethodDelete, "/api/v1/datasets/"+third+"?all_versions=true", nil).
		want(http.StatusConflict, "development")
}

func TestAMoveSaysWhatUploadedScoresDoNotCover(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.addTickets(ticketsCSV).id()
	s.addSimulatedRun(first, 1, "name", "Uploaded")
	second := s.addTickets(ticketsCSV + "t9,It is late.,The hour is late.,1\n").id()
	const strangers = "some may be new"
	s.get("/datasets/"+second+"/versions").want(http.StatusOK, "Move 1 run").lacks(strangers)
	s.postForm("/datasets/"+second+"/versions", nil).
		want(http.StatusOK, "Uploaded v1 was not moved: its uploaded scores lack 4 inputs of Tickets v2", "Upload scores")

	s.postForm("/runs", url.Values{"model": {runs.BagOfWordsID}, "dataset": {first}, "strangers": {"1"}})
	s.settle("/runs")
	s.get("/datasets/"+second+"/versions").want(http.StatusOK, "Move 2 runs", strangers)
}
