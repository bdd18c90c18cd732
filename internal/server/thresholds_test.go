package server

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"parascope/internal/auth"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model/hub"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/api"
	"parascope/internal/testenv"
)

// simulated is a dataset of 600 pairs with a column named kind, which simulated models score by its labels.
type simulated struct {
	*testSite
	id, name string
}

const simulatedPairs = 600

func (s *testSite) addSimulated(name string) simulated {
	table := "sentence1,sentence2,label,kind\n"
	for i := range simulatedPairs {
		table += fmt.Sprintf("%s asks %d,%[1]s answers %d,%d,%s\n", name, i, i%2, []string{"negation", "plain", "plain"}[i%3])
	}
	return simulated{s, s.upload("/api/v1/datasets", files{"pairs.csv": table}, "name", name).id(), name}
}

// upload sends the original order alone, by text. The scores of the two labels lie this far apart, around a centre,
// with noise of 0.02. Those of the negations are all too high by the bias.
func (d simulated) upload(centre, apart, bias float64, fields ...string) (run api.RunAnswer) {
	random, table := rand.New(rand.NewPCG(uint64(len(d.name)), 1)), "sentence1,sentence2,score\n"
	for i := range simulatedPairs {
		score := centre + apart*(float64(i%2)-0.5) + 0.02*random.NormFloat64()
		if i%3 == 0 {
			score += bias
		}
		table += fmt.Sprintf("%s asks %d,%[1]s answers %d,%g\n", d.name, i, score)
	}
	d.testSite.upload("/api/v1/datasets/"+d.id+"/scores", files{"s.csv": table}, append(fields, "name", "mine")...).
		want(http.StatusCreated).into(&run)
	return run
}

func (s *testSite) gate(runID string, rules ...string) reply {
	return s.postJSON("/api/v1/runs/"+runID+"/gate", api.GateRequest{Rules: rules})
}

const passed, failed = `"passed":true,"outcomes"`, `"passed":false,"outcomes"`

func TestEveryViewOfARunSaysWhereItsThresholdCameFrom(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	run, other := data.upload(0.85, 0.06, 0), data.upload(0.85, 0.06, 0.01)
	if run.Source != threshold.ThesePairs || math.Abs(*run.Threshold-0.85) > 0.01 ||
		run.HeldOut[metrics.Accuracy].Value < 0.9 {
		t.Fatalf("threshold %v from %s", *run.Threshold, run.Source)
	}
	both := "?run=" + run.ID + "&run=" + other.ID
	for _, path := range []string{
		"/runs", "/runs/" + run.ID, "/runs/" + run.ID + "/slices", "/runs/" + run.ID + "/gate", "/results", "/compare" + both,
		"/datasets/" + data.id + "/leaderboard?figure=accuracy", "/models/" + run.ModelID + "/history",
		"/api/v1/runs/" + run.ID + "/report", "/api/v1/runs/" + run.ID + "/tables?format=md",
		"/api/v1/compare/tables" + both + "&format=tex", "/api/v1/results/tables?format=md",
	} {
		s.get(path).want(http.StatusOK, "fitted on these pairs", "Test")
	}
	s.get("/api/v1/results/tables?format=csv").want(http.StatusOK, ",these-pairs,")
	s.get("/api/v1/results/tables?format=md").want(http.StatusOK, "### Ranking", "held out")
	s.get("/api/v1/runs/"+other.ID+"/report").want(http.StatusOK, "Against the previous version", "Where it goes wrong").
		lacks(`href="/runs`)
	s.get("/runs/"+other.ID).want(http.StatusOK, "Accuracy, held out</dt>", " from v1</span>")
	s.get("/compare"+both).want(http.StatusOK, `id="forest"`).lacks("ZgotmplZ")
	s.get("/runs/" + run.ID).lacks("Tested on the kind of data")
	s.gate(run.ID, "accuracy >= 90%").want(http.StatusOK, passed, "held-out accuracy", `"threshold_source":"these-pairs"`)
}

