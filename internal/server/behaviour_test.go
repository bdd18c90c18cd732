package server

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"parascope/internal/condition/edits"
	"parascope/internal/metrics"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/server/api"
)

func (s *testSite) readRun(id string) (run api.RunAnswer) {
	s.get("/api/v1/runs/" + id).want(http.StatusOK).into(&run)
	return run
}

// checkFiguresAgainstCases counts the exported cases, and holds the run's figures to that.
func (s *testSite) checkFiguresAgainstCases(id string) {
	s.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.get("/api/v1/runs/" + id + "/test-cases").body)).ReadAll()
	check(s.t, err)
	run, counts := s.readRun(id), map[metrics.Key][2]int{}
	count := func(key metrics.Key, counted bool) {
		counts[key] = [2]int{counts[key][0] + map[bool]int{true: 1}[counted], counts[key][1] + 1}
	}
	edited := map[string]map[string][]float64{"0": {}, "1": {}}
	for _, row := range rows[1:] {
		test, _, _ := strings.Cut(row[0], ":")
		score, _ := strconv.ParseFloat(row[4], 64)
		wrong := score > *run.Threshold != (row[3] == "1")
		if count(metrics.Key(test), wrong); wrong != (row[5] == "1") {
			s.t.Errorf("the row %q is marked wrongly", row)
		}
		if key := metrics.Key(test); key != metrics.Intransitive && !key.Metric().OnlyIfDefined {
			edited[row[3]][row[1]] = append(edited[row[3]][row[1]], score)
		}
	}
	for sentence, scores := range edited["0"] {
		for _, harmful := range scores {
			for _, harmless := range edited["1"][sentence] {
				count(metrics.TestOrder, harmless > harmful)
			}
		}
	}
	for _, key := range metrics.In(metrics.TestsTable).Keys() {
		var got [2]int
		if figure := run.Metrics[key]; figure != nil {
			got = [2]int{*figure.Count, figure.Total}
		}
		if got != counts[key] {
			s.t.Errorf("%s is %v, but its cases give %v", key, got, counts[key])
		}
	}
	if counts[metrics.TestOrder][1] == 0 || counts["test_negation"][1] == 0 {
		s.t.Errorf("counts = %v", counts)
	}
}

func TestBehaviouralTestsAreCountedGatedAndStruckOut(t *testing.T) {
	s := newSite(t)
	sample := s.addSample()
	first, second := s.finishRun("bow", sample), s.finishRun("bow", sample)
	s.checkFiguresAgainstCases(first)
	s.gate(first, "test_negation <= 20%").want(http.StatusOK, failed)
	s.get("/runs/"+first).want(http.StatusOK, "of edits that change a sentence’s meaning, and rejects", `class="bars"`)
	s.get("/runs/"+first+"/tests?outcome=test_negation").want(http.StatusOK, "<mark>", "Strike out")
	s.get("/api/v1/runs/"+first+"/diagnosis").want(http.StatusOK, `"blind_spots":[`, `"outcome":"false_positive"`)

	var page api.TestCasePage
	s.get("/api/v1/runs/" + first + "/tests?outcome=test_negation").into(&page)
	total := func(id string) int { return s.readRun(id).Metrics["test_negation"].Total }
	before := total(second)
	s.get("/compare?run=" + first + "&run=" + second).want(http.StatusOK)
	s.postForm("/runs/"+first+"/tests", url.Values{"strike": {page.Cases[0].ID}}).want(http.StatusOK, `id="struck"`)
	later := s.finishRun("bow", sample)
	if total(first) != before-1 || total(second) != before-1 || total(later) != before-1 {
		t.Errorf("of %d cases, the runs have %d, %d and %d", before, total(first), total(second), total(later))
	}
	s.checkFiguresAgainstCases(second)
	s.send(http.MethodDelete, "/api/v1/runs/"+first+"/struck/"+page.Cases[0].ID, "", nil).want(http.StatusNoContent)
	if total(later) != before {
		t.Errorf("%d cases of %d are back", total(later), before)
	}

	none := s.postJSON("/api/v1/runs", map[string]any{"model": "bow", "dataset": sample, "conditions": map[string]int{"tests": 0}}).
		id()
	s.settle("/runs/" + none).lacks(`class="bars"`)
	s.gate(none, "test_negation <= 20%").want(http.StatusUnprocessableEntity, "the run has no tests")
}

