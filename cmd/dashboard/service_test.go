package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/scorer/endpoint/endpointtest"
)

// parcelPairs writes pairs of which every other one flips at the mock.
func parcelPairs(t *testing.T, pairs int) string {
	text := "sentence1,sentence2,label\n"
	for i := range pairs {
		text += fmt.Sprintf("parcel %d came,parcel %d came%s,%d\n", i, i, strings.Repeat(" so late", 1+i%2), i%2)
	}
	path := filepath.Join(t.TempDir(), "parcels.csv")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// evalScores returns the report, and the four scores of each pair.
func evalScores(t *testing.T, wantText string, args ...string) (result report.Report, scores []float64) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scores.jsonl")
	check(
		t,
		json.Unmarshal([]byte(command(t, 0, wantText, append([]string{"eval", "--json", "--scores", path}, args...)...)),
			&result),
	)
	text, err := os.ReadFile(path)
	check(t, err)
	for line := range strings.Lines(string(text)) {
		var row map[string]any
		check(t, json.Unmarshal([]byte(line), &row))
		for _, name := range []string{"original", "reversed", "identical1", "identical2"} {
			scores = append(scores, row[name].(float64))
		}
	}
	return result, scores
}

func TestAnEmbedderScoresAlikeFromItsFolderAndFromARealServer(t *testing.T) {
	folder := hubtest.Model(t, "sentence-transformers/all-MiniLM-L6-v2")
	address := endpointtest.Llama(t, folder, "--embeddings", "--pooling", "mean")
	sample, err := os.ReadFile(samplePairs)
	check(t, err)
	some := filepath.Join(t.TempDir(), "some.tsv")
	check(t, os.WriteFile(some, []byte(strings.Join(strings.Split(string(sample), "\n")[:41], "\n")), 0o600))
	_, local := evalScores(t, "", "--model", folder, "--data", some)
	_, served := evalScores(t, "", "--model", "embeddings:minilm", "--endpoint", address, "--data", some,
		"--answers", filepath.Join(t.TempDir(), "answers.db"))
	worst := 0.0
	for i := range local {
		worst = max(worst, math.Abs(local[i]-served[i]))
	}
	if t.Logf("%d scores differ by at most %.2g", len(local), worst); len(local) != 4*40 || worst > 1e-3 {
		t.Fail()
	}
}

func TestASearchAtAServiceAsksForEachSentenceOnce(t *testing.T) {
	dir, service := t.TempDir(), endpointtest.NewMock(t, endpointtest.Behaviour{})
	list, corpus, out := filepath.Join(dir, "list.csv"), filepath.Join(dir, "more.txt"), filepath.Join(dir, "out.csv")
	check(t, os.WriteFile(list, []byte("id,question\nq1,Where is my parcel?\nq2,Is the zoo open today?\n"+
		"q3,Where is my parcel?\nq4,Is the zoo open?\n"), 0o600))
	check(t, os.WriteFile(corpus, []byte("Where is my parcel now?\nBananas are yellow.\n"), 0o600))
	args := []string{
		"eval", "--model", "embeddings:m", "--endpoint", service.URL, "--answers", filepath.Join(dir, "answers.db"),
		"--data", list, "--corpus", corpus, "--search", "1", "--duplicates", out,
	}
	command(t, 2, "a list of duplicates needs a threshold", args...)
	command(t, 0, "Search answers 3 of 3 queries", append(args, "--threshold", "0.1")...)
	written, err := os.ReadFile(out)
	check(t, err)
	for _, want := range []string{
		"Where is my parcel\\?,Where is my parcel\\?,1,1,1,q1,q3", "Where is my parcel\\?,Where is my parcel now\\?,0.\\d+,,1,q1,\\s",
		"Is the zoo open today\\?,Is the zoo open\\?,0.\\d+,,2,q2,q4",
	} {
		if !regexp.MustCompile(want).Match(written) {
			t.Errorf("the duplicates lack %s:\n%s", want, written)
		}
	}
	if _, times := service.Count("parcel now"); !slices.Equal(times, []int{1}) {
		t.Errorf("a sentence of the corpus was asked for %v times", times)
	}
}