func TestEveryPageOpensWithoutAThresholdOrSomeScores(t *testing.T) {
	s := newSite(t)
	labelled := s.addSimulated("Labelled")
	logits, verdicts := labelled.upload(-3, 8, 0), labelled.upload(0.85, 0.06, 0)
	bare := s.upload("/api/v1/datasets", files{"bare.csv": "sentence1,sentence2\nA cat.,A dog.\nA hat.,A cap.\n"}).id()
	var none api.RunAnswer
	s.upload("/api/v1/datasets/"+bare+"/scores", files{"s.csv": "sentence1,sentence2,score\nA cat.,A dog.,0.7\nA hat.,A cap.,0.9\n"}).
		want(http.StatusCreated, `"threshold":null`, `"threshold_source":"none"`, "has no reversed pairs").
		into(&none)
	embedded := s.finishRun(s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "bert-bi"), "tiny/")).id(), bare)
	s.get("/api/v1/runs/"+embedded).want(http.StatusOK, `"threshold":null`, `"reverse_flips":{"value":0,`,
		`"identical_rejected":{"value":0,`)
	if math.Abs(*logits.Threshold+3) > 0.1 || logits.Scale != (metrics.Scale{Low: -8, High: 2}) {
		t.Errorf("threshold %v on the scale %v", *logits.Threshold, logits.Scale)
	}
	for _, id := range []string{logits.ID, none.ID, embedded} {
		for _, tab := range []string{"", "/examples", "/slices", "/threshold", "/audit", "/gate"} {
			s.get("/runs/"+id+tab).want(http.StatusOK, "</html>").lacks("NaN")
		}
		for _, part := range []string{"", "/examples", "/slices", "/remedies", "/audit", "/scores", "/candidates?format=jsonl", "/tables"} {
			s.get("/api/v1/runs/" + id + part).want(http.StatusOK).lacks("NaN")
		}
	}
	s.get("/runs/"+logits.ID+"/ranking").want(http.StatusOK, "needs the scores of reversed")
	s.get("/api/v1/runs/"+logits.ID+"?threshold=-7.5").
		want(http.StatusOK, `"threshold_source":"given"`).
		lacks(`"held_out":{`)
	s.get("/api/v1/runs/"+embedded+"/examples?outcome=reverse_flips").
		want(http.StatusUnprocessableEntity, "give a threshold")
	s.get("/api/v1/runs/"+logits.ID+"/examples?score_above=-7.5&score_to=-3").want(http.StatusOK, `"total":300`)
	s.get("/compare?run="+logits.ID+"&run="+verdicts.ID).want(http.StatusOK, "</html>").lacks("NaN", "Flips now")
	s.get("/compare?run="+none.ID+"&run="+embedded).want(http.StatusOK, "</html>").lacks("NaN")
	s.get("/").want(http.StatusOK, "</html>")
}

