package demo

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"parascope/internal/crowd/studies"
	"parascope/internal/evaluator"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

func TestMain(m *testing.M) {
	neural.RunChildIfAsked()
	os.Exit(m.Run())
}

func TestDemoTakesTheBestModelThatItCanGet(t *testing.T) {
	for _, c := range []struct {
		name   string
		served map[string]string // nil for no network
		runs   []string
		notice string
	}{
		{"all served", map[string]string{preferredModel: "roberta-cross", fallbackModel: "bert-cross", biEncoder: "bert-bi"},
			[]string{preferredModel, biEncoder, ""}, ""},
		{"the fallback", map[string]string{fallbackModel: "bert-cross", biEncoder: "bert-bi"},
			[]string{fallbackModel, biEncoder, ""}, ""},
		{"no network", nil, []string{""}, "lacks a model"},
	} {
		t.Run(c.name, func(t *testing.T) {
			hub := hubtest.NewServer(t)
			for repo, tiny := range c.served {
				hub.AddModelDir(repo, modeltest.Tiny(t, tiny))
			}
			if c.served == nil {
				hub.Close()
			}
			data := storetest.Open(t)
			var err error
			d := &Demo{Catalog: runs.NewCatalog(data), Intake: &intake.Intake{Hub: hub.Client(t)}}
			if d.Queue, err = evaluator.NewQueue(d.Catalog, scorer.Config{}, slog.Default(), evaluator.Options{}); err != nil {
				t.Fatal(err)
			}

			for start := range 2 { // a second start must add nothing
				testenv.Check(t, d.Seed(t.Context()))
				if err := d.AddModel(t.Context()); (err != nil) != (c.served == nil) {
					t.Errorf("error = %v", err)
				}
				if notice := d.Notice(); start == 0 && ((notice == nil) != (c.notice == "") ||
					(notice != nil && (notice.Working || !strings.Contains(notice.Step.Text, c.notice)))) {
					t.Errorf("notice = %+v, want %q", notice, c.notice)
				}
			}
			if stored, err := studies.NewCatalog(data).List(t.Context()); err != nil || len(stored) != 1 ||
				!stored[0].Simulated || stored[0].Paraphrases != 240 {
				t.Errorf("studies = %+v, %v", stored, err)
			}
			all, _, err := d.Catalog.FindRuns(t.Context(), runs.RunFilter{})
			var labels []string
			for _, run := range all {
				labels = append(labels, run.Version.Notes)
			}
			if err != nil || !slices.Equal(labels, c.runs) {
				t.Errorf("runs = %q, %v", labels, err)
			}
		})
	}
}
