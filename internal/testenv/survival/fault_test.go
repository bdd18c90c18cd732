//go:build linux

package survival

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"parascope/internal/testenv"
)

var faultSeed = flag.Uint64("seed", 1, "the seed of the moments at which processes are killed")

func TestKillsAt20Moments(t *testing.T) { killAtRandom(t, 20) }

func TestKillsAt100Moments(t *testing.T) {
	testenv.Long(t)
	killAtRandom(t, 100)
}

// ordeal is a server that is being killed, and all that it has been sent and has acknowledged.
type ordeal struct {
	*server
	dir    string
	models []files

	mu           sync.Mutex
	sent         map[string]files  // by name
	acknowledged map[string]string // names by id
	runs         map[string][2]string
	current      string // the run of a real model that is under way

	brokenUploads                                 atomic.Int64
	amidUploads, amidRuns, amidScores, childKills int
}

// killAtRandom kills the server, its scoring processes or both, while datasets and models arrive and a model scores.
func killAtRandom(t *testing.T, moments int) {
	o := &ordeal{
		dir: t.TempDir(), models: []files{tinyModel(t, "bert-cross"), tinyModel(t, "bert-bi")},
		sent: map[string]files{}, acknowledged: map[string]string{}, runs: map[string][2]string{},
	}
	o.server = serve(t, o.dir)
	// Moments are fractions of what things take here, so that they land alike on a slow machine and a fast one.
	began := time.Now()
	o.keepScoring()
	o.scores(o.current)
	span, random := time.Since(began)/2, rand.New(rand.NewPCG(*faultSeed, 0))

	for moment := range moments {
		o.keepScoring()
		// Every fourth moment follows some progress and kills the server, so that no run uses up its tries.
		victim := []string{"server", "child", "child", "both"}[random.IntN(4)]
		if moment%4 == 0 {
			before := o.run(o.current).Progress.Done
			await(t, "progress", func() bool { run := o.run(o.current); return run.Progress.Done > before || !run.active() })
			o.keepScoring()
			victim = "server"
		}
		o.strike(victim, time.Duration(random.Float64()*random.Float64()*float64(span)))
	}
	t.Logf("%d moments: the server died %d times amid uploads (%d were cut off) and %d times amid a run (%d with part of "+
		"its scores stored); "+
		"scoring processes died %d times amid a run", moments, o.amidUploads, o.brokenUploads.Load(), o.amidRuns,
		o.amidScores, o.childKills)
	if min(o.amidUploads, o.amidRuns) < moments/4 || min(o.amidScores, o.childKills) < moments/10 {
		t.Error("too few of the kills landed")
	}
	o.compareWithUndisturbed(serve(t, t.TempDir()))

	o.stop()
	command(t, 0, "with every file that it names\n", "doctor", "--data-dir", o.dir)
	if left, _ := os.ReadDir(filepath.Join(o.dir, "tmp")); len(left) > 0 {
		t.Errorf("left in tmp: %v", left)
	}
}

func (o *ordeal) strike(victim string, delay time.Duration) {
	var (
		uploaders sync.WaitGroup
		over      atomic.Bool
	)
	keep := func(send func() error) {
		for !over.Load() {
			err := send()
			if err != nil && (victim == "child" || statusOf(err) != http.StatusOK) {
				o.t.Errorf("killing the %s: %v", victim, err)
			}
			if err != nil {
				return
			}
		}
	}
	if victim != "server" {
		await(o.t, "a scoring process", func() bool { o.keepScoring(); return len(o.children()) > 0 })
	}
	uploaders.Go(func() { keep(o.addAndRunDataset) })
	uploaders.Go(func() { keep(func() error { _, err := o.addModel(); return err }) })
	time.Sleep(delay)
	run, children := o.run(o.current), o.children()
	over.Store(true)

	if victim != "server" {
		for _, child := range children {
			if syscall.Kill(child, syscall.SIGKILL) == nil && run.active() && child == children[0] {
				o.childKills++
			}
		}
	}
	if victim == "child" {
		uploaders.Wait()
		return
	}
	broken := o.brokenUploads.Load()
	o.kill()
	uploaders.Wait()
	for _, child := range children {
		await(o.t, "a scoring process to follow its server", func() bool { return parentOf(child) == 0 })
	}
	if o.brokenUploads.Load() > broken {
		o.amidUploads++
	}
	o.server = serve(o.t, o.dir)
	if after := o.run(o.current); after.Progress.Done < run.Progress.Done {
		o.t.Errorf("the run went back from %+v to %+v", run.Progress, after.Progress)
	} else if after.active() {
		o.amidRuns++
		o.amidScores += min(after.Progress.Done, 1)
	}
}

