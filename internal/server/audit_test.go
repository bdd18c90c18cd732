package server

import (
	"html"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
	"parascope/internal/store"
)

var auditedRows = []string{
	"<i>Ann</i> left.,Ann went away.,1", "Ann went away.,<i>Ann</i> left.,0", "<i>Ann</i> left.,Ann went away.,1",
	"<i>Ann</i> left.,Ann is gone.,1", "Ann is gone.,Ann went away.,", "It is so.,It is so.,1", "Bob sings.,Cats purr.,0",
}

func TestEveryFigureOfTheAuditLeadsToItsExamples(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	id, other := s.addTable("Test", "", auditedRows...),
		s.addTable("Train", "", "Cats purr.,Bob sings.,1", "Ann is gone.,Dogs bark.,0")
	s.get("/datasets/"+id).want(http.StatusOK, "1 row repeats an earlier one.",
		"1 pair is listed both as a paraphrase and as not one, in 3 rows.")
	page := s.get("/datasets/"+id+"/audit?against="+other).
		want(http.StatusOK, "1 of 7 pairs (14.29%) and 3 of 6 sentences (50.00%)").lacks("<i>Ann")
	links := regexp.MustCompile(`href="([^"]+/audit/examples[^"]+)"`).FindAllStringSubmatch(page.body, -1)
	if len(links) < 20 {
		t.Errorf("only %d links to examples", len(links))
	}
	for _, found := range links {
		s.get(html.UnescapeString(found[1])).want(http.StatusOK, "pair ").lacks("There are no such pairs", "<i>Ann")
	}

	examples := "/api/v1/datasets/" + id + "/audit/examples?"
	s.get(examples+"kind=conflicts&limit=1&offset=1").want(http.StatusOK, `"total":3`, `"pair":2`).lacks(`"pair":1`)
	s.get(examples+"kind=contradicted&against="+other).want(http.StatusOK, `"total":1`, `"pair":7`)
	s.get("/api/v1/datasets/"+id+"/audit?against="+other).
		want(http.StatusOK, `"conflicts":{"pairs":1,"rows":3}`, `"contradicted":1`)
	for _, query := range []string{
		"kind=x", "kind=shared_pairs", "kind=repeats&position=3", "kind=repeats&position=1&sentence=99",
		"kind=repeats&position=x", "kind=frequency1&band=4",
	} {
		s.get(examples + query).want(http.StatusUnprocessableEntity)
		s.get(strings.TrimPrefix(examples, site.APIRoot) + query).want(http.StatusUnprocessableEntity)
	}
	s.get("/datasets/" + id + "/audit?against=gone").want(http.StatusNotFound)
	s.get("/datasets/"+s.addTable("Unlabelled", "", "It rains.,It pours.,")+"/audit").
		want(http.StatusOK, "Selection bias cannot be measured")
}

func TestOverlapWarnsOnlyWhereTheTrainingSetIsKnown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	test := s.addTable("Test", "News", auditedRows...)
	run := s.addSimulatedRun(test, 0.5, "name", "Model", "trained_on", "News")
	expect := func(basis runs.Basis, warns bool, text string) {
		t.Helper()
		var found analysis.RunAudit
		s.get("/api/v1/runs/" + run.ID + "/audit").want(http.StatusOK).into(&found)
		if got := found.Training; got.KnownBy != basis || got.Warns != warns || !strings.Contains(got.Finding, text) ||
			(found.TrainingFlips != nil) != basis.Exact() {
			t.Errorf("got %+v, want %s, %v and %q", got, basis, warns, text)
		}
		s.get("/runs/"+run.ID+"/audit").want(http.StatusOK, text)
	}
	params := func(name, hash string) {
		named := map[string]string{runs.ParamTrainingData: name}
		if hash != "" {
			named[runs.ParamTrainingHash] = hash
		}
		s.patch("/api/v1/models/"+run.ModelID, runs.VersionUpdate{Params: &named}).want(http.StatusOK)
	}
	expect(runs.ByFamily, false, "names only the family that it was trained on, News.")

	clean := s.addTable("Clean", "News", "Dogs bark.,Hounds bay.,1")
	s.addTable("Other family", "Questions", auditedRows[:2]...)
	expect(runs.ByFamily, false, "Nothing is shared with that family’s 1 other dataset.")
	leaky := s.addTable("Leaky", "News", "Cats purr.,Bob sings.,0")
	expect(runs.ByFamily, false, "also in “Leaky”, of the family News. That matters only if")

	var stored runs.Dataset
	s.get("/api/v1/datasets/" + leaky).into(&stored)
	params("Clean", "")
	expect(runs.ByName, false, "No pair or sentence is also in “Clean”")
	params("Clean", strings.Repeat("0", 64))
	expect(runs.ByFamily, false, "“Clean”, and no dataset here holds exactly those pairs")
	params("leaky.tsv", stored.Hash)
	expect(runs.ByHash, true,
		"1 of 7 pairs (14.29%) and 2 of 6 sentences (33.33%) are also in “Leaky”, which this model was trained on.")

	s.postForm("/runs/"+run.ID+"/audit", url.Values{"dataset": {test}}).want(http.StatusOK)
	expect(runs.ByChoice, true, "trained on these very pairs")
	naming := "/api/v1/models/" + run.ModelID + "/training-set"
	s.postJSON(naming, api.TrainingSetChoice{Dataset: clean}).want(http.StatusOK, `"known_by":"chosen"`)
	s.postJSON(naming, api.TrainingSetChoice{Dataset: "gone"}).want(http.StatusNotFound)
	expect(runs.ByChoice, false, "“Clean”")
	s.send(http.MethodDelete, "/api/v1/datasets/"+clean, "", nil).want(http.StatusOK)
	expect(runs.ByHash, true, "“Leaky”")
	s.postJSON("/api/v1/models/bow/training-set", api.TrainingSetChoice{Dataset: leaky}).
		want(http.StatusUnprocessableEntity)
	s.get("/runs/"+s.finishRun("bow", test)+"/audit").want(http.StatusOK, "No verdict flips.").
		lacks("training set", "Repeats in this dataset")
}

