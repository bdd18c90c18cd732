package endpoint

import (
	"math"
	"slices"
	"testing"

	"parascope/internal/model/hub/hubtest"
	"parascope/internal/scorer"
	mock "parascope/internal/scorer/endpoint/endpointtest"
)

func atLlama(t *testing.T, kind *scorer.Kind, repo string, flags ...string) *bench {
	b := newBench(t, kind, 1, mock.Behaviour{})
	b.source.Service.Key = "a-key-for-this-test"
	b.source.Service.URL = mock.Llama(t, hubtest.Model(t, repo), append(flags, "--api-key", b.source.Service.Key)...)
	b.sentences = []string{"The shop opens at nine.", "Her dog is afraid of thunder."}
	return b
}

func TestARealRerankersLogitsBecomeScores(t *testing.T) {
	b := atLlama(t, Rerank, "cross-encoder/ms-marco-MiniLM-L6-v2", "--rerank")
	scores, review, err := b.run()
	if check(t, err); review.ScoreRule != "the sigmoid of the relevance score" || slices.Min(scores) <= 0 ||
		max(scores[1], scores[2]) >= min(scores[0], scores[3]) {
		t.Errorf("%v, by %+v", scores, review)
	}
	b.source.Service.Key = "another-key"
	_ = b.wantError("does not accept the key")
}

func TestARealJudgeGivesProbabilities(t *testing.T) {
	b := atLlama(t, Judge, "HuggingFaceTB/SmolLM2-135M-Instruct", "--ctx-size", "1024", "--parallel", "1")
	b.source.Options.Prompt = "Do {sentence1} and {sentence2} mean the same? Answer Yes or No." // short, for speed
	scores, review, err := b.run()
	check(t, err)
	t.Logf("%v, by %+v", scores, review)
	if review.ScoreRule != "the probability of yes" || len(review.Unanswered) > 0 || review.Usage.OutputTokens == 0 ||
		slices.ContainsFunc(scores, func(score float64) bool { return math.Abs(score-0.5) >= 0.5 }) {
		t.Fail()
	}
}
