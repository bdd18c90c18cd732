//go:build linux

package survival

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// server is `dashboard serve` in a process of its own.
type server struct {
	t                   testing.TB
	url, token, logFile string
	process             *exec.Cmd

	// Only a stranger, who sends one request at a time, has these.
	cookies  http.CookieJar
	location string
}

func serveCommand(dir string, flags ...string) []string {
	return append([]string{*program, "serve", "--listen", "127.0.0.1:0", "--data-dir", dir, "--device", "cpu"}, flags...)
}

// serve scores on one core, which makes the shards small.
func serve(t testing.TB, dir string, flags ...string) *server {
	t.Helper()
	return launch(t, serveCommand(dir, append(flags, "--threads", "1")...)...)
}

func launch(t testing.TB, args ...string) *server {
	t.Helper()
	s := &server{t: t, process: exec.Command(args[0], args[1:]...), logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(s.logFile)
	check(t, err)
	defer log.Close()
	// Other packages' tests run alongside, and scoring would give way to all of them.
	s.process.Env = append(os.Environ(), "DASHBOARD_SCORING_NICE=0", "DASHBOARD_TRUST_LOOPBACK=true")
	s.process.Stderr = log
	stdout, err := s.process.StdoutPipe()
	check(t, err)
	check(t, s.process.Start())
	t.Cleanup(func() {
		if s.kill(); t.Failed() && s.troubles() != "" {
			t.Log(s.troubles())
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the server did not start: %s", s.log())
	}
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Parascope is at "))
	return s
}

func (s *server) log() string {
	text, err := os.ReadFile(s.logFile)
	check(s.t, err)
	return string(text)
}

// troubles returns the warnings and errors in the log.
func (s *server) troubles() string {
	return strings.Join(regexp.MustCompile(`.* level=(WARN|ERROR) .*`).FindAllString(s.log(), 50), "\n")
}

func (s *server) kill() {
	_ = s.process.Process.Kill() // both fail if it has ended already
	_ = s.process.Wait()
}

func (s *server) stop() {
	s.t.Helper()
	check(s.t, s.process.Process.Signal(syscall.SIGTERM))
	if err := s.process.Wait(); err != nil {
		s.t.Fatalf("%v: %s", err, s.log())
	}
}

// children returns the ids of the processes that the server has started and that still run.
func (s *server) children() (ids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil && parentOf(id) == s.process.Process.Pid {
			ids = append(ids, id)
		}
	}
	return ids
}

// parentOf returns 0 for a process that has ended.
func parentOf(id int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	var state string
	if _, err := fmt.Sscan(string(stat[strings.LastIndex(string(stat), ")")+1:]), &state, &parent); err != nil ||
		state == "Z" {
		return 0
	}
	return parent
}

func (s *server) do(r request) string {
	s.t.Helper()
	text, err := s.try(r)
	check(s.t, err)
	return text
}

func (s *server) create(r request) string {
	s.t.Helper()
	id, err := s.tryCreate(r)
	check(s.t, err)
	return id
}

func (s *server) read(r request, into any) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.do(r)), into))
}

// record is the little that these tests read of a dataset, a version, a run or a study.
type record struct {
	ID, Name, Hash, Status, Error string
	Progress                      struct{ Done, Total int }
}

func (r record) active() bool { return r.Status == "queued" || r.Status == "running" }

// list returns every record of a collection.
func (s *server) list(collection string) (all []record) {
	s.t.Helper()
	for {
		var page struct{ Datasets, Versions, Runs, Studies []record }
		s.read(get(fmt.Sprintf("/api/v1/%s?limit=1000&offset=%d", collection, len(all))), &page)
		records := slices.Concat(page.Datasets, page.Versions, page.Runs, page.Studies)
		if all = append(all, records...); len(records) < 1000 {
			return all
		}
	}
}

func (s *server) run(id string) (run record) {
	s.t.Helper()
	s.read(get("/api/v1/runs/"+id), &run)
	return run
}

func (s *server) awaitEnd(id string) (run record) {
	s.t.Helper()
	await(s.t, "the run "+id, func() bool { run = s.run(id); return !run.active() })
	return run
}

// scores waits for a run, and returns its pairs with every digit of their scores.
func (s *server) scores(id string) string {
	s.t.Helper()
	if run := s.awaitEnd(id); run.Status != "done" {
		s.t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	return s.do(get("/api/v1/runs/" + id + "/scores"))
}