func TestTheHeldOutPartIsNotTakenForTrainingData(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var whole, part runs.Dataset
	s.get("/api/v1/datasets/" + s.addTable("Whole", "News", "Dogs bark.,Hounds bay.,1", "Cats purr.,Bob sings.,0")).
		into(&whole)
	s.get("/api/v1/datasets/" + s.addTable("Part", "News", "Cats purr.,Bob sings.,0")).into(&part)
	run := s.addSimulatedRun(part.ID, 0.5, "name", "Model")
	params := map[string]string{runs.ParamTrainingHash: whole.Hash, runs.ParamHeldOutHash: strings.Repeat("0", 64)}
	s.patch("/api/v1/models/"+run.ModelID, runs.VersionUpdate{Params: &params}).want(http.StatusOK)
	s.get("/runs/"+run.ID).want(http.StatusOK, "which this model was trained on")

	params[runs.ParamHeldOutHash] = part.Hash
	s.patch("/api/v1/models/"+run.ModelID, runs.VersionUpdate{Params: &params}).want(http.StatusOK)
	for _, path := range []string{"/runs/" + run.ID, "/runs/" + run.ID + "/audit", "/api/v1/runs/" + run.ID} {
		s.get(path).want(http.StatusOK, "These pairs were held out").lacks("which this model was trained on")
	}
}

func TestACureEndsInTheCommandThatTrainsAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	training, test := s.addTable("Train", "", auditedRows...), s.addTable("-Ann's test", "", "Cats purr.,Bob sings.,0")
	run := s.addSimulatedRun(test, 0.5, "name", "My model")
	s.get("/datasets/" + training).want(http.StatusOK).lacks("Train on it")
	cure := func() string {
		fields := url.Values{"dataset": {training}, "identical": {"on"}, "name": {"Cured"}, "for": {run.ID}}
		page := s.postForm("/datasets/augment", fields).want(http.StatusOK, "Train on it").body
		return html.UnescapeString(strings.NewReplacer("<span>", "", "</span>", "").Replace(page))
	}
	if page := cure(); !strings.Contains(page, " --dataset=Cured ") ||
		!strings.Contains(page, ` --name='My model' --test='-Ann'\''s test'</code>`) {
		t.Errorf("the command is wrong in %s", page)
	}
	params := map[string]string{"reversed": "true", "identical": "false"}
	for _, name := range analysis.RecipeSettings {
		params[name] = "7"
	}
	s.patch("/api/v1/models/"+run.ModelID, runs.VersionUpdate{Params: &params}).want(http.StatusOK)
	if page := cure(); !strings.Contains(page, " --batch-size=7 ") ||
		!strings.Contains(page, " --seed=7 --reversed</code>") {
		t.Errorf("the version's settings are not repeated in %s", page)
	}
}

// The run's page must stay quick at any size, also after a restart.
func TestARunWarnsWithoutReadingThePairsAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run, train := s.addSimulatedRun(s.addTable("Test", "", auditedRows...), 0.5, "name", "Model"),
		s.addTable("Train", "", auditedRows[0])
	s.postJSON("/api/v1/models/"+run.ModelID+"/training-set", api.TrainingSetChoice{Dataset: train}).want(http.StatusOK)
	const warning = "3 of 7 pairs (42.86%)"
	s.get("/runs/"+run.ID).want(http.StatusOK, warning)

	check(t, os.Remove(s.Catalog.Store().Path(store.DatasetFiles, train)))
	*s.runPages.Analyst = *analysis.New(s.Catalog)
	s.get("/runs/"+run.ID).want(http.StatusOK, warning)
	s.get("/api/v1/runs/" + run.ID).into(&run)
	if !slices.ContainsFunc(run.Warnings, func(text string) bool { return strings.HasPrefix(text, warning) }) {
		t.Errorf("the API warns of %q", run.Warnings)
	}
}

func TestTheBandsOfFlipsAddUpAtAnyThreshold(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.addSimulatedRun(s.addSample(), 0.5, "name", "Model")
	for _, query := range []string{"?threshold=0.5", "?threshold=0.8"} {
		var found analysis.RunAudit
		s.get("/api/v1/runs/" + run.ID + query).into(&run)
		s.get("/api/v1/runs/" + run.ID + "/audit" + query).into(&found)
		left := *run.Metrics[metrics.ReverseFlips].Count
		for _, band := range found.Flips.Bands {
			left -= *band.Share.Count
			heading := regexp.MustCompile(`<h2>(\d+) flips? at`).
				FindStringSubmatch(s.get("/runs/" + run.ID + "/audit" + query + "&band=" + url.QueryEscape(band.Name)).body)
			if heading == nil || heading[1] != site.FormatNumber(float64(*band.Share.Count)) {
				t.Errorf("%s, band %s: the page says %q for %d flips", query, band.Name, heading, *band.Share.Count)
			}
		}
		if left != 0 {
			t.Errorf("%s: %d flips are in no band", query, left)
		}
	}
}