func TestEachVersionIsFittedOnTheDevelopmentSet(t *testing.T) {
	s := newSite(t)
	development, test := s.addSimulated("Development"), s.addSimulated("Test")
	first := development.upload(0.8, 0.08, 0)
	s.postForm("/models/"+first.ModelID+"/shipping", url.Values{"development": {development.id}, "target": {"precision>=95%"}}).
		want(http.StatusOK, "fitted on Development for precision &gt;= 95%", "like share of paraphrases")

	early := test.upload(0.6, 0.08, 0)
	s.gate(early.ID, "precision >= 95%").want(http.StatusUnprocessableEntity, "no finished run on its development set")
	tuned := development.upload(0.6, 0.08, 0, "model", early.ModelID)
	s.gate(early.ID, "precision >= 95%").want(http.StatusOK, passed, `"threshold_source":"development"`)
	var file runs.OperatingPointFile
	s.get("/api/v1/models/" + early.ModelID + "/operating-point").want(http.StatusOK).into(&file)
	later := test.upload(0.6, 0.08, 0, "model", early.ModelID)
	if math.Abs(file.Threshold-0.6) > 0.04 || *later.Threshold != file.Threshold || later.Source != threshold.Development {
		t.Errorf("the file has %+v, and the run %v", file, later.Point())
	}
	barely := fmt.Sprintf("precision >= %.4f", tuned.Metrics[metrics.Precision].Value-0.001)
	s.gate(tuned.ID, barely).want(http.StatusOK, failed, "the whole interval must hold")

	s.patch("/api/v1/models/"+early.ModelID, runs.VersionUpdate{Target: new("precision >= 99.9%")}).want(http.StatusOK)
	s.gate(later.ID, "recall >= 1%").want(http.StatusUnprocessableEntity, "The best that can be promised", "needs about")
	s.send(http.MethodDelete, "/api/v1/datasets/"+development.id, "", nil).
		want(http.StatusConflict, "development set of mine")
}

func TestARunWaitsForItsDevelopmentRun(t *testing.T) {
	s := newSite(t)
	development, test := s.addSample(), s.addPairs("Test")
	version := s.upload("/api/v1/models", folderFiles(t, modeltest.Tiny(t, "bert-cross"), "tiny/")).id()
	s.patch("/api/v1/models/"+version, runs.VersionUpdate{Development: &development}).want(http.StatusOK)
	for range 2 {
		s.get("/api/v1/runs/"+s.finishRun(version, test)).
			want(http.StatusOK, `"threshold_source":"development"`, `"threshold_chosen_on":"Sample"`)
	}
	s.get("/api/v1/runs?dataset="+development).want(http.StatusOK, `"total":1}`)
	fit := s.postJSON("/api/v1/runs", api.RunRequest{Model: "bow", Dataset: development, Threshold: "fit"}).id()
	s.settle("/runs/"+fit).want(http.StatusOK, "fitted on these pairs", "--threshold fit")
}

func TestAGateJudgesWhatWouldShip(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	old, fresh := data.upload(0.8, 0.08, 0), data.upload(0.7, 0.04, 0)
	const relative = "accuracy no worse than previous by more than 2 points"
	s.gate(fresh.ID, relative).want(http.StatusOK, failed)
	trial := data.upload(0.8, 0.08, 0, "model", old.ModelID, "threshold", "0.1")
	s.gate(fresh.ID, relative).want(http.StatusOK, failed)
	s.gate(trial.ID, "accuracy >= 90%").want(http.StatusOK, failed)
	s.postJSON("/api/v1/runs/"+trial.ID+"/gate", api.GateRequest{Rules: []string{"accuracy >= 90%"}, OfVersion: true}).
		want(http.StatusOK, passed)

	s.get("/runs/"+old.ID+"/gate").want(http.StatusOK, "v1 passes")
	s.postForm("/runs/"+old.ID+"/threshold?threshold=0.2", nil).want(http.StatusOK)
	s.get("/runs/"+old.ID+"/gate").want(http.StatusOK, "v1 fails", "threshold 0.2, kept with the version")
	s.get("/runs/"+old.ID).want(http.StatusOK, "would now ship with threshold 0.2")
	s.gate(fresh.ID, relative).want(http.StatusOK, passed)
}

