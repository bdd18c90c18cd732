//go:build unix

package neural

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
)

func TestChildIgnoresCtrlC(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	if err := s.child.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _, err := scorer.TryPairs(t.Context(), s); err != nil {
		t.Error(err)
	}
}

func TestCrashIsReportedWithItsLastWords(t *testing.T) {
	s := start(t, openTiny(t, "bert-cross"))
	if err := s.child.cmd.Process.Signal(syscall.SIGABRT); err != nil {
		t.Fatal(err)
	}
	<-s.child.exited
	_, err := scorer.TryPairs(t.Context(), s)
	checkError(t, err, "SIGABRT")
	if !errors.Is(err, scorer.ErrProcessDied) || strings.Contains(err.Error(), "runtime.gopark") {
		t.Errorf("error = %v", err)
	}
}

// The test runs itself again as the parent. Both that and its child hold a pipe open, which ends when both have.
func TestChildFollowsAKilledParent(t *testing.T) {
	const parentVariable, pipeDescriptor = "PARASCOPE_TEST_PARENT_OF", 3
	if dir := os.Getenv(parentVariable); dir != "" {
		if _, err := unix.FcntlInt(pipeDescriptor, unix.F_SETFD, 0); err != nil {
			t.Fatal(err)
		}
		outcome := sendLongRequest(t.Context(), start(t, open(t, dir, model.Options{})))
		fmt.Fprintln(os.NewFile(pipeDescriptor, "pipe"), "scoring")
		t.Fatalf("the parent was not killed while scoring: %v", <-outcome)
	}

	library(t)
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.ExtraFiles = append(os.Environ(), parentVariable+"="+modeltest.Tiny(t, "bert-cross")),
		[]*os.File{write}
	if err := errors.Join(parent.Start(), write.Close()); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(read).ReadString('\n')
	_ = parent.Process.Kill()
	if waitErr := parent.Wait(); line != "scoring\n" {
		t.Fatalf("the parent did not start scoring: %v, %v", err, waitErr)
	}
	if _, err := io.ReadAll(read); err != nil {
		t.Error(err)
	}
}