// send uploads what is made from a number that no other upload has.
func (o *ordeal) send(collection string, content func(number int) files) (id string, err error) {
	o.mu.Lock()
	name, made := fmt.Sprint(collection, " ", len(o.sent)), content(len(o.sent))
	o.sent[name] = made
	o.mu.Unlock()
	if id, err = o.tryCreate(upload("/"+collection, name, made)); err != nil {
		if !strings.Contains(err.Error(), "connection refused") {
			o.brokenUploads.Add(1)
		}
		return "", err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.acknowledged[id] = name
	return id, nil
}

// addModel sends files of their own every time, so that each upload stores a folder and no run reuses scores.
func (o *ordeal) addModel() (string, error) {
	return o.send("models", func(number int) files {
		model := maps.Clone(o.models[number%len(o.models)])
		model["config.json"] = fmt.Sprintf(`{"upload": %d,`, number) + model["config.json"][1:]
		return model
	})
}

func (o *ordeal) addAndRunDataset() error {
	id, err := o.send("datasets", func(number int) files { return madeUpPairs(uint64(number), 200, 2000) })
	if err == nil && id[0] < 'c' { // about one in four
		_, err = o.start("bow", id)
	}
	return err
}

func (o *ordeal) start(model, dataset string) (string, error) {
	id, err := o.tryCreate(startRun(model, dataset))
	if err == nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.runs[id] = [2]string{model, dataset}
	}
	return id, err
}

// keepScoring starts a run of several shards, unless the last is still under way.
func (o *ordeal) keepScoring() {
	if o.current != "" && o.run(o.current).active() {
		return
	}
	model, err := o.addModel()
	check(o.t, err)
	dataset, err := o.send("datasets", func(number int) files { return madeUpPairs(uint64(number), 200, 6000) })
	check(o.t, err)
	o.current, err = o.start(model, dataset)
	check(o.t, err)
}

func (o *ordeal) compareWithUndisturbed(calm *server) {
	stored := map[string]bool{}
	// What was stored without an answer must be whole too.
	for _, dataset := range o.list("datasets") {
		stored[dataset.ID] = true
		var got strings.Builder
		got.WriteString("sentence1\tsentence2\tlabel\n")
		for _, row := range readCSV(o.t, o.do(get("/api/v1/datasets/"+dataset.ID+"/pairs")))[1:] {
			got.WriteString(strings.Join(row[:3], "\t") + "\n")
		}
		if got.String() != o.sent[dataset.Name]["pairs.tsv"] {
			o.t.Errorf("%s is not what was sent", dataset.Name)
		}
	}
	var versions struct {
		Versions []struct {
			record
			Model record
		}
	}
	o.read(get("/api/v1/models?limit=1000"), &versions)
	for _, version := range versions.Versions {
		if stored[version.ID] = true; version.ID != "bow" &&
			!maps.Equal(readFiles(o.t, filepath.Join(o.dir, "models", version.Hash)), o.sent[version.Model.Name]) {
			o.t.Errorf("%s is not what was sent", version.Model.Name)
		}
	}
	for id, name := range o.acknowledged {
		if !stored[id] {
			o.t.Errorf("%s was acknowledged, and is gone", name)
		}
	}

	again := func(id string) string {
		name, known := o.acknowledged[id]
		if !known {
			return id // bow
		}
		return calm.create(upload("/"+strings.Fields(name)[0], name, o.sent[name]))
	}
	for id, of := range o.runs {
		if o.scores(id) != calm.scores(calm.create(startRun(again(of[0]), again(of[1])))) {
			o.t.Errorf("the run %s of %v has other scores than an undisturbed one", id, of)
		}
	}
	for _, run := range o.list("runs") {
		o.scores(run.ID)
	}
	o.t.Logf("%d acknowledged uploads are whole, and %d runs have the undisturbed scores",
		len(o.acknowledged), len(o.runs))
}
