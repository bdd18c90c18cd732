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
	return append([]string{*program, "worker", "--name", name, "--data-dir", cache, "--device", "cpu", "--threads", "1", "--scoring-nice", "0"}, flags...)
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
	Shards  int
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
	model, pairs := tinyModel(t, "bert-cross"), madeUpPairs(1, 200, 12_000)
	submit := func(s *server) string {
		return s.create(startRun(s.create(upload("/models", "tiny", model)), s.create(upload("/datasets", "pairs", pairs))))
	}
	storage := append(sharedStorage(t), "--lease", "3s")
	hire := func(name string) *server { return startWorker(t, workerCommand(name, t.TempDir(), storage...)...) }

	early := hire("early")
	await(t, "the worker to wait for a server", func() bool { return strings.Contains(early.log(), "msg=waiting") })
	s := serve(t, t.TempDir(), append(storage, "--no-scoring")...)
	s.awaitWorkers("early")
	early.stop()
	id := submit(s)
	for _, path := range []string{"/runs/" + id, "/queue", "/api/v1/runs/" + id} {
		if !strings.Contains(s.do(get(path)), "No worker is running") {
			t.Errorf("%s does not say why the run waits", path)
		}
	}

	// With its scoring process frozen, the victim holds shards that nobody else will score while it lives.
	victim := hire("victim")
	await(t, "the first shard", func() bool { return s.run(id).Progress.Done > 0 })
	frozen := victim.children()[0]
	check(t, syscall.Kill(frozen, syscall.SIGSTOP))
	others := []*server{hire("a"), hire("b")}
	s.awaitWorkers("a", "b", "victim")
	await(t, "another worker to score", func() bool { live := s.workers(); return len(live) == 3 && live[0].Shards+live[1].Shards > 0 })
	if page := s.do(get("/queue")); !slices.Contains(s.workers()[2].Scoring, id) || !strings.Contains(page, "victim") || !strings.Contains(page, "1 CPU core") {
		t.Errorf("the workers are %+v, and the Queue page is\n%s", s.workers(), page)
	}
	if run := s.run(id); run.Status != "running" || run.Progress.Done == run.Progress.Total {
		t.Fatalf("the run is not midway: %+v", run)
	}
	check(t, syscall.Kill(victim.process.Process.Pid, syscall.SIGKILL))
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
	command(t, 2, "--no-scoring leaves runs to workers, which need PostgreSQL", "serve", "--listen", "127.0.0.1:0", "--data-dir", dir, "--no-scoring")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a command that was refused made a data directory")
	}
}