func TestNoRuleHidesAnotherOrComparesAVersionWithItself(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	first, second, third := data.upload(0.8, 0.2, 0), data.upload(0.8, 0.02, 0), data.upload(0.8, 0.08, 0.06)
	s.gate(third.ID, "reverse_flips <= 1%", "accuracy on kind=plain >= 90%", "accuracy on Kind=negation >= 80%",
		"recall at precision 99% >= 1%", "f1 on kind=other >= 1%").
		want(http.StatusUnprocessableEntity, `"unchecked":true`, `plain >= 90%","passed":true`, `negation >= 80%","passed":false`,
			"of 200;", `>= 1%","passed":true`, `has no slice \"other\"`)
	s.gate(third.ID, "f1 no worse than v3 by more than 1%").want(http.StatusUnprocessableEntity, "against itself")

	const rule = "accuracy no worse than baseline by more than 2 points"
	ship := func(run api.RunAnswer) {
		s.postForm("/models/"+run.ModelID+"/shipping", url.Values{"shipped": {"true"}}).
			want(http.StatusOK, `id="shipped"`, ">baseline<")
	}
	ship(first)
	s.gate(first.ID, rule).want(http.StatusUnprocessableEntity, "nothing was checked")
	s.gate(first.ID, rule, "f1 >= 90%").want(http.StatusOK, passed, `"skipped":true`)
	s.gate(second.ID, rule).want(http.StatusOK, failed)
	ship(third)
	s.gate(third.ID, rule).want(http.StatusOK, failed, "set against v1, which it replaced")
}

func TestOneVerdictCoversEveryTestSet(t *testing.T) {
	s := newSite(t)
	easy, hard := s.addSimulated("Easy"), s.addSimulated("Harder")
	first := easy.upload(0.8, 0.08, 0)
	hard.upload(0.8, 0.08, 0, "model", first.ModelID)
	second := easy.upload(0.8, 0.2, 0).ModelID
	s.patch("/api/v1/models/"+second, runs.VersionUpdate{Rules: &[]string{"accuracy >= 90%"}}).want(http.StatusOK)
	for _, step := range []struct {
		apart float64
		want  string
	}{{0, "1 of 2 rules cannot be checked"}, {0.02, "fails 1 of 2 rules on 2 test sets"}, {0.2, "passes 2 of 2 rules"}} {
		if step.apart > 0 {
			hard.upload(0.8, step.apart, 0, "model", second)
		}
		var verdict analysis.VersionGate
		if s.get("/api/v1/models/"+second+"/gate").
			want(http.StatusOK, step.want).
			into(&verdict); verdict.Passed != (step.apart == 0.2) {
			t.Errorf("verdict = %+v", verdict)
		}
		s.get("/models/"+second+"/shipping").want(http.StatusOK, step.want)
	}
}

func TestNobodyLosesKeptRules(t *testing.T) {
	s := newSite(t)
	run := s.addSimulated("Test").upload(0.8, 0.08, 0)
	keep := func(revision, rules string) reply {
		return s.postForm("/runs/"+run.ID+"/gate", url.Values{"revision": {revision}, "rules": {rules}})
	}
	keep("0",
		"# agreed in May\r\nf1 >= 80% # not less").want(http.StatusOK, "# agreed in May\nf1 &gt;= 80% # not less</textarea>")
	keep(
		"0",
		"recall >= 70%",
	).want(http.StatusConflict, "omebody changed the rules", `id="theirs"`, "70%</textarea>", `name="revision" value="1"`)
	s.get("/runs/"+run.ID+"/gate?revision=0&rules=f1>0").want(http.StatusOK, `name="revision" value="0"`)
	keep("1", " \n# nothing").want(http.StatusUnprocessableEntity, "nothing was changed")
	s.get("/api/v1/models/"+run.ModelID).want(http.StatusOK, `"rules":["f1 >= 80%"]`)
	keep("1", "recall >= 70%").want(http.StatusOK, `id="restore-1"`)
	var history api.RuleHistory
	s.get("/api/v1/models/" + run.ModelID + "/rules").into(&history)
	keep("2", history.Revisions[1].Text).want(http.StatusOK, "# not less</textarea>", "Revision 3")
}

