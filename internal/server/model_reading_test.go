package server

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

func TestPromptOutlivesAQuestionAndAChangeOfItIsANewVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	dir := modeltest.Tiny(t, "xlmr-bi")
	modeltest.EditJSON(t, filepath.Join(dir, "config_sentence_transformers.json"),
		map[string]any{"similarity_fn_name": "dot"})
	draft := s.settle(s.upload("/models", folderFiles(t, dir, "e5/"), "prompt", "task\r\nquery: ").path).
		want(http.StatusOK, "Score it by cosine").path
	page := s.settle(s.postForm(draft, url.Values{"kind": {"bi-encoder"}}).path).
		want(http.StatusOK, "e5 v1", "query: “which: ”").path
	var first, second runs.Version
	if s.get("/api/v1" + page).into(&first); first.Description.Prompt != "task\nquery: " {
		t.Errorf("the prompt is %q", first.Description.Prompt)
	}

	pairs := s.addPairs("Shops")
	s.finishRun(first.ID, pairs)
	s.get("/api/v1" + s.postForm(page+"/reading", url.Values{"kind": {"bi-encoder"}, "prompt_name": {"query"}}).
		want(http.StatusOK, "<h1>e5 v2").path).into(&second)
	s.get("/api/v1/runs/"+s.finishRun(second.ID, pairs)).want(http.StatusOK, `"prompt":"which: "`, `"reused_inputs":0`)
}

func TestVersionOfAnEarlierReleaseKeepsItsReadingOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	startAs := func(rule string) error {
		id := s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "roberta-cross"), "nli/")).id()
		version, err := s.Catalog.FindVersion(t.Context(), id)
		check(t, err)
		version.Description.ScoreRule, version.Description.BothOrders = rule, ""
		started, err := s.Catalog.StartVersion(t.Context(), version, s.Intake.Scoring)
		if err == nil {
			defer started.Close()
			scores, err := started.Score(t.Context(), []string{"the dog", "no"}, []scorer.Input{{A: 0, B: 1}, {A: 1, B: 0}})
			if err != nil || scores[0] == scores[1] {
				t.Errorf("the orders score %v: %v", scores, err)
			}
		}
		return err
	}
	if err := startAs(`softmax at "entailment"`); err != nil {
		t.Error(err)
	}
	if err := startAs(`sigmoid at "entailment"`); err == nil || !strings.Contains(err.Error(), "Save it again") {
		t.Errorf("error = %v", err)
	}
}
