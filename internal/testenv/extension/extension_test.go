package extension

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/server"
	"parascope/internal/store"
	"parascope/internal/store/storetest"
	"parascope/internal/testenv"
)

var check = testenv.Check

// installation is a server on a data directory, started as `dashboard serve` starts it.
type installation struct {
	*server.Server
	t    *testing.T
	stop func()
}

func start(t *testing.T, dir string) installation {
	data, err := store.Open(t.Context(), dir, storetest.Options(t, dir))
	check(t, err)
	config := server.Config{Catalog: runs.NewCatalog(data), Intake: &intake.Intake{}, Log: slog.New(slog.DiscardHandler)}
	check(t, config.Catalog.Upgrade(t.Context(), config.Log))
	config.Queue, err = evaluator.NewQueue(config.Catalog, scorer.Config{}, config.Log, evaluator.Options{})
	check(t, err)
	check(t, config.Queue.Start(t.Context()))
	handler, err := server.New(config)
	check(t, err)
	stop := sync.OnceFunc(func() {
		handler.Close()
		check(t, config.Queue.Stop(context.Background()))
		check(t, data.Close())
	})
	t.Cleanup(stop)
	return installation{handler, t, stop}
}

// ask sends a GET, or a POST where there is a body, and wants each text in the answer.
func (in installation) ask(path, body string, wanted ...string) string {
	in.t.Helper()
	request := httptest.NewRequest(http.MethodGet, "http://127.0.0.1"+path, nil)
	if body != "" {
		request = httptest.NewRequest(http.MethodPost, "http://127.0.0.1"+path, strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
	}
	request.RemoteAddr = "127.0.0.1:1"
	answer := httptest.NewRecorder()
	in.ServeHTTP(answer, request)
	if answer.Code >= http.StatusInternalServerError {
		in.t.Fatalf("%s: status %d", path, answer.Code)
	}
	for _, text := range wanted {
		if !strings.Contains(answer.Body.String(), text) {
			in.t.Errorf("%s lacks %q in %.600s", path, text, answer.Body)
		}
	}
	return answer.Body.String()
}

func (in installation) addVersion(source string) (id string) {
	check(in.t, in.Catalog.Change(in.t.Context(), func(tx runs.Tx) error {
		version, err := tx.CreateVersion(firstWord, runs.NewVersion{Name: "First word", Source: source})
		id = version.ID
		return err
	}))
	return id
}

func (in installation) startRun(version, data string, shouts int) string {
	var run struct{ ID string }
	request := fmt.Sprintf(`{"model": %q, "dataset": %q, "conditions": {"shouts": %d, "tests": 0}}`, version, data, shouts)
	check(in.t, json.Unmarshal([]byte(in.ask("/api/v1/runs", request, `"id"`)), &run))
	return run.ID
}

func (in installation) await(id string, reached func(*runs.Run) bool) *runs.Run {
	in.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		run, err := in.Catalog.FindRun(in.t.Context(), id)
		if check(in.t, err); reached(run) {
			return run
		}
		if !run.Status.Active() || time.Now().After(deadline) {
			in.t.Fatalf("the run is %s at %+v: %s", run.Status, run.Done, run.Error)
		}
	}
}

func done(run *runs.Run) bool { return run.Status == runs.Done }

// gates has 20 pairs of 40 sentences. Every fourth pair begins with one word, and is the only paraphrase.
func gates() *dataset.Dataset {
	data := &dataset.Dataset{Parts: []dataset.Part{{Name: "gates", Pairs: 20}}}
	for i := range int32(20) {
		first, label := "Which", dataset.NotParaphrase
		if i%4 == 0 {
			first, label = "Where", dataset.Paraphrase
		}
		data.Sentences = append(data.Sentences, fmt.Sprint("Where is gate ", i), fmt.Sprint(first, " hall has gate ", i))
		data.Pairs = append(data.Pairs, dataset.Pair{A: 2 * i, B: 2*i + 1, Label: label})
	}
	return data
}