func TestTransitivityCountsOnlyChainsWhoseLinksAreAccepted(t *testing.T) {
	s := newSite(t)
	// By bag of words, the first sentence is linked with the next two, which are unlike each other. The last is no link.
	table := "sentence1,sentence2\naa bb cc dd ee ff,aa bb cc\ndd ee ff,aa bb cc dd ee ff\naa bb cc dd ee ff,xx yy\n"
	id := s.finishRun("bow", s.upload("/api/v1/datasets", files{"chain.csv": table}).id())
	if got := s.readRun(id).Metrics[metrics.Intransitive]; *got.Count != 1 || got.Total != 1 {
		t.Errorf("intransitive = %+v", got)
	}
	s.get("/api/v1/runs/"+id+"/tests?outcome=intransitive").want(http.StatusOK, `"via":"aa bb cc dd ee ff"`)
}

func TestEachNewVersionGetsATeamsOwnTestsAndPins(t *testing.T) {
	s := newSite(t)
	sample, weights := s.addSample(), folderFiles(t, modeltest.Tiny(t, "bert-cross"), "tiny/")
	add := func(seed int) string {
		return s.upload("/api/v1/models", weights, "name", "mine", "param", fmt.Sprint("seed=", seed)).id()
	}
	v1 := add(1)
	old, own := s.finishRun(v1, sample), "/models/"+v1+"/tests"
	var page api.TestCasePage
	s.get("/api/v1/runs/" + old + "/tests").into(&page)
	s.postForm("/runs/"+old+"/pins", url.Values{"pair": {page.Cases[0].ID}}).want(http.StatusOK, "Unpin")
	s.postForm(own, url.Values{"yaml": {edits.Example}, "revision": {"1"}}).want(http.StatusOK)
	s.postForm(own, url.Values{"yaml": {""}, "revision": {"1"}}).want(http.StatusConflict, `id="theirs"`)
	s.postForm(own, url.Values{"yaml": {"tests:\n  - title: x\n"}}).
		want(http.StatusUnprocessableEntity, "ine 2", "title: x")
	s.gate(old, "f1 >= 0").want(http.StatusOK, passed).lacks("test_pinned")

	v2 := add(2)
	fresh := s.finishRun(v2, sample)
	s.checkFiguresAgainstCases(fresh)
	if s.readRun(fresh).Metrics[metrics.TestCustom] == nil {
		t.Error("the run has no tests of the team's own")
	}
	s.gate(fresh, "f1 >= 0").want(http.StatusOK, failed, `"rule":"test_pinned <= 0%","passed":false`)
	s.get("/models/"+v2+"/history").want(http.StatusOK, `class="matrix"`, "against v1", `data-figure="test_pinned"`)
	s.get("/playground?edits=on&a=The+shop+is+open+for+3+hours.&model="+v2).
		want(http.StatusOK, "Another number", "Letter case")
	ranked := s.postJSON("/api/v1/runs", api.RunRequest{Model: v2, Dataset: sample, Strangers: 1}).id()
	s.settle("/runs/" + ranked)
	for i, tab := range []string{"/strangers", "/examples?outcome=wrong", "/examples?outcome=identical"} {
		offered := regexp.MustCompile(`name="pair" value="(\w+)"`).FindStringSubmatch(s.get("/runs/" + ranked + tab).body)
		pins := strings.Count(s.postForm("/runs/"+ranked+"/pins", url.Values{"pair": offered[1:]}).body, ">Unpin<")
		if pins != i+2 {
			t.Errorf("after a pin from %s, there are %d", tab, pins)
		}
	}
	s.postJSON("/api/v1/models/bow/pins", runs.Pin{TextPair: runs.TextPair{Sentence1: "a", Sentence2: "b"}}).
		want(http.StatusUnprocessableEntity, "only the built-in tests")
}

func TestUploadedScoresCanHaveTests(t *testing.T) {
	s := newSite(t)
	path := "/api/v1/datasets/" + s.addSample()
	scores := files{"s.jsonl": strings.ReplaceAll(s.get(path+"/inputs?tests=default").body, "null", "1")}
	s.checkFiguresAgainstCases(s.upload(path+"/scores", scores, "tests", "default").id())
}
