package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"parascope/internal/runs/intake"
	"parascope/internal/server/client"
)

// statusLine shows progress on standard error: redrawn in place on a terminal, and now and then in a log.
type statusLine struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	drawn    bool
	next     time.Time
}

func newStatusLine(out io.Writer) *statusLine {
	s := &statusLine{out: out, next: time.Now().Add(time.Second)} // quick work shows nothing
	file, isFile := out.(*os.File)
	s.terminal = isFile && term.IsTerminal(int(file.Fd()))
	return s
}

// withStatus runs a command with a status line, which it clears at the end.
func withStatus(run func(context.Context, io.Writer, *statusLine) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		status := newStatusLine(cmd.ErrOrStderr())
		defer status.clear()
		return run(cmd.Context(), cmd.OutOrStdout(), status)
	}
}

func (s *statusLine) step(step intake.Step) { s.show(step.String()) }

func (s *statusLine) show(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.next) {
		return
	}
	if s.terminal {
		fmt.Fprint(s.out, "\r\x1b[K", text)
		s.drawn, s.next = true, time.Now().Add(100*time.Millisecond)
	} else {
		fmt.Fprintln(s.out, text)
		s.next = time.Now().Add(10 * time.Second)
	}
}

// printf writes a line that stays.
func (s *statusLine) printf(format string, args ...any) {
	s.clear()
	fmt.Fprintf(s.out, format+"\n", args...)
}

// warn also clears the line, so that results can follow.
func (s *statusLine) warn(warnings []string) {
	s.clear()
	for _, warning := range warnings {
		s.printf("warning: %s", warning)
	}
}

func (s *statusLine) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drawn {
		fmt.Fprint(s.out, "\r\x1b[K")
		s.drawn = false
	}
}

func (s *statusLine) run(run client.Run) {
	state := string(run.Status)
	if run.Progress.Total > 0 {
		state = run.Progress.String()
	}
	s.show(progressBar(run.Progress.Fraction) + run.DatasetName + ": " + state)
}

func progressBar(fraction float64) string {
	const width = 12 // so that the line fits 80 columns
	filled := int(width * max(0, min(1, fraction)))
	return "[" + strings.Repeat("#", filled) + strings.Repeat("-", width-filled) + "] "
}