func TestANewConditionScorerAndMetricNeedNoOtherChange(t *testing.T) {
	const inputs, plenty = 2*20 + 40 + 40, 1000 // both orders, identical pairs and shouts
	dir := t.TempDir()
	in := start(t, dir)
	data, err := in.Catalog.CreateDataset(t.Context(), runs.DatasetDetails{Name: "Gates"}, "test", gates())
	check(t, err)
	folded, exact := in.addVersion("first:folded"), in.addVersion("first:exact")
	ending = "!"
	allowance.Store(plenty)
	calm := in.await(in.startRun(folded, data.ID, 1), done).ID

	// Stored and resumed: the run keeps its cases, though the generator changes while the server is down.
	allowance.Store(3 * shardSize)
	deaf := in.startRun(exact, data.ID, 1)
	in.await(deaf, func(run *runs.Run) bool { return run.Done.Inputs == 3*shardSize })
	in.stop()
	ending = "?"
	addTopScores()
	allowance.Store(plenty)
	in = start(t, dir)
	if run := in.await(deaf, done); run.Total.Inputs != inputs || plenty-allowance.Load() != inputs-3*shardSize {
		t.Errorf("the resumed run scored %d of its %d inputs", plenty-allowance.Load(), run.Total.Inputs)
	}
	api := "/api/v1/runs/" + deaf
	in.ask(api, "", `"conditions":{"shouts":1}`, `"shout_rejected":{"value":1,`, `"top_scores":{"value":0.25,`)
	in.ask(api+"?threshold=0.2", "", `"shout_rejected":{"value":0,`)
	in.ask(api+"/shouts?outcome=shout_rejected&q=GATE+19!", "", `"text":"WHERE IS GATE 19!"`, `"total":2`)
	in.ask(api+"/shouts?outcome=shout_rejected&scores=bow", "", `"total":0`)

	// The run that finished before the metric was added has it too.
	in.ask("/api/v1/runs/"+calm, "", `"shout_rejected":{"value":0,`, `"top_scores":{"value":0.25,`)
	in.ask("/api/v1/runs?q=top_scores=25%25", "", `"total":2}`)
	if list := in.ask("/api/v1/runs?sort=shout_rejected", ""); strings.Index(list, calm) > strings.Index(list, deaf) {
		t.Errorf("the run with the fewest rejected shouts is not first: %s", list)
	}
	in.ask("/api/v1/datasets/"+data.ID+"/leaderboard?figure=top_scores", "", calm, deaf)

	t.Run("compared", func(t *testing.T) {
		in := in.on(t)
		var answer struct {
			Runs []struct {
				Differences map[string]struct {
					Value   float64
					Verdict string
				}
			}
		}
		check(t, json.Unmarshal([]byte(in.ask("/api/v1/compare?run="+calm+"&run="+deaf, "")), &answer))
		differences := answer.Runs[1].Differences
		if got := fmt.Sprint(differences["shout_rejected"],
			differences["top_scores"]); got != "{1 worse} {0 no clear difference}" {
			t.Errorf("the differences are %s", got)
		}
		in.ask("/compare?run="+calm+"&run="+deaf, "", "is worse than First word v1 on shout rejected",
			`data-figure="top_scores"`)
	})
	t.Run("gated", func(t *testing.T) {
		in := in.on(t)
		in.ask(api+"/gate", `{"rules": ["top_scores <= 25%"]}`, `"passed":true`)
		in.ask(api+"/gate", `{"rules": ["shout_rejected <= 20%"]}`, `"passed":false`, "40 of 40")
		in.ask(api+"/gate", `{"rules": ["shout_rejected no worse than previous by more than 1%"]}`,
			"The loss is clearly more")
	})
	t.Run("exported", func(t *testing.T) {
		in := in.on(t)
		in.ask(api+"/tables", "", ",shouts", ",shout_rejected,1,", ",top_scores,0.25,")
		in.ask(api+"/tables?format=tex", "", "Shouting", "Shout rejected & \\raggedleft 100.00",
			"Top scores & \\raggedleft 25.00")
		in.ask(api+"/report", "", "Capitals confuse it in 40 of 40 shouts", "WHERE IS GATE 0!")
		in.ask("/api/v1/datasets/"+data.ID+"/inputs?shouts=1&format=csv", "", "Where is gate 7,WHERE IS GATE 7?")
	})
	t.Run("shown", func(t *testing.T) {
		in := in.on(t)
		in.ask("/runs/"+deaf, "", "Capitals confuse it", `data-figure="top_scores"`, "1 shout for each sentence",
			"/shouts?outcome=shout_rejected", "--model first:exact", "--shouts 1")
		in.ask("/runs/"+deaf+"/shouts", "", "40 shouts, the lowest score first", "WHERE IS GATE 0!")
		in.ask("/runs/new", "", `name="shouts"`, "Reads one word")
		in.ask("/runs?column=top_scores", "", "Top scores", "25.00")
		in.ask("/results", "", "Shouting", "Shout rejected")
	})
	t.Run("reused only for equal text", func(t *testing.T) {
		in := in.on(t)
		again := in.await(in.startRun(exact, data.ID, 1), done)
		if again.ReusedInputs != inputs-40 {
			t.Errorf("reused %d scores, want all but those of the 40 new shouts", again.ReusedInputs)
		}
		in.ask("/api/v1/compare?run="+deaf+"&run="+again.ID, "", `"shout_rejected":"the runs were given different cases"`)
	})
	t.Run("left out", func(t *testing.T) {
		in := in.on(t)
		plain := in.await(in.startRun(exact, data.ID, 0), done).ID
		if page := in.ask("/runs/"+plain, ""); strings.Contains(page, "Shout") {
			t.Error("a run without the condition shows it")
		}
		in.ask("/api/v1/runs/"+plain+"/gate", `{"rules": ["shout_rejected <= 20%"]}`, "start the run with --shouts")
	})
}

func (in installation) on(t *testing.T) installation {
	in.t = t
	return in
}
