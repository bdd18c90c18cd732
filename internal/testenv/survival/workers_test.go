//go:build linux

package survival

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"parascope/internal/testenv/services"
)

func sharedStorage(t testing.TB) []string {
	return []string{"--database", services.Postgres(t), "--blobs", services.Bucket(t)}
}

func workerCommand(name, cache string, flags ...string) []string {
	return append([]string{
		*program, "worker", "--name", name, "--data-dir", cache, "--device", "cpu", "--threads", "1", "--scoring-nice", "0",
	}, flags...)
}

// startWorker returns a process that has all of a server's methods but those for requests.
func startWorker(t testing.TB, args ...string) *server {
	t.Helper()
	w := &server{t: t, process: exec.Command(args[0], args[1:]...), logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(w.logFile)
	check(t, err)
	defer log.Close()
	w.process.Stderr = log
	check(t, w.process.Start())
	t.Cleanup(func() {
		if w.kill(); t.Failed() {
			t.Log(w.log())
		}
	})
	return w
}

type liveWorker struct {
	Name    string
	Scoring []string
}

func (s *server) workers() []liveWorker {
	var list struct{ Workers []liveWorker }
	s.read(get("/api/v1/workers"), &list)
	return list.Workers
}

func (s *server) awaitWorkers(names ...string) {
	s.t.Helper()
	await(s.t, "the workers to be "+strings.Join(names, ", "), func() bool {
		return slices.EqualFunc(s.workers(), names, func(worker liveWorker, name string) bool { return worker.Name == name })
	})
}

func TestWorkersWithOneKilledGiveTheScoresOfOneAlone(t *testing.T) {
	model, pairs := tinyModel(t, "bert-cross"), madeUpPairs(1, 200, 20_000)
	submit := func(s *server) string {
		return s.create(startRun(s.create(upload("/models", "tiny", model)), s.create(upload("/datasets", "pairs", pairs))))
	}
	storage := sharedStorage(t)
	hire := func(name, lease string) *server {
		return startWorker(t, append(workerCommand(name, t.TempDir(), storage...), "--lease", lease)...)
	}
	signal := func(signal syscall.Signal, workers ...*server) {
		for _, worker := range workers {
			check(t, worker.process.Process.Signal(signal))
		}
	}

	early := hire("early", "1h")
	await(t, "the worker to wait for a server", func() bool { return strings.Contains(early.log(), "msg=waiting") })
	s := serve(t, t.TempDir(), append(storage, "--no-scoring", "--lease", "5s")...)
	s.awaitWorkers("early")
	early.stop()
	waiting := s.create(startRun("bow", s.create(upload("/datasets", "few", madeUpPairs(1, 10, 10)))))
	for _, path := range []string{"/runs/" + waiting, "/queue", "/api/v1/runs/" + waiting} {
		if !strings.Contains(s.do(get(path)), "No worker is running") {
			t.Errorf("%s does not say why the run waits", path)
		}
	}
	s.do(post("/api/v1/runs/"+waiting+"/cancel", nil))
	others, victim := []*server{hire("a", "1h"), hire("b", "1h")}, hire("victim", "5s")
	s.awaitWorkers("a", "b", "victim")
	for _, worker := range others {
		await(t, "a worker to be ready", func() bool { return strings.Contains(worker.log(), "msg=working") })
	}

	// The victim begins alone. With its scoring process frozen, it holds shards that nobody else will
	// score while it lives.
	signal(syscall.SIGSTOP, others...)
	id := submit(s)
	await(t, "the first shard", func() bool { return s.run(id).Progress.Done > 0 })
	frozen := victim.children()[0]
	check(t, syscall.Kill(frozen, syscall.SIGSTOP))
	before := s.run(id).Progress.Done
	signal(syscall.SIGCONT, others...)
	await(t, "another worker to score", func() bool {
		return len(others[0].children())+len(others[1].children()) > 0 && s.run(id).Progress.Done > before
	})
	await(t, "the victim to say what it scores", func() bool {
		return slices.ContainsFunc(s.workers(), func(worker liveWorker) bool {
			return worker.Name == "victim" && slices.Contains(worker.Scoring, id)
		})
	})
	if page := s.do(get("/queue")); !strings.Contains(page, "victim") || !strings.Contains(page, "1 CPU core") {
		t.Errorf("the workers are %+v, and the Queue page is\n%s", s.workers(), page)
	}
	if run := s.run(id); run.Status != "running" || run.Progress.Done == run.Progress.Total {
		t.Fatalf("the run is not midway: %+v", run)
	}
	signal(syscall.SIGKILL, victim)
	_ = syscall.Kill(frozen, syscall.SIGKILL) // it may have gone with its parent

	shared := s.scores(id)
	s.awaitWorkers("a", "b")
	alone := serve(t, t.TempDir())
	if want := alone.scores(submit(alone)); shared != want {
		t.Error("the scores differ from those of one process alone")
	}
	for _, worker := range others {
		await(t, "the model to be freed", func() bool { return len(worker.children()) == 0 })
		if worker.stop(); strings.Contains(worker.log(), services.Password) {
			t.Errorf("the password is in the log:\n%s", worker.log())
		}
	}
	if live := s.workers(); len(live) > 0 || !strings.Contains(s.log(), "worker=victim") {
		t.Errorf("%+v are left, and the server logged: %s", live, s.troubles())
	}
}

func TestWorkersAreRefusedWithoutPostgreSQL(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	command(t, 2, "PostgreSQL database: name it with --database", "worker", "--data-dir", dir)
	command(t, 2, "--no-scoring leaves runs to workers, which need PostgreSQL", "serve", "--listen", "127.0.0.1:0",
		"--data-dir", dir, "--no-scoring")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a command that was refused made a data directory")
	}
}