func TestAShareHoldsWhatWasShown(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	old, fresh := data.upload(0.8, 0.08, 0), data.upload(0.8, 0.04, 0)
	s.get("/runs/"+old.ID+"?threshold=0.83").want(http.StatusOK, "/shares/new?run="+old.ID+"&amp;threshold=0.83")
	form := s.formOn("/shares/new?run=" + old.ID + "&threshold=0.83")
	link := strings.TrimPrefix(s.secret(s.postForm("/shares", form)), s.url)
	s.get(link).want(http.StatusOK, "Threshold 0.83, as given").lacks("held out")

	page := s.get(s.shareLink(auth.Shared{RunIDs: []string{old.ID, fresh.ID}, Sentences: true})).want(http.StatusOK)
	if quoted := strings.Count(page.body, "asks<"); quoted == 0 || quoted > 10 {
		t.Errorf("a comparison that shows up to 10 pairs holds %d", quoted)
	}
}

func TestALeakOutlivesItsTrainingSet(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	training := s.upload("/api/v1/datasets", files{"train.csv": "sentence1,sentence2,label\nTest asks 1,Test answers 1,1\nA b.,C d.,0\n"}).
		id()
	run := data.upload(0.8, 0.08, 0)
	check(t, s.Catalog.SetTrainingSet(t.Context(), run.ModelID, training))
	const leak = "The figures may flatter it."
	s.get("/delete?dataset="+training).want(http.StatusOK, "mine v1 on Test", leak)
	s.postForm("/delete?dataset="+training, nil).want(http.StatusOK)
	for _, page := range []reply{s.get("/runs/" + run.ID), s.get("/runs/" + run.ID + "/audit"), s.gate(run.ID, "f1 > 0")} {
		page.want(http.StatusOK, leak, "has since been deleted")
	}
}

// The expected figures are from sentence-transformers and scikit-learn, by reference/thresholds.py.
func TestDefaultsAgreeWithACarefulAnalysisOfRealModels(t *testing.T) {
	text, err := os.ReadFile(testenv.SharedFile(t, "qqp/new_dev.tsv"))
	check(t, err)
	expected, err := os.ReadFile("testdata/qqp_models.jsonl")
	check(t, err)
	lines := strings.Split(string(text), "\n")[1:301]
	s := newSite(t, func(c *Config) { c.Intake.Hub = hub.FromEnv() })
	var pairs, nonsense strings.Builder
	pairTable, scoreTable := csv.NewWriter(&pairs), csv.NewWriter(&nonsense)
	check(t, errors.Join(pairTable.Write([]string{"sentence1", "sentence2", "label"}),
		scoreTable.Write([]string{"sentence1", "sentence2", "score"})))
	for _, line := range lines {
		cells := strings.Split(line, "\t")
		a, b := strings.TrimSpace(cells[3]), strings.TrimSpace(cells[4])
		sum := sha256.Sum256([]byte(a + "\n" + b))
		score := fmt.Sprint(float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32))
		check(t, errors.Join(pairTable.Write([]string{a, b, cells[5]}), scoreTable.Write([]string{a, b, score})))
	}
	pairTable.Flush()
	scoreTable.Flush()
	dataset := s.upload("/api/v1/datasets", files{"qqp.csv": pairs.String()}).id()

	var order []string
	for line := range strings.Lines(string(expected)) {
		var want struct {
			Name             string
			AveragePrecision float64 `json:"average_precision"`
			Accuracy         float64
			Useful           bool `json:"beats_majority"`
		}
		check(t, json.Unmarshal([]byte(line), &want))
		var id string
		if want.Name == "nonsense" {
			id = s.upload("/api/v1/datasets/"+dataset+"/scores", files{"nonsense.csv": nonsense.String()}).id()
		} else {
			hubtest.Model(t, want.Name) // which skips the test where there is no hub
			id = s.finishRun(s.upload("/api/v1/models", nil, "source", "hf:"+want.Name).id(), dataset)
		}
		var run api.RunAnswer
		s.get("/api/v1/runs/" + id).into(&run)
		if got := run.Summary; math.Abs(got.Metrics[metrics.AveragePrecision].Value-want.AveragePrecision) > 1e-4 ||
			math.Abs(got.Fair(metrics.Accuracy).Value-want.Accuracy) > 1e-9 {
			t.Errorf("%+v, but got %v and %v", want, got.Metrics[metrics.AveragePrecision], got.Fair(metrics.Accuracy))
		}
		useful := strings.Contains(s.get("/runs/"+id+"/gate").body, `<li class="pass"><b>accuracy beats the commoner label`)
		if useful != want.Useful {
			t.Errorf("%+v, but the suggested gate says %v", want, useful)
		}
		order = append(order, id)
		if strings.Contains(want.Name, "e5") { // which accepts nearly everything at 0.5
			s.get("/runs/"+id+"/gate").want(http.StatusOK, "passes 3 of 3 rules")
			s.postForm("/runs/"+id+"/threshold?threshold=0.5", nil)
			s.get("/runs/"+id+"/gate").want(http.StatusOK, "fails 2 of 3 rules")
			s.get("/runs/"+id+"?threshold=0.5").
				want(http.StatusOK, `class="headline">At this threshold the model accepts nearly everything`)
		}
	}
	var board struct {
		Places []struct{ Run struct{ ID string } }
	}
	s.get("/api/v1/datasets/"+dataset+"/leaderboard").want(http.StatusOK, `"figure":"average_precision"`).into(&board)
	for place, id := range order {
		if len(board.Places) != len(order) || board.Places[place].Run.ID != id {
			t.Fatalf("the leaderboard is %+v, want %v", board, order)
		}
	}
}

