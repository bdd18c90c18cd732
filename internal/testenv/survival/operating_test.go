//go:build linux

package survival

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestSIGTERMLetsAnUploadFinishAndLeavesNothingRunning(t *testing.T) {
	dir := t.TempDir()
	s := serve(t, dir, "--log-format", "json")
	command(t, 2, "another server is using the data directory", serveCommand(dir)[1:]...)
	run := s.create(startRun(s.create(upload("/models", "tiny", tinyModel(t, "bert-cross"))),
		s.create(upload("/datasets", "long", madeUpPairs(1, 200, 8000)))))
	await(t, "the scoring process", func() bool { return len(s.children()) > 0 })
	child := s.children()[0]
	check(t, syscall.Kill(child, syscall.SIGSTOP)) // so that the run is still under way, and hangs at that

	late, answered := upload("/datasets", "late", madeUpPairs(2, 200, 50)), make(chan error)
	body, sender := io.Pipe()
	go func() { _, err := s.tryWith(late, body); answered <- err }()
	_, err := sender.Write(late.body[:len(late.body)-100])
	check(t, err)
	await(t, "the upload", func() bool { arriving, _ := os.ReadDir(filepath.Join(dir, "tmp")); return len(arriving) > 0 })
	check(t, s.process.Process.Signal(syscall.SIGTERM))
	await(t, "the stop", func() bool { return strings.Contains(s.log(), `"msg":"stopping"`) })
	_, err = sender.Write(late.body[len(late.body)-100:])
	check(t, errors.Join(err, sender.Close(), <-answered, s.process.Wait()))

	for line := range strings.Lines(s.log()) {
		var entry struct{ Level string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Level != "INFO" {
			t.Errorf("logged %s", line)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "parascope.db-*")); len(left) > 0 || parentOf(child) != 0 {
		t.Errorf("left %v, or the scoring process", left)
	}
	s = serve(t, dir, "--log-level", "warn")
	if s.scores(run); len(s.list("datasets")) != 2 || s.log() != "" {
		t.Errorf("datasets %v, log %s", s.list("datasets"), s.log())
	}
}

func TestAModelOverALimitFailsItsOwnRunWithTheReason(t *testing.T) {
	dir := t.TempDir()
	s := serve(t, dir)
	model, pairs := s.create(upload("/models", "tiny", tinyModel(t, "bert-cross"))),
		s.create(upload("/datasets", "pairs", madeUpPairs(1, 50, 50)))
	var failed string
	for flag, value := range map[string]string{
		"--max-model-memory": "1MiB", "--load-timeout": "1ns", "--shard-timeout": "1ns",
	} {
		s.stop()
		s = serve(t, dir, flag, value)
		failed = s.create(startRun(model, pairs))
		if run := s.awaitEnd(failed); run.Status != "failed" || !strings.Contains(run.Error, "after 2 tries") ||
			!strings.Contains(run.Error, "raise "+flag) {
			t.Errorf("%s: %+v", flag, run)
		}
		s.scores(s.create(startRun("bow", pairs)))
		if !strings.Contains(s.do(get("/metrics")), "parascope_scoring_process_deaths_total 2\n") {
			t.Errorf("%s: the deaths are not counted", flag)
		}
	}
	s.stop()
	s = serve(t, dir)
	s.do(post("/api/v1/runs/"+failed+"/retry", nil))
	s.scores(failed)
}

// needTool skips, also in CI, where a sandbox may refuse what the tool does.
func needTool(t *testing.T, args ...string) {
	if output, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
		t.Skipf("%s does not work here: %v %s", args[0], err, output)
	}
}

