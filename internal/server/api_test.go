package server

import (
	"net/http"
	"reflect"
	"strings"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/server/api"
)

func TestFromUploadToReport(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.upload("/api/v1/datasets", files{"pairs.csv": pairsCSV}, "name", "Shops", "family", "Errands").id()
	version := s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "bert-cross"), ""), "name", "Tiny",
		"trained_on", "QQP").id()
	id := s.finishRun(version, data)

	var run struct {
		ID, Status string
		Dataset    map[string]int
		Metrics    map[string]*struct{ Value, Low, High float64 }
		Warnings   []string
		Provenance struct{ Runtime string }
	}
	s.get("/api/v1/runs/" + id).want(http.StatusOK).lacks("$schema").into(&run)
	counts := map[string]int{"pairs": 4, "positives": 2, "unlabelled": 0, "sentences": 8, "skipped": 0}
	if run.ID != id || run.Status != "done" || !reflect.DeepEqual(run.Dataset, counts) || run.Warnings == nil ||
		run.Provenance.Runtime == "" || run.Metrics["accuracy"].High == 0 {
		t.Errorf("run = %+v", run)
	}
	s.get("/runs/"+id).want(http.StatusOK, "Tested on other data", "Trained on QQP, tested on Errands", "Repeat this run",
		run.Provenance.Runtime)
	s.get("/results").want(http.StatusOK, "QQP → Shops", "Tiny v1")
	s.get("/api/v1/runs?model="+version).want(http.StatusOK, `"total":1`, `"reverse_flips"`)
	s.get("/api/v1/runs?model=bow").want(http.StatusOK, `"runs":[]`)

	scores := s.get("/api/v1/runs/"+id+"/scores").
		want(http.StatusOK, "sentence1,sentence2,label,original,reversed,identical1,identical2", "\n'=1+1,")
	if got := scores.header.Get("Content-Disposition"); got != "attachment; filename=Tiny-v1-on-Shops.csv" {
		t.Errorf("Content-Disposition = %q", got)
	}
	s.get("/api/v1/runs/"+id+"/scores?format=jsonl").
		want(http.StatusOK, `{"sentence1":"=1+1","sentence2":"The soup is cold.","label":0,"original":`)
	s.get("/api/v1/openapi.json").want(http.StatusOK, "/api/v1/runs/{id}", "multipart/form-data")
}

func TestEveryWayOfSendingAModelGivesTheSameOne(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), modeltest.Tiny(t, "bert-bi")
	s.hub.AddModelDir("team/tiny", dir)
	folder := folderFiles(t, dir, "export/")
	folder["export/.DS_Store"], folder["export/Icon\r"] = "", ""
	var first runs.Version
	for i, send := range []func() reply{
		func() reply { return s.upload("/api/v1/models", folderFiles(t, dir, ""), "name", "Tiny") },
		func() reply { return s.upload("/api/v1/models", folder, "name", "Tiny") },
		func() reply { return s.upload("/api/v1/models", files{"m.zip": zipped(t, folder)}, "name", " Tiny ") },
		func() reply { return s.upload("/api/v1/models", nil, "source", "hf:team/tiny", "name", "Tiny") },
	} {
		var version runs.Version
		if send().want(http.StatusCreated).into(&version); i == 0 {
			first = version
		}
		if version.ID != first.ID || version.Existing != (i > 0) || version.Hash != first.Hash || len(version.Probes) == 0 ||
			!reflect.DeepEqual(version.Probes, first.Probes) {
			t.Errorf("way %d gave %+v, and the first %+v", i, version, first)
		}
	}
	s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "onnx-cross"), "exported/")).
		want(http.StatusCreated, `"name":"exported"`, `"format":"onnx"`)
}

func TestBadInputIsExplainedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tiny := func(name string, change func(files)) files {
		content := folderFiles(t, modeltest.Tiny(t, name), "")
		change(content)
		return content
	}
	whole := tiny("bert-cross", func(files) {})
	for _, c := range []struct {
		name, path string
		content    files
		fields     []string
		reason     string
	}{
		{"no file", "datasets", nil, nil, "choose a file"},
		{"not aligned", "datasets", files{"a.txt": "One.\n", "b.txt": "One.\nTwo.\n"}, []string{"aligned", "true"}, "not aligned"},
		{"empty", "datasets", files{"empty.csv": ""}, nil, "empty.csv"},
		{"an image", "datasets", files{"photo.csv": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"}, nil, "photo.csv"},
		{
			"unclear labels", "datasets", files{
				"graded.csv": strings.NewReplacer(",1\n", ",3\n", "Ann.,0", "Ann.,2", ",0\n", ",1\n").Replace(pairsCSV),
			}, nil, `"question":{`,
		},
		{"long name", "datasets", files{"a.csv": pairsCSV}, []string{"name", strings.Repeat("x", 201)}, "201 characters"},
		{"a path on the server", "datasets", nil, []string{"source", "api_test.go"}, "hf://"},
		{"a path that climbs", "models", files{"../../config.json": "{}"}, nil, "config.json"},
		{"a file and a folder alike", "models", files{"a": "", "a/b": ""}, nil, "cannot both"},
		{"not a model", "models", files{"notes.txt": "hello"}, nil, "notes.txt"},
		{
			"truncated", "models", tiny("bert-cross", func(f files) {
				f["model.safetensors"] = f["model.safetensors"][:len(f["model.safetensors"])-100]
			}), nil, "model.safetensors",
		},
		{"truncated archive", "models", files{"m.zip": zipped(t, whole)[:5000]}, nil, "m.zip"},
		{"no tokenizer", "models",
			files{"config.json": whole["config.json"], "model.safetensors": whole["model.safetensors"]}, nil, "tokenizer"},
		{
			"pickled", "models", tiny("bert-cross", func(f files) {
				delete(f, "model.safetensors")
				f["pytorch_model.bin"] = "\x80\x02"
			}), nil, "save_pretrained",
		},
		{"NaN", "models", tiny("bert-nan", func(files) {}), nil, "NaN"},
		{"no head", "models", tiny("bert-headless", func(files) {}), nil, `"kind":"no_head"`},
		{"unknown label", "models", whole, []string{"positive_label", "yes"}, "equivalent"},
		{"bad length", "models", whole, []string{"max_length", "long"}, "whole number"},
		{"not on the hub", "models", nil, []string{"source", "hf:team/missing"}, "team/missing"},
	} {
		t.Log(c.name)
		answer := s.upload("/api/v1/"+c.path, c.content, c.fields...).want(http.StatusUnprocessableEntity, c.reason).
			lacks(s.Catalog.Store().Dir())
		if got := answer.header.Get("Content-Type"); got != "application/problem+json" {
			t.Errorf("Content-Type = %q", got)
		}
		s.checkNothingStored()
	}
	s.upload("/api/v1/models", whole, "name", "Bag of words").want(http.StatusConflict, "built-in")
	contentType, body := multipartBody(t, files{"a.csv": pairsCSV})
	body.Truncate(body.Len() - 80)
	s.send(http.MethodPost, "/api/v1/datasets", contentType, body).want(http.StatusUnprocessableEntity, "broke off")
	s.postJSON("/api/v1/datasets", "pairs").want(http.StatusUnprocessableEntity, "multipart")
	s.checkNothingStored()
	s.finishRun("bow", s.addPairs("after all that"))
}

func TestBadRunRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.addPairs("Shops")
	s.postJSON("/api/v1/runs", api.RunRequest{Model: "gone", Dataset: data}).
		want(http.StatusNotFound, "no model version", "gone")
	s.postJSON("/api/v1/runs", api.RunRequest{Model: "bow", Dataset: data, Threshold: new(50.0)}).
		want(http.StatusUnprocessableEntity, "between 0 and 1")
	s.postJSON("/api/v1/runs", map[string]string{"model": "bow"}).want(http.StatusUnprocessableEntity, "dataset")
	s.postJSON("/api/v1/runs/"+s.finishRun("bow", data)+"/cancel", nil).want(http.StatusConflict, "nothing to cancel")
	s.get("/api/v1/runs/gone").want(http.StatusNotFound, `"status":404`)
	s.get("/api/v1/nothing").want(http.StatusNotFound, `"status":404`)
	s.get("/runs/gone").want(http.StatusNotFound, "There is no run with the id", "All runs")
}

func TestLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(config *Config) { config.MaxUpload, config.Intake.Limits.UnpackedBytes = 10_000, 20_000 })
	big := files{"big.csv": strings.Repeat(pairsCSV, 200)}
	s.upload("/api/v1/datasets", big).want(http.StatusRequestEntityTooLarge, "--max-upload")
	contentType, body := multipartBody(t, big)
	s.send(http.MethodPost, "/api/v1/datasets", contentType, body, func(r *http.Request) { r.ContentLength = -1 }).
		want(http.StatusRequestEntityTooLarge, "--max-upload")
	s.upload("/api/v1/datasets", files{"big.zip": zipped(t, big)}).want(http.StatusRequestEntityTooLarge, "--max-unpacked")
	s.upload("/api/v1/models", files{"big.zip": zipped(t, big)}).want(http.StatusRequestEntityTooLarge, "--max-unpacked")
	s.checkNothingStored()
}

func TestDatasets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.addPairs("Shops")
	if again := s.addPairs("Shops"); again != first {
		t.Errorf("the same upload made a second dataset")
	}
	other := "a\tb\tgrade\nIt rains today.\tToday it rains.\t4.5\nIt rains today.\tThe cat sleeps.\t0.4\n" +
		"only one field\n" +
		"See you soon.\tSee you later.\t3.2\n"
	s.upload("/api/v1/datasets", files{"o.tsv": other}, "name", "Shops", "columns", "a,b,grade", "positive_from", "4",
		"skip_bad_rows", "true").
		want(http.StatusConflict, "another dataset")
	s.hub.AddDataset("team/weather", map[string][]byte{"data/test.tsv": []byte(other)})
	second := s.upload("/api/v1/datasets", nil, "source", "hf://datasets/team/weather/data/test.tsv", "name", "Weather",
		"skip_bad_rows", "true", "family", "W", "columns", "a,b,grade", "positive_from", "4").
		want(http.StatusCreated, `"positives":1`, `"line":4`).id()

	var joined, reread api.DatasetAnswer
	s.postJSON("/api/v1/datasets/concatenate", api.Concatenation{Datasets: []string{first, second}}).
		want(http.StatusCreated).into(&joined)
	if joined.Name != "Shops + Weather" || joined.Pairs != 7 || len(joined.Parts) != 2 ||
		!strings.HasSuffix(joined.Family, " + W") {
		t.Errorf("joined = %+v", joined)
	}
	s.postJSON("/api/v1/datasets/concatenate", api.Concatenation{Datasets: []string{first, first}}).
		want(http.StatusUnprocessableEntity, "twice")

	s.upload("/api/v1/datasets", files{"again.jsonl": s.get("/api/v1/datasets/" + joined.ID + "/pairs?format=jsonl").
		body}).into(&reread)
	if reread.Hash != joined.Hash {
		t.Errorf("the download reads back as other pairs: %+v", reread)
	}
}

func TestScoresFromElsewhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.addPairs("Shops")
	inputs := s.get("/api/v1/datasets/" + data + "/inputs?format=jsonl").body
	path := "/api/v1/datasets/" + data + "/scores"
	s.upload(path, files{"s.jsonl": strings.Replace(inputs, "null", "0.9", 3)}).
		want(http.StatusUnprocessableEntity, "Missing, 13 rows")

	scored := files{"s.jsonl": strings.ReplaceAll(inputs, "null", "0.9")}
	var run api.RunAnswer
	s.upload(path, scored, "name", "Hosted").want(http.StatusCreated).into(&run)
	if run.Status != runs.Done || run.ModelName != "Hosted v1" || run.Metrics[metrics.Accuracy].Value != 0.5 {
		t.Errorf("run = %+v", run)
	}
	s.get("/runs/"+run.ID).want(http.StatusOK, "computed elsewhere")
	s.get("/models/"+run.ModelID).want(http.StatusOK, "Scored elsewhere")
	s.upload(path, scored, "model", run.ModelID).want(http.StatusCreated, "Hosted v1")
	s.upload(path, scored, "model", "bow").want(http.StatusUnprocessableEntity, "scored here")
	s.postJSON("/api/v1/runs", api.RunRequest{Model: run.ModelID, Dataset: data}).
		want(http.StatusUnprocessableEntity, "upload its scores")
}
