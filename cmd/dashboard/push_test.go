package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/metrics"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/testenv"
)

const samplePairs = "../../data/sample.tsv"

// serveForCommands starts a server that has the datasets Sample and Unlabelled, and points the commands at it.
func serveForCommands(t *testing.T, dataDir string, flags ...string) *served {
	t.Helper()
	library, err := ortlib.Find(t.Context(), ortlib.Options{})
	if err != nil {
		testenv.Unavailable(t, "ONNX Runtime: %v", err)
	}
	s := serve(t, dataDir, append(flags, "--ort-lib", library.Path, "--device", "cpu")...)
	t.Setenv("DASHBOARD_SERVER", s.url)
	sample, err := os.ReadFile(samplePairs)
	check(t, err)
	s.uploadPairs("Sample", string(sample))
	s.uploadPairs("Unlabelled",
		"sentence1\tsentence2\nIt rains today.\tRain is falling.\nThe shop is shut.\tWe walked home.\n")
	return s
}

func (s *served) uploadPairs(name, table string) {
	s.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	check(s.t, form.WriteField("name", name))
	file, err := form.CreateFormFile("file", "pairs.tsv")
	check(s.t, err)
	_, err = io.WriteString(file, table)
	check(s.t, err)
	check(s.t, form.Close())
	response, err := http.Post(s.url+"/api/v1/datasets", form.FormDataContentType(), &body)
	check(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		s.t.Fatalf("adding %s: %s", name, response.Status)
	}
}

// command runs the program, and requires this status and this text on either stream. It returns standard output.
func command(t *testing.T, wantStatus int, wantText string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), args, &stdout, &stderr); status != wantStatus ||
		!strings.Contains(stdout.String()+stderr.String(), wantText) {
		t.Fatalf("%q: status %d, want %d and %q\n%s%s", args, status, wantStatus, wantText, &stdout, &stderr)
	}
	return stdout.String()
}

func pushJSON(t *testing.T, args ...string) (result pushed) {
	t.Helper()
	check(t, json.Unmarshal([]byte(command(t, 0, "", append([]string{"push", "--json"}, args...)...)), &result))
	return result
}

