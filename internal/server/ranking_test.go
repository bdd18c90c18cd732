package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/server/api"
	"parascope/internal/server/site"
	"parascope/internal/store/storetest"
)

// addQueries adds 30 queries, each with a paraphrase and a non-paraphrase.
func (s *testSite) addQueries() string {
	text := "sentence1,sentence2,label\n"
	for i := range 30 {
		text += fmt.Sprintf("zebra %[1]d query,zebra %[1]d same,1\n<i>zebra</i> %[1]d other,zebra %[1]d query,0\n", i)
	}
	return s.upload("/api/v1/datasets", files{"secret-folder.csv": text + "a broken zebra line\n"}, "name", "Queries",
		"skip_bad_rows", "true").id()
}

// scoring is a model of those queries. Accuracy sees otherFirst, and ranking sees queryFirst.
type scoring struct{ same, otherFirst, queryFirst float64 }

var (
	shy      = scoring{0.4, 0.3, 0.3} // half right, and always in the right order
	lopsided = scoring{0.8, 0.1, 0.9} // always right, and always in the wrong order
)

// addScored uploads a model's scores, with a spread of them for strangers.
func (s *testSite) addScored(datasetID string, strangers int, model scoring, fields ...string) api.RunAnswer {
	scores := "id,score\n"
	for i, line := range strings.Split(strings.TrimSpace(
		s.get(fmt.Sprintf("/api/v1/datasets/%s/inputs?format=jsonl&strangers=%d", datasetID, strangers)).body), "\n") {
		var input struct{ ID, Sentence1, Sentence2 string }
		check(s.t, json.Unmarshal([]byte(line), &input))
		a, b := strings.Fields(input.Sentence1), strings.Fields(input.Sentence2)
		score := float64(i%20) / 20
		switch kinds := a[2] + b[2]; {
		case input.Sentence1 == input.Sentence2:
			score = 0.85
		case a[1] != b[1] || !strings.Contains(kinds, "query"):
		case strings.Contains(kinds, "same"):
			score = model.same
		case a[2] == "query":
			score = model.queryFirst
		default:
			score = model.otherFirst
		}
		scores += fmt.Sprintf("%s,%g\n", input.ID, score)
	}
	var run api.RunAnswer
	s.upload("/api/v1/datasets/"+datasetID+"/scores", files{"s.csv": scores},
		append(fields, "strangers", fmt.Sprint(strangers), "threshold", "0.5")...).want(http.StatusCreated).into(&run)
	return run
}

func TestTheRankingFindingSaysWhatItRestsOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	many := s.addScored(s.addQueries(), 0, shy, "name", "Shy")
	s.get("/runs/"+many.ID).want(http.StatusOK, "a paraphrase comes first for 100.00% of 30 queries;").lacks("too few")
	one := s.addTable("One", "", "It rains.,It rains now.,1", "It rains.,Bob sings.,0")
	s.get("/runs/"+s.finishRun("bow", one)).want(http.StatusOK, "100.00% of 1 query. That is too few queries to judge by.")
}

func TestTheLeaderboardSaysWhereRankingDisagrees(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.addQueries()
	board := "/datasets/" + data + "/leaderboard"
	s.addScored(data, 0, shy, "name", "Shy")
	s.addScored(data, 0, scoring{0.4, 0.6, 0.6}, "name", "Backward")
	s.get(board+"?figure=mrr").want(http.StatusOK, "Shy v1 is clearly first", "30 of 90 queries qualify").
		lacks("disagrees")

	accurate := s.addScored(data, 0, lopsided, "name", "Lopsided")
	example := "Lopsided v1 is ahead of Shy v1 on accuracy (100.00 against 50.00), but behind on "
	s.get(board).want(http.StatusOK, "order by pairwise accuracy, MRR, MAP, nDCG and P@1.",
		example+"pairwise accuracy (0.00 against 100.00)")
	s.get(site.APIRoot+board+"?figure=mrr").want(http.StatusOK, example+"MRR (50.00 against 100.00)", `"strangers":0`)
	s.get(board + "?figure=f1").want(http.StatusOK).lacks("disagrees")

	// A newer run with strangers takes no place among those without, and has a board of its own.
	s.addScored(data, 2, lopsided, "model", accurate.ModelID)
	s.get(board+"?figure=mrr").want(http.StatusOK, accurate.ID, "2 strangers")
	s.get(board+"?figure=mrr&strangers=2").
		want(http.StatusOK, "Only Lopsided v1 has been run here with 2 strangers", "2 versions").lacks(accurate.ID)
	s.get(board+"?strangers=two").want(http.StatusUnprocessableEntity, "no number of strangers")
}

