package server

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/endpoint/endpointtest"
	"parascope/internal/server/api"
)

const serviceKey = "sk-0123456789abcdef"

func (s *testSite) addParcels(pairs int) string {
	text := "sentence1,sentence2,label\n"
	for i := range pairs {
		text += fmt.Sprintf("parcel %d came,parcel %d came%s,%d\n", i, i, strings.Repeat(" so late", 1+i%2), i%2)
	}
	return s.upload("/api/v1/datasets", files{"parcels.csv": text}, "name", "Parcels").id()
}

func (s *testSite) connect(service *endpointtest.Mock, terms scorer.Terms) string {
	return s.postJSON("/api/v1/connections", runs.NewConnection{
		URL: service.URL, ConnectionDetails: runs.ConnectionDetails{Name: "Lab", Key: serviceKey, Terms: terms},
	}).lacks(serviceKey).id()
}

func (s *testSite) addAtService(connection string, model runs.ServiceModel) reply {
	return s.postJSON("/api/v1/connections/"+connection+"/models", model)
}

func (s *testSite) runOf(id string) (run api.RunAnswer) {
	s.settle("/runs/" + id)
	s.get("/api/v1/runs/" + id).into(&run)
	return run
}

func TestAMemberScoresAtAnAdminsConnection(t *testing.T) {
	t.Parallel()
	s, service := newSite(t), endpointtest.NewMock(t, endpointtest.Behaviour{Key: serviceKey})
	ada, member := s.person("Ada", auth.Admin), s.person("Max", auth.Member)
	form := url.Values{"name": {"Lab"}, "url": {service.URL}, "key": {serviceKey}, "models": {"m, n"}, "budget": {"5"}}
	member.postForm("/connections", form).want(http.StatusForbidden)
	ada.postForm("/connections", form).want(http.StatusUnprocessableEntity, "needs a price", service.URL).lacks(serviceKey)
	form.Set("input_price", "2")
	ada.postForm("/connections", form).want(http.StatusOK, "Stored", "$5.00")
	var list api.ConnectionList
	member.get("/api/v1/connections").lacks(serviceKey).into(&list)
	connection := list.Connections[0].ID
	// An edit can neither read the key nor send it elsewhere.
	form.Set("url", "http://127.0.0.1:1")
	form.Del("key")
	ada.postForm("/connections/"+connection, form).want(http.StatusOK, service.URL)

	dataset := member.addParcels(20)
	member.addAtService(connection, runs.ServiceModel{Kind: "judge", Model: "dear"}).
		want(http.StatusUnprocessableEntity, "is only for")
	judge := strings.TrimPrefix(member.postForm("/models/service",
		url.Values{"connection": {connection}, "kind": {"judge"}, "service_model": {"m"}}).
		want(http.StatusOK, "m v1", "Answer with one word").path, "/models/")
	member.addAtService(connection, runs.ServiceModel{Kind: "judge", Model: "m"}).
		want(http.StatusCreated, judge, "existing")
	member.addAtService(connection, runs.ServiceModel{Kind: "judge", Model: "m", Prompt: "{sentence1} = {sentence2}?"}).
		want(http.StatusCreated, `"version":2`)
	member.get("/playground?a=parcel&b=parcel&model="+judge).want(http.StatusOK, "only in a run")

	start := url.Values{"model": {judge}, "dataset": {dataset}}
	member.postForm("/runs", start).want(http.StatusOK, "will leave this machine", service.URL, "140 requests")
	if _, times := service.Count("parcel"); len(times) > 0 {
		t.Error("sentences were sent before the member agreed")
	}
	start.Set("agreed", "true")
	run := member.runOf(strings.TrimPrefix(member.postForm("/runs", start).path, "/runs/"))
	if run.Report == nil || run.Metrics[metrics.ReverseFlips].Value != 0.5 || run.Provenance.Service.Usage.Dollars == 0 {
		t.Fatalf("the run is %+v", run)
	}
	member.postJSON("/api/v1/runs/estimate", api.RunRequest{Model: judge, Dataset: dataset}).
		want(http.StatusOK, `"requests":6,`)
	embedder := member.addAtService(connection, runs.ServiceModel{Kind: "embeddings", Model: "n"}).id()
	member.get("/compare?run="+run.ID+"&run="+member.finishRun(embedder, dataset)).want(http.StatusOK, "n v1")
	s.as().get(member.shareLink(auth.Shared{RunIDs: []string{run.ID}})).want(http.StatusOK).lacks(service.URL)
	for _, page := range []string{"/connections/" + connection, "/changes", "/runs/" + run.ID, "/api/v1/models"} {
		ada.get(page).want(http.StatusOK).lacks(serviceKey)
	}
	ada.get("/changes").want(http.StatusOK, "Edit a connection", "Lab")
	dir := s.Catalog.Store().Dir()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(filepath.Join(dir, name)); bytes.Contains(content, []byte(serviceKey)) {
			t.Errorf("%s holds the key", name)
		}
		return nil
	}))

	// A restored backup lacks the secret.
	check(t, os.Remove(filepath.Join(dir, "secret")))
	start.Del("agreed")
	member.postForm("/runs", start).want(http.StatusConflict, "enter it again")
	ada.postForm("/connections/"+connection+"/remove", nil).want(http.StatusOK).lacks(service.URL)
	member.get("/runs/"+run.ID).want(http.StatusOK, "requests")
	member.get("/models/" + judge).want(http.StatusOK)
}