func TestPush(t *testing.T) {
	hub := hubtest.NewServer(t)
	hub.AddModelDir("team/tiny", modeltest.Tiny(t, "bert-bi"))
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HOME", t.TempDir())
	const uploadLimit = 4 << 20
	dataDir := t.TempDir()
	s := serveForCommands(t, dataDir, "--max-upload", "4MiB")

	folder := modeltest.Tiny(t, "bert-cross")
	check(t, os.WriteFile(filepath.Join(folder, "optimizer.pt"), make([]byte, 2*uploadLimit), 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "trainer_state.json"), []byte(`{"log_history": []}`), 0o600))

	t.Run("a folder, with only what it needs", func(t *testing.T) {
		got := pushJSON(t, folder, "--name", "mine", "--trained-on", "QQP", "--param", "seed=1", "--param", "sizes=1,2",
			"--notes", "First try",
			"--max-length", "24", "--dataset", "Sample", "--dataset", "Unlabelled", "--dataset", "Sample")
		if v := got.Model; v.Label() != "mine v1" || v.TrainedOn != "QQP" || v.Params["sizes"] != "1,2" ||
			v.Notes != "First try" ||
			v.Options.MaxLength != 24 || v.Source != "bert-cross" || len(got.Runs) != 2 {
			t.Fatalf("got %+v", got)
		}
		var alone metrics.Summary
		check(t,
			json.Unmarshal([]byte(command(t, 0, "", "eval", "--model", folder, "--max-length", "24", "--device", "cpu", "--data",
				samplePairs, "--json")), &alone))
		if run := got.Runs[0]; run.Status != runs.Done || run.Link != s.url+"/runs/"+run.ID ||
			run.Metrics[metrics.AUC].Value != alone.Metrics[metrics.AUC].Value {
			t.Errorf("got %+v, want the figures of eval", run)
		}
		var stored []string
		check(t, filepath.WalkDir(dataDir, func(path string, _ fs.DirEntry, err error) error {
			if strings.Contains(path, got.Model.Hash) {
				stored = append(stored, filepath.Base(path))
			}
			return err
		}))
		if !slices.Contains(stored, "trainer_state.json") {
			t.Errorf("the server has only %v", stored)
		}
	})

	t.Run("the same model again prints only links", func(t *testing.T) {
		link := command(t, 0, "has this model already, as mine v1", "push", folder, "--name", "mine", "--max-length", "24",
			"--dataset", "Sample", "--no-wait")
		if !strings.HasPrefix(link, s.url+"/runs/") || strings.Count(link, "\n") != 1 {
			t.Errorf("printed %q", link)
		}
	})

	t.Run("a version is trained on what the one before was, and is logged once", func(t *testing.T) {
		command(t, 0, "It counts as trained on QQP", "push", folder, "--name", "mine", "--param", "seed=2")
		if v := pushJSON(t, folder, "--name", "mine", "--param", "seed=3", "--trained-on", "").Model; v.Number != 3 ||
			v.TrainedOn != "" {
			t.Errorf("told that it was trained on nothing known: %+v", v)
		}
		if v := pushJSON(t, folder, "--name", "mine", "--param", "seed=2").Model; v.Number != 2 || v.TrainedOn != "QQP" {
			t.Errorf("pushed again: %+v", v)
		}
		var log struct{ Changes []auth.Change }
		s.getJSON("/changes", &log)
		if added := slices.DeleteFunc(log.Changes, func(c auth.Change) bool {
			return c.Action != "Add a model version"
		}); len(added) != 3 {
			t.Errorf("three versions were added, and the log has %+v", added)
		}
	})

	t.Run("other kinds of MODEL", func(t *testing.T) {
		var packed bytes.Buffer
		writer := zip.NewWriter(&packed)
		check(t, writer.AddFS(os.DirFS(modeltest.Tiny(t, "modules-cross"))))
		check(t, writer.Close())
		archive := filepath.Join(t.TempDir(), `naïve "best".zip`)
		check(t, os.WriteFile(archive, packed.Bytes(), 0o600))

		exported := modeltest.Tiny(t, "onnx-cross")
		graph := filepath.Join(exported, "chosen.onnx")
		check(t, os.Rename(filepath.Join(exported, "model.onnx"), graph))
		check(t, os.WriteFile(filepath.Join(exported, "model.onnx"), []byte("another graph"), 0o600))

		t.Chdir(modeltest.Tiny(t, "roberta-bi"))
		for location, want := range map[string]string{
			archive: `naïve "best" v1`, graph: "chosen v1", "hf:team/tiny": "tiny v1", ".": "roberta-bi v1",
		} {
			if got := pushJSON(t, location, "--dataset", "Unlabelled"); got.Model.Label() != want ||
				got.Runs[0].Status != runs.Done {
				t.Errorf("%s: got %+v", location, got)
			}
		}
	})

	t.Run("bad input adds nothing", func(t *testing.T) {
		large := modeltest.Tiny(t, "bert-bi")
		check(t, os.WriteFile(filepath.Join(large, "trainer_state.json"), make([]byte, 2*uploadLimit), 0o600))
		for want, args := range map[string][]string{
			"name one model to push":                        {folder, "--dataset", "Sample", "Unlabelled"},
			`no dataset named "sample": use one such as "`:  {folder, "--dataset", "Sample", "--dataset", "sample"},
			`cannot read the parameter "seed"`:              {folder, "--param", "seed"},
			"is no length limit":                            {folder, "--max-length", "long"},
			"there is no file or folder":                    {"missing"},
			"--kind":                                        {modeltest.Tiny(t, "bert-headless")},
			"NaN":                                           {modeltest.Tiny(t, "bert-nan")},
			"start the server with a larger --max-upload":   {large},
			`"localhost:8080" is no server's address: give`: {folder, "--server", "localhost:8080"},
		} {
			if out := command(t, 2, want, append([]string{"push", "--name", "refused"}, args...)...); out != "" {
				t.Errorf("%q printed %q", args, out)
			}
		}
		var list struct{ Versions []runs.Version }
		if s.getJSON("/models?name=refused", &list); len(list.Versions) > 0 {
			t.Errorf("added %+v", list.Versions)
		}
	})

	t.Run("a failed run exits 2, and no gate passes it", func(t *testing.T) {
		// The server keeps the first copy of a model's files, so damage to that copy fails the next run.
		model := modeltest.Tiny(t, "electra-cross")
		hash := pushJSON(t, model).Model.Hash
		copies, err := filepath.Glob(filepath.Join(dataDir, "*", hash, "model.safetensors"))
		if err != nil || len(copies) != 1 {
			t.Fatalf("found %v, %v", copies, err)
		}
		check(t, os.Truncate(copies[0], 100))
		link := command(t, 2, "the run of electra-cross v1 on Sample failed: ", "push", model, "--dataset", "Sample")
		command(t, 2, "on Sample failed: ", "gate", strings.TrimSpace(link), "--rule", "f1 >= 0")
	})

	check(t, s.stop(os.Interrupt))
	command(t, 2, "start it with 'dashboard serve'", "push", folder)
}