func TestComparisonsAndGatesKeepToTheSameStrangers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.addQueries()
	first := s.addScored(data, 0, shy, "name", "M")
	second := s.addScored(data, 0, lopsided, "name", "M")
	s.get(site.CompareLink(first.ID, second.ID)).want(http.StatusOK,
		"M v2 is worse than M v1 on pairwise accuracy, MRR, MAP, nDCG, P@1 and self first.", "30 of 90 queries qualify")
	s.get(site.APIRoot+"/compare/tables?format=md&run="+first.ID+"&run="+second.ID).
		want(http.StatusOK, "Ranking", "−50.00", "30 of 90 queries qualify")
	s.get(site.APIRoot+"/runs/"+second.ID+"/tables").
		want(http.StatusOK, "p_holm,verdict,threshold_source", "M v2,Queries,0.5,mrr,0.5,")
	s.get("/runs/"+second.ID+"/ranking?against="+first.ID).want(http.StatusOK, "was 100.00", "was 1<")

	with := s.addScored(data, 2, lopsided, "model", second.ModelID)
	s.get(site.CompareLink(first.ID, with.ID)).
		want(http.StatusOK, "M v2 is better than M v1 on accuracy", "not compared on ranking", "Score again with 2 strangers")
	s.get(site.APIRoot+"/runs/"+with.ID+"/ranking?against="+first.ID).want(http.StatusUnprocessableEntity, "2 and 0")
	s.get(site.APIRoot+"/runs/"+with.ID+"/tables").want(http.StatusOK, "verdict,strangers,")

	gate := func(run api.RunAnswer, rule string) reply {
		return s.postJSON(site.APIRoot+"/runs/"+run.ID+"/gate", api.GateRequest{Rules: []string{rule}})
	}
	const relative = "mrr no worse than previous by more than 5 points"
	gate(with, relative).want(http.StatusConflict, "no finished run on Queries with 2 strangers")
	gate(with, "map no worse than run "+first.ID+" by more than 5 points").
		want(http.StatusUnprocessableEntity, "differ in their strangers")
	gate(with, "accuracy no worse than previous by more than 5 points").want(http.StatusOK, `"passed":true`)
	s.addScored(data, 2, lopsided, "model", first.ModelID)
	gate(with, relative).want(http.StatusOK, `"passed":true`, "2 strangers for each query")
	gate(second, relative).want(http.StatusOK, `"passed":false`, "50.00% against 100.00%")
	gate(first, "p_at_1 >= 100%").want(http.StatusOK, `"passed":true`, "qualifying queries: 30")
	gate(first, "p@1 >= 90%").want(http.StatusUnprocessableEntity, "did you mean p_at_1")
	gate(first, "stranger_accepted <= 1%").want(http.StatusUnprocessableEntity, "--strangers")
}

func TestStrangersLeadToTheirExamples(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.addScored(s.addQueries(), 3, lopsided)
	address := "/runs/" + run.ID
	for _, threshold := range []string{"", "0.7"} {
		page := s.get(site.Link(address, nil, "threshold", threshold)).body
		links := regexp.MustCompile(`href="([^"]+/strangers\?[^"]+)">(?:(\d+)</a>|[\d.]+</a>\s*<span `+
			`class="sub"><span>[^<]*</span> <span>(\d+) of 270)`).FindAllStringSubmatch(page, -1)
		for _, cell := range links { // of both histograms, and of both shares
			var found api.StrangerPage
			if s.get(site.APIRoot + html.UnescapeString(cell[1])).want(http.StatusOK).
				into(&found); fmt.Sprint(found.Total) != cell[2]+cell[3] {
				t.Errorf("%s opens %d strangers, not %s", cell[1], found.Total, cell[2]+cell[3])
			}
		}
		if len(links) < 30 {
			t.Errorf("found only %d links to strangers", len(links))
		}
	}
	s.get(address+"/strangers?outcome=stranger_over_identical&q=other").want(http.StatusOK, "0.9500", "&lt;i&gt;zebra").
		lacks("<i>zebra")
	s.get(address+"/strangers?outcome=wrong").want(http.StatusOK, "stranger_accepted")

	var query explore.QueryDetail
	s.get(site.APIRoot + address + "/ranking/1").want(http.StatusOK).into(&query)
	kinds := map[metrics.SeriesKey]int{}
	for i, candidate := range query.Candidates {
		if kinds[candidate.Kind]++; i > 0 && candidate.Score > query.Candidates[i-1].Score {
			t.Errorf("the candidates are out of order: %+v", query.Candidates)
		}
	}
	if want := (map[metrics.SeriesKey]int{"paraphrase": 1, "non_paraphrase": 1, "stranger": 3}); query.Sentence !=
		"zebra 0 query" || !reflect.DeepEqual(kinds, want) {
		t.Errorf("%q has %v, want %v", query.Sentence, kinds, want)
	}
	var list explore.QueryPage
	s.get(site.APIRoot + address + "/ranking?figure=ndcg").want(http.StatusOK).into(&list)
	if !slices.IsSortedFunc(list.Rows, func(a, b explore.QueryRow) int {
		return cmp.Compare(a.Values[metrics.NDCG], b.Values[metrics.NDCG])
	}) || list.Total != 60 {
		t.Errorf("%d queries, want 60 with the worst first: %+v", list.Total, list.Rows)
	}
	s.get(address+"/ranking?query=91").want(http.StatusOK, "numbered from 1 to 90")
	s.get(address+"/ranking?figure=f1").want(http.StatusOK, "pairwise_accuracy")
	s.get(address+"/ranking?scores=bow&q=7+query").want(http.StatusOK, "bag of words", "3 queries")
}

