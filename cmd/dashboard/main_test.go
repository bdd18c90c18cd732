package main

import (
	"bytes"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer/neural"
	"parascope/internal/scorer/neural/ortlib"
	"parascope/internal/testenv"
)

// TestMain puts this program on the PATH as dashboard, so that tests run it as users do.
func TestMain(m *testing.M) {
	neural.RunChildIfAsked()
	// Other packages' tests run alongside, and scoring would give way to all of them.
	if os.Getenv("DASHBOARD_SCORING_NICE") == "" && strings.HasSuffix(os.Args[0], ".test") {
		_ = os.Setenv("DASHBOARD_SCORING_NICE", "0")
	}
	testscript.Main(m, map[string]func(){"dashboard": main})
}

var check = testenv.Check

func TestScripts(t *testing.T) {
	hub := hubtest.NewServer(t)
	hub.AddModelDir("team/tiny", modeltest.Tiny(t, "bert-cross"))
	hub.AddDataset("team/pairs",
		map[string][]byte{"test.jsonl": []byte(`{"sentence1": "It rains.", "sentence2": "Rain falls.", "label": -1}`)})
	findRuntime := sync.OnceValues(func() (ortlib.Library, error) { return ortlib.Find(t.Context(), ortlib.Options{}) })
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HF_ENDPOINT", hub.URL)
			env.Setenv("HF_HOME", env.WorkDir+"/hf")
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// onnxruntime is for a script that scores with a model, since the others need no library.
			"onnxruntime": func(ts *testscript.TestScript, _ bool, _ []string) {
				library, err := findRuntime()
				if err != nil {
					testenv.Unavailable(ts.Value("t").(testing.TB), "ONNX Runtime: %v", err)
				}
				ts.Setenv("DASHBOARD_ORT_LIB", library.Path)
			},
			"tiny": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(modeltest.Tiny(t, args[0]))))
			},
		},
	})
}

func TestAnyErrorExitsWith2(t *testing.T) {
	for _, args := range [][]string{
		{"frobnicate"}, {"eval", "--nonsense"}, {"eval", "--model", "bow", "--data", "missing.csv"},
	} {
		var stdout, stderr bytes.Buffer
		if status := run(t.Context(), args, &stdout, &stderr); status != 2 || stdout.Len() > 0 || stderr.Len() == 0 {
			t.Errorf("%v: status %d, output %q, errors %q", args, status, &stdout, &stderr)
		}
	}
}

// The figures are scikit-learn's, from CountVectorizer(ngram_range=(1, 2)).
func TestBagOfWordsOnThePublicFiles(t *testing.T) {
	for _, c := range []struct {
		files        []string
		counts       dataset.Counts
		accuracy, f1 string
	}{
		{[]string{"paws-qqp/dev_and_test.tsv"}, dataset.Counts{Pairs: 677, Positives: 191, Sentences: 1332},
			"28.21", "44.01"},
		{[]string{"mrpc/msr_paraphrase_test.txt"}, dataset.Counts{Pairs: 1725, Positives: 1147, Sentences: 3393},
			"69.28", "77.21"},
		{[]string{"mrpc/dev.tsv"}, dataset.Counts{Pairs: 408, Positives: 279, Sentences: 807}, "70.34", "78.58"},
		{[]string{"qqp/new_dev.tsv"}, dataset.Counts{Pairs: 23496, Positives: 8747, Sentences: 43942, Skipped: 1},
			"64.77", "50.72"},
		{[]string{"qqp/new_dev.tsv", "paws-qqp/dev_and_test.tsv"},
			dataset.Counts{Pairs: 24173, Positives: 8938, Sentences: 45274, Skipped: 1}, "63.75", "50.39"},
		{[]string{"twitter-url/Twitter_URL_Corpus_train_sample.txt"},
			dataset.Counts{Pairs: 92, Positives: 39, Sentences: 102, Skipped: 8}, "72.83", "56.14"},
	} {
		args := []string{"eval", "--model", "bow", "--json", "--data"}
		for _, file := range c.files {
			args = append(args, testenv.SharedFile(t, file))
		}
		var stdout bytes.Buffer
		if status := run(t.Context(), args, &stdout, t.Output()); status != 0 {
			t.Fatalf("%v: status %d", c.files, status)
		}
		var got report.Report
		check(t, json.Unmarshal(stdout.Bytes(), &got))
		accuracy, f1 := report.Value(got.Metrics[metrics.Accuracy]), report.Value(got.Metrics[metrics.F1])
		if got.Dataset != c.counts || accuracy != c.accuracy || f1 != c.f1 {
			t.Errorf("%v: %+v, accuracy %s, F1 %s", c.files, got.Dataset, accuracy, f1)
		}
		for _, key := range []metrics.Key{
			metrics.ReverseFlips, metrics.IdenticalRejected, metrics.ParaphraseOverIdentical, metrics.NonParaphraseOverIdentical,
		} {
			if figure := got.Metrics[key]; figure.Value != 0 || *figure.High == 0 || got.Metrics[key+"_gap"] != nil {
				t.Errorf("%v: %s = %+v, with the gap %+v", c.files, key, figure, got.Metrics[key+"_gap"])
			}
		}
	}
}

func TestVersionIsACommandAndAFlag(t *testing.T) {
	if asCommand, asFlag := command(t, 0, runtime.Version(), "version"),
		command(t, 0, "Parascope ", "--version"); asCommand != asFlag {
		t.Errorf("the command prints %q, and the flag %q", asCommand, asFlag)
	}
}
