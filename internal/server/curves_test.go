package server

import (
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/api"
)

func (s *testSite) addCheckpoint(datasetID string, skill float64, params string) api.RunAnswer {
	return s.addSimulatedRun(datasetID, skill, "name", "Net", "param", strings.ReplaceAll(params, " ", "\n"))
}

func TestCheckpointsAreLinesAndSeedsAreBands(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sample := s.addSample()
	add := func(skill float64, params string) api.RunAnswer { return s.addCheckpoint(sample, skill, params) }
	// Uploaded scores have their threshold fitted on the same pairs.
	accuracy := func(run api.RunAnswer) float64 { return run.HeldOut[metrics.Accuracy].Value }
	lost := add(0.99, "training_job=a seed=1 rate=1 step=100")
	a20, a100 := add(0.2, "training_job=a seed=1 rate=1 step=20"), add(0.5, "training_job=a seed=1 rate=1 step=100")
	b100, b200 := add(0.7, "training_job=b seed=2 rate=1 step=100"), add(0.9, "training_job=b seed=2 rate=1 step=200")
	other := add(0.3, "training_job=c seed=3 rate=2 step=20")
	add(0.1, "training_job=<again> seed=1 rate=1 step=20")
	plain := add(0.95, "seed=4 rate=1")

	var curves analysis.StepCurves
	path := "/models/" + plain.ModelID + "/curves"
	s.get("/api/v1" + path).want(http.StatusOK).into(&curves)
	// The job that began last has the model's colour.
	s.get(path).want(http.StatusOK, `label run-2">&lt;again`, `label run-1">rate=1`, `label run-3">rate=2`)
	var names []string
	for _, line := range curves.Lines {
		names = append(names, line.Name)
	}
	if want := []string{"rate=1 (2 seeds)", "rate=2", "<again>"}; !slices.Equal(names, want) {
		t.Fatalf("the lines are %q, want %q", names, want)
	}
	band, single := curves.Lines[0].Points, curves.Lines[1].Points[0]
	if len(band) != 3 || band[0].Value != accuracy(a20) || band[2].Value != accuracy(b200) {
		t.Fatalf("the band is %+v", band)
	}
	if at := band[1]; at.Step != 100 || math.Abs(at.Value-(accuracy(a100)+accuracy(b100))/2) > 1e-12 ||
		*at.Low != accuracy(a100) || *at.High != accuracy(b100) || !slices.Equal(at.Runs, []string{a100.ID, b100.ID}) {
		t.Errorf("at step 100 the band is %+v", at)
	}
	if *single.Low != *other.HeldOut[metrics.Accuracy].Low || !curves.HeldOut {
		t.Errorf("one job has the interval %v", *single.Low)
	}
	s.get("/api/v1" + path + "?figure=auc").into(&curves)
	if got := curves.Lines[1].Points[0].Value; got != other.Metrics["auc"].Value {
		t.Errorf("the AUC is %v", got)
	}

	// Step 200 is higher, but only one seed has reached it.
	s.get(path).want(http.StatusOK, "is step 100 of rate=1 (2 seeds)", "&lt;again&gt;").lacks("<again>", "not drawn")
	s.get(path+"?job=c").want(http.StatusOK, "not drawn")
	s.get(path+"?figure=test_pinned").want(http.StatusOK, "No checkpoint has this figure")
	s.get(path+"?figure=luck").want(http.StatusUnprocessableEntity, "is no figure")
	s.get("/models/bow/curves").want(http.StatusOK, "No checkpoint has been evaluated")

	// A job is never measured against itself.
	rule := map[string]any{"rules": []string{"accuracy no worse than previous by more than 1 point"}}
	s.postJSON("/api/v1/runs/"+b200.ID+"/gate", rule).want(http.StatusOK, a100.ModelName).lacks(b100.ModelName)
	s.postJSON("/api/v1/runs/"+a100.ID+"/gate", rule).want(http.StatusConflict, "outside its training job")

	for _, page := range []string{"/models", "/models/" + plain.ModelID, "/datasets/" + sample + "/scores"} {
		s.get(page).
			want(http.StatusOK, a100.ModelID, b200.ModelID, other.ModelID).
			lacks(lost.ModelID, a20.ModelID, b100.ModelID)
	}
	s.get("/models").want(http.StatusOK, "3 checkpoints")
}

func TestRunsAreShownSortedAndFilteredByParameters(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sample := s.addSample()
	var ids []string
	for _, params := range []string{"rate=1e-3 Base=BERT", "rate=0.00002", "seed=1", "rate=auto", "rate=10", "rate=9"} {
		ids = append(ids, s.addCheckpoint(sample, 0.5, params).ID)
	}
	for query, want := range map[string][]int{
		"sort=param:rate":                           {1, 0, 5, 4, 3, 2},
		"sort=-param:rate":                          {3, 4, 5, 0, 1, 2},
		"sort=param:rate&offset=1&limit=2":          {0, 5},
		"sort=param:rate&offset=9":                  nil,
		"sort=param:rate&q=param:rate>1+accuracy>0": {5, 4},
		"q=param:rate=2e-5":                         {1},
		"q=param:rate<=0.001":                       {1, 0},
		"q=param:rate!=10":                          {5, 3, 1, 0},
		`q=param:base=" bert"`:                      {0},
		"q=param:seed":                              {2},
		"q=param:nothing=1":                         nil,
	} {
		var (
			list api.RunList
			got  []int
		)
		values, err := url.ParseQuery(query)
		check(t, err)
		s.get("/api/v1/runs?" + values.Encode()).want(http.StatusOK).into(&list)
		for _, run := range list.Runs {
			got = append(got, slices.Index(ids, run.ID))
		}
		if !slices.Equal(got, want) || strings.Contains(query, "offset") && list.Total != len(ids) {
			t.Errorf("%s gives %v of %d, want %v", query, got, list.Total, want)
		}
	}
	for _, term := range []string{"param:", "param:rate<fast", "param:rate=>1"} {
		s.get("/runs?q="+url.QueryEscape(term)).want(http.StatusOK, "write param:seed=1")
	}
	s.get("/runs").want(http.StatusOK, `value="param:Base"`).lacks("0.00002")
	s.get("/runs?column=f1&column=param:rate").want(http.StatusOK, ">0.00002<", "sort=param%3Arate")
	s.get("/runs?sort=param:rate").want(http.StatusOK, ">0.00002<", `aria-sort="ascending"`)
}
