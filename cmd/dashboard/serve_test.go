package main

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// served is `dashboard serve` in a process of its own.
type served struct {
	t        *testing.T
	url, key string
	process  *exec.Cmd
	stdout   *bufio.Reader // after the line with the address
}

// serve asks for no key, unless a flag says --trust-loopback=false.
func serve(t *testing.T, dataDir string, flags ...string) *served {
	t.Helper()
	process := exec.Command("dashboard",
		append([]string{"serve", "--trust-loopback", "--listen", "127.0.0.1:0", "--data-dir", dataDir}, flags...)...)
	process.Stderr = t.Output()
	stdout, err := process.StdoutPipe()
	check(t, err)
	check(t, process.Start())
	s := &served{t: t, process: process, stdout: bufio.NewReader(stdout)}
	t.Cleanup(func() { _ = s.stop(os.Kill) })
	line, err := s.stdout.ReadString('\n')
	check(t, err)
	s.url, s.key, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "Parascope is at ")), "/?key=")
	return s
}

// setupLink reads on to the link that makes the first admin.
func (s *served) setupLink() string {
	s.t.Helper()
	for {
		line, err := s.stdout.ReadString('\n')
		if check(s.t, err); strings.Contains(line, "/join/") {
			return strings.TrimSpace(line)
		}
	}
}

func (s *served) stop(signal os.Signal) error {
	if err := s.process.Process.Signal(signal); err != nil {
		return err
	}
	return s.process.Wait()
}

func (s *served) getJSON(path string, into any) {
	s.t.Helper()
	response, err := http.Get(s.url + "/api/v1" + path)
	check(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s", path, response.Status)
	}
	check(s.t, json.NewDecoder(response.Body).Decode(into))
}