func TestABudgetHoldsOverARunsRetries(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	s, service := newSite(t), endpointtest.NewMock(t, endpointtest.Behaviour{
		Score: func(string, string) float64 { return 0.48 + 0.04*random.Float64() },
	})
	terms := scorer.Terms{InputPrice: 100, Budget: 0.5, Concurrency: 1} // a cent for each request, in a seeded order
	connection := s.connect(service, terms)
	run := s.runOf(
		s.finishRun(s.addAtService(connection, runs.ServiceModel{Kind: "judge", Model: "m"}).id(), s.addParcels(20)),
	)
	before, _ := service.Count("")
	s.postJSON("/api/v1/runs/"+run.ID+"/retry", nil)
	if run = s.runOf(run.ID); !strings.Contains(run.Error, "budget of $0.50") {
		t.Errorf("the run is %+v", run.RunHead)
	}
	if after, _ := service.Count(""); after > before+1 || before > 12+50 {
		t.Errorf("%d requests were sent, and %d after a retry", before, after)
	}

	s.postForm("/connections/"+connection, url.Values{"name": {"Lab"}, "input_price": {"100"}, "concurrency": {"1"}})
	s.postJSON("/api/v1/runs/"+run.ID+"/retry", nil)
	run = s.runOf(run.ID)
	if all, _ := service.Count(""); run.Report == nil || run.Provenance.Service.Usage.Requests != all-12 {
		t.Fatalf("after %d requests, of which 12 tried the model, the run is %+v", all, run)
	}
	// The stored scores are those without the noise.
	s.get("/api/v1/runs/"+run.ID+"?threshold=0.501").want(http.StatusOK, `"reverse_flips":{"value":0,`, "count as ties")
}

func TestUnansweredPairsLeadToADatasetWithoutThem(t *testing.T) {
	t.Parallel()
	s, service := newSite(t), endpointtest.NewMock(t, endpointtest.Behaviour{Say: func(a, _ string) string {
		return map[bool]string{true: "I cannot tell."}[a == "parcel 3 came"]
	}})
	judge := s.addAtService(s.connect(service, scorer.Terms{}), runs.ServiceModel{Kind: "judge", Model: "m"}).id()
	if run := s.runOf(s.finishRun(judge, s.addParcels(10))); !strings.Contains(run.Error, "2 of 40 inputs") ||
		!strings.Contains(run.Error, "Parcels without 1 pair") {
		t.Fatalf("the run is %+v", run.RunHead)
	}
	datasets, err := s.Catalog.FindDatasets(t.Context())
	check(t, err)
	if run := s.runOf(s.finishRun(judge, datasets[0].ID)); run.Status != runs.Done || run.Dataset.Pairs != 9 {
		t.Errorf("the run on %s is %+v", datasets[0].Name, run.RunHead)
	}
}