func TestARealFullDiskFailsOnlyWhatNeedsRoom(t *testing.T) {
	dir := t.TempDir()
	needTool(t, "unshare", "-Urm", "mount", "-t", "tmpfs", "small", dir)
	s := launch(t, append([]string{
		"unshare", "-Urm", "sh", "-c", `mount -t tmpfs -o size=12m small "$0" && exec "$@"`, dir,
	}, serveCommand(dir)...)...)
	inside := fmt.Sprintf("/proc/%d/root%s", s.process.Process.Pid, dir)
	pairs := s.create(upload("/datasets", "pairs", madeUpPairs(1, 200, 100)))
	done := s.create(startRun("bow", pairs))
	want := s.scores(done)
	wantFull := func(r request) {
		t.Helper()
		if text, err := s.try(r); statusOf(err) != http.StatusInsufficientStorage || !strings.Contains(text, "is full") {
			t.Errorf("%s %s: %v", r.method, r.path, err)
		}
	}
	wantFull(upload("/datasets", "huge", madeUpPairs(2, 200, 150_000)))
	long := s.create(startRun("bow", s.create(upload("/datasets", "long", madeUpPairs(3, 200, 20_000)))))

	ballast := filepath.Join(inside, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 12<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	edit := withJSON(http.MethodPatch, "/api/v1/runs/"+done, map[string]any{"notes": strings.Repeat("x", 19_000)})
	await(t, "the database's log to fill", func() bool { _, err := s.try(edit); return err != nil })
	wantFull(edit)
	wantFull(upload("/datasets", "refused", madeUpPairs(4, 200, 100)))
	if s.do(get("/healthz")); s.scores(done) != want || !strings.Contains(s.do(get("/system")), "nearly full") {
		t.Error("reading has suffered, or the system page does not warn")
	}

	check(t, os.Remove(ballast))
	s.do(edit)
	if run := s.awaitEnd(long); run.Status == "failed" {
		if !strings.Contains(run.Error, "was full") {
			t.Errorf("error = %q", run.Error)
		}
		s.do(post("/api/v1/runs/"+long+"/retry", nil))
	}
	s.scores(long)
	s.scores(s.create(startRun("bow", s.create(upload("/datasets", "refused", madeUpPairs(4, 200, 100))))))
	if stored, _ := filepath.Glob(filepath.Join(inside, "*", "*")); len(stored) != 3 {
		t.Errorf("three datasets left %v", stored)
	}
	s.stop()
}

// The store's own test cannot see into SQLite, so this one watches the system calls.
func TestTheCommitIsSyncedBeforeTheAnswerIsSent(t *testing.T) {
	needTool(t, "strace", "-o", os.DevNull, "true")
	trace := filepath.Join(t.TempDir(), "trace")
	s := launch(t, append([]string{
		"strace", "-f", "-y", "-o", trace, "-e", "trace=write,pwrite64,fsync,fdatasync,/^rename",
	}, serveCommand(t.TempDir())...)...)
	traced := s.children()[0]
	id, err := s.tryCreate(upload("/datasets", "pairs", madeUpPairs(1, 50, 50)))
	check(t, errors.Join(err, syscall.Kill(traced, syscall.SIGTERM), s.process.Wait()))
	calls, err := os.ReadFile(trace)
	check(t, err)
	calls = calls[:regexp.MustCompile(`HTTP/1.1 201|$`).FindIndex(calls)[0]]
	for _, call := range []string{
		`write\(\d+<.*/tmp/\d+/` + id, `fsync\(\d+<.*/tmp/\d+/` + id, `rename.*/datasets/` + id, `fsync\(\d+<.*/datasets>`,
		`pwrite64\(\d+<.*-wal>`, `f(data)?sync\(\d+<.*-wal>`, `write\(\d+<(socket|TCP).*"$`,
	} {
		found := regexp.MustCompile(call).FindIndex(calls)
		if found == nil {
			t.Fatalf("no %s follows before the answer:\n%s", call, calls)
		}
		calls = calls[found[1]:]
	}
}

func TestDoctorFindsFaultsAndChangesNothing(t *testing.T) {
	needRuntime(t)
	dir := filepath.Join(t.TempDir(), "data")
	doctor := func(status int, text string, flags ...string) string {
		t.Helper()
		return command(t, status, text, append([]string{"doctor", "--data-dir", dir}, flags...)...)
	}
	doctor(0, "holds no parascope.db yet")
	if _, err := os.Stat(dir); err == nil {
		t.Error("doctor made the data directory")
	}
	s := serve(t, dir)
	pairs := s.create(upload("/datasets", "pairs", madeUpPairs(1, 50, 50)))
	doctor(0, "a server is using it")
	for _, end := range []func(){func() { s.kill() }, func() { serve(t, dir).stop() }} {
		end()
		before := readFiles(t, dir)
		var found struct {
			OK     bool
			Checks []struct{ Name, Status string }
		}
		check(t, json.Unmarshal([]byte(doctor(0, "loads and computes", "--json")), &found))
		after := readFiles(t, dir)
		after["parascope.db-shm"], before["parascope.db-shm"] = "", "" // SQLite's index of its log, which any reader rebuilds
		if !found.OK || len(found.Checks) != 6 || !maps.Equal(after, before) {
			t.Errorf("%+v, or the files changed", found)
		}
	}

	doctor(2, "failed: runtime", "--ort-lib", filepath.Join(dir, "lock"))
	check(t, os.Remove(filepath.Join(dir, "datasets", pairs)))
	doctor(2, "has lost (datasets/"+pairs)
	check(t, os.Truncate(filepath.Join(dir, "parascope.db"), 20_000))
	doctor(2, "failed: database")
}