func TestBadNumbersOfStrangersAreExplained(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.addPairs("Shops")
	s.postJSON(site.APIRoot+"/runs", api.RunRequest{Model: "bow", Dataset: data, Strangers: -1}).
		want(http.StatusUnprocessableEntity, "0 for none")
	s.postForm("/runs", url.Values{"model": {"bow"}, "dataset": {data}, "strangers": {"2.5"}}).
		want(http.StatusUnprocessableEntity, "a whole one", `value="2.5"`)
	s.settle(s.postForm("/runs", url.Values{"model": {"bow"}, "dataset": {data}, "strangers": {"50"}}).path).
		want(http.StatusOK, "too small for 50 strangers each", "It can give every sentence 6.", "0 of 48", "--strangers 50")

	inputs := strings.ReplaceAll(s.get(site.APIRoot+"/datasets/"+data+"/inputs?strangers=2").body, "null", "0.5")
	s.upload(site.APIRoot+"/datasets/"+data+"/scores", files{"s.jsonl": inputs}).
		want(http.StatusUnprocessableEntity, "with 2 strangers for each sentence, not 0")
}

// The release stored the same records, less the keys that are taken out here.
func TestRunsOlderThanRankingGetIt(t *testing.T) {
	storetest.NeedsSQLite(t, "its JSON functions make the old runs")
	t.Parallel()
	s := newSite(t)
	data := s.addQueries()
	first, second := s.addScored(data, 0, shy).ID, s.addScored(data, 0, lopsided).ID
	paths := []string{"/runs/" + first, "/runs/" + second +
		"?threshold=0.7", site.CompareLink(first, second), "/runs?sort=mrr&q=self_first<1"}
	var want []string
	for _, path := range paths {
		want = append(want, s.get(site.APIRoot+path).want(http.StatusOK, `"mrr":{`).body)
	}

	without := func(column string, objects ...string) string {
		for _, object := range objects {
			column += fmt.Sprintf(", '$%s.ranking'", object)
			for _, key := range metrics.In(metrics.RankingTable).Keys() {
				column += fmt.Sprintf(", '$%[1]s.metrics.%[2]s', '$%[1]s.differences.%[2]s', '$%[1]s.undefined.%[2]s'", object, key)
			}
		}
		return "json_remove(" + column + ")"
	}
	_, err := s.Catalog.Store().WriterSQL.ExecContext(t.Context(),
		"DELETE FROM figures WHERE metric IN ('"+strings.ReplaceAll(metrics.In(metrics.RankingTable).String(), ", ", "', '")+
			"'); UPDATE runs SET summary = "+without("summary", ".model", ".baseline")+
			"; UPDATE reports SET report = "+without("report", "", ".baseline")+"; UPDATE comparisons SET comparison = "+
			without("comparison", ""))
	check(t, err)
	check(t, s.Catalog.Upgrade(t.Context(), slog.Default()))
	for i, path := range paths {
		if got := s.get(site.APIRoot + path).body; got != want[i] {
			t.Errorf("%s gives\n%s\nwant\n%s", path, got, want[i])
		}
	}
}

func TestSharedPagesStandAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	data := s.addQueries()
	version := s.upload(site.APIRoot+"/models", folderFiles(t, modeltest.Tiny(t, "bert-cross"), "secret-folder/"), "name",
		"Tiny").id()
	run := s.postJSON(site.APIRoot+"/runs", api.RunRequest{Model: version, Dataset: data, Strangers: 2}).id()
	s.settle("/runs/"+run).want(http.StatusOK, "secret-folder")
	s.patch(site.APIRoot+"/runs/"+run, runs.RunUpdate{Notes: new("see secret-folder for zebra 1")}).want(http.StatusOK)
	ids := []string{run, s.addScored(data, 2, lopsided, "name", "Same").ID, s.addScored(data, 0, shy, "name", "Other").ID}

	for name, show := range map[string]func(*gin.Context, bool) error{
		"run": func(c *gin.Context, sentences bool) error {
			return s.runPages.ShowShared(c, auth.Shared{RunIDs: []string{run}, Sentences: sentences})
		},
		"comparison": func(c *gin.Context, sentences bool) error {
			return s.runPages.ShowSharedComparison(c, ids, sentences)
		},
	} {
		for _, sentences := range []bool{false, true} {
			answer := httptest.NewRecorder()
			c, _ := gin.CreateTestContext(answer)
			c.Request = httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/s/key", nil)
			check(t, show(c, sentences))
			page, _, _ := strings.Cut(answer.Body.String(), "<script>")
			reply{t: t, status: answer.Code, path: name, body: page}.want(http.StatusOK, "Pairwise accuracy",
				"Stranger accepted", "data-chart").
				lacks("secret-folder", `href="/`, `src="`, "<form", "/runs", "/api/", data)
			if strings.Contains(page, "zebra") != sentences {
				t.Errorf("the %s quotes the dataset: %t, want %t", name, !sentences, sentences)
			}
		}
	}
}