func TestAKilledEvalPaysAgainOnlyForWhatWasInFlight(t *testing.T) {
	const key, pairs, concurrency = "sk-0123456789abcdef", 60, 4
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("DASHBOARD_ENDPOINT_KEY", key)
	var calls atomic.Int64
	midway := make(chan struct{})
	service := endpointtest.NewMock(t, endpointtest.Behaviour{
		Key: key, Before: func(_ http.ResponseWriter, r *http.Request, _ string) bool {
			if calls.Add(1) == 100 {
				close(midway)
				<-r.Context().Done()
			}
			return false
		},
	})
	args := []string{
		"--model", "judge:m", "--endpoint", service.URL, "--data", parcelPairs(t, pairs), "--input-price", "2",
		"--concurrency", fmt.Sprint(concurrency),
	}
	if command(t, 0, "About 306 requests", append([]string{"eval", "--estimate"}, args...)...); calls.Load() > 0 {
		t.Error("an estimate sent a request")
	}
	killed := exec.Command("dashboard", append([]string{"eval"}, args...)...)
	check(t, killed.Start())
	<-midway
	check(t, killed.Process.Kill())
	_ = killed.Wait()

	result, resumed := evalScores(t, "", args...)
	_, times := service.Count("parcel")
	again := -result.Provenance.Service.Sample
	for _, count := range times {
		again += count - 1
	}
	_, whole := evalScores(t, "", append(args, "--answers", filepath.Join(t.TempDir(), "other.db"))...)
	if fmt.Sprint(resumed) != fmt.Sprint(whole) || len(times) != 4*pairs || again > concurrency {
		t.Errorf("%d of %d inputs were paid for again; the scores are %v, not %v", again, len(times), resumed, whole)
	}
	if flips := result.Metrics[metrics.ReverseFlips].Value; flips != 0.5 || result.Provenance.Service.Usage.Dollars == 0 {
		t.Errorf("flips are %v, after %+v", flips, result.Provenance.Service)
	}
}

func TestAnAnswerThatIsNeitherYesNorNoIsNoVerdict(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	service := endpointtest.NewMock(t, endpointtest.Behaviour{Say: func(a, b string) string {
		return map[bool]string{true: "I cannot tell.", false: "Yes"}[a == "parcel 3 came" && a != b]
	}})
	data := parcelPairs(t, 10)
	args := []string{"--model", "judge:m", "--endpoint", service.URL, "--data", data, "--examples", data}
	result, scores := evalScores(t, "I cannot tell.", args...)
	if got := result.Provenance.Service; got.Unclear != 1 || got.PairsLeftOut != 1 || len(scores) != 4*9 ||
		result.Metrics[metrics.Recall].Value != 1 || result.Metrics[metrics.ReverseFlips].Value != 0 ||
		!strings.Contains(strings.Join(result.Warnings, ""), "leave out 1 pair") ||
		len(result.Provenance.Options.Examples) != 10 {
		t.Errorf("%+v, with %d scores and the warnings %q", got, len(scores), result.Warnings)
	}
	command(t, 2, "without optional conditions", append([]string{"eval", "--strangers", "1"}, args...)...)
	command(t, 2, "neither yes nor no", append([]string{"eval", "--dev", data}, args...)...)
}

func TestMistakesInTheFlagsOfAService(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	service := endpointtest.NewMock(t, endpointtest.Behaviour{Key: "needed"})
	at := " --endpoint " + service.URL
	for flags, want := range map[string]string{
		"judge:m":                             "--endpoint URL",
		"judge:" + at:                         "judge:NAME",
		"judge:m" + at:                        "it needs a key",
		"judge:m" + at + "?key=1":             "no query",
		"judge:m" + at + " --budget 1":        "a budget needs a price",
		"judge:m" + at + " --input-price NaN": "from 0 up",
		"judge:m" + at + " --concurrency -1":  "from 1 to 256",
		"judge:m" + at + " --precision int8":  "a service computes",
		"rerank:m" + at + " --prompt x":       "takes no prompt",
		"embeddings:m" + at + " --kind x":     "takes only --prompt",
		"bow --estimate":                      "only for a model at a service",
	} {
		command(t, 2, want, append([]string{"eval", "--data", samplePairs, "--model"}, strings.Fields(flags)...)...)
	}
}

func TestPushAModelAtAService(t *testing.T) {
	service := endpointtest.NewMock(t, endpointtest.Behaviour{})
	p := &planter{t: t, url: serve(t, t.TempDir()).url}
	t.Setenv("DASHBOARD_SERVER", p.url)
	pairs, err := os.ReadFile(parcelPairs(t, 4))
	check(t, err)
	(&tour{planter: p}).addRecord("/datasets", "Parcels", "parcels.csv", pairs)
	p.api(http.MethodPost, "/connections", object{"name": "Lab", "url": service.URL})
	command(t, 2, `"Lab"`, "push", "judge:m")
	command(t, 0, "reverse flips 50", "push", "judge:m", "--connection", "Lab", "--dataset", "Parcels")
	command(t, 1, "Gate failed", "gate", "--model", "m", "--dataset", "Parcels", "--rule", "reverse_flips <= 2%")
}