// A comparison, its lists of pairs and a gate must all tell of one difference, which no fit has flattered.
func TestAComparisonTestsHeldOutVerdicts(t *testing.T) {
	s := newSite(t)
	data := s.addSimulated("Test")
	base, other := data.upload(0.85, 0.01, 0), data.upload(0.85, 0.012, 0.01)
	difference := func(figures func(api.RunAnswer) map[metrics.Key]*metrics.Figure) float64 {
		return figures(other)[metrics.Accuracy].Value - figures(base)[metrics.Accuracy].Value
	}
	want := difference(func(run api.RunAnswer) map[metrics.Key]*metrics.Figure { return run.HeldOut })
	flattered := difference(func(run api.RunAnswer) map[metrics.Key]*metrics.Figure { return run.Metrics })
	if math.Abs(want-flattered) < 0.002 {
		t.Fatalf("the held-out difference, %g, cannot be told from the flattered one, %g", want, flattered)
	}
	all, err := analysis.New(s.Catalog).Compare(t.Context(), []string{base.ID, other.ID})
	check(t, err)
	got := all[1].Tests.Differences[metrics.Accuracy]
	if math.Abs(got.Value-want) > 1e-12 {
		t.Errorf("the difference is %g, want %g", got.Value, want)
	}
	both := "?run=" + base.ID + "&run=" + other.ID
	shown := "&#43;" + report.Percent(want)
	page := s.get("/compare"+both).want(http.StatusOK, shown).lacks("flatters")
	for outcome, count := range map[string]int{"fixed": *got.Fixed, "broken": *got.Broken} {
		s.get("/api/v1/runs/"+other.ID+"/examples?against="+base.ID+"&outcome="+outcome).
			want(http.StatusOK, fmt.Sprintf(`"total":%d`, count))
		page.want(http.StatusOK, fmt.Sprintf(`outcome=%s">%d</a>`, outcome, count))
	}
	s.get("/api/v1/compare/tables"+both+"&format=md").
		want(http.StatusOK, report.Points(want), "between the held-out figures")
	s.get("/runs/"+other.ID).want(http.StatusOK, shown+" from v1")
	s.gate(other.ID, "accuracy no worse than previous by more than 1 point").want(http.StatusOK, report.Percent(want))
}
