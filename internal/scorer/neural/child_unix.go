//go:build unix

package neural

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// prepareChild returns the pipe for replies, having turned standard output, which native code may print to, into
// standard error.
func prepareChild() (*os.File, error) {
	// When memory runs out, Linux should kill this process and not the server. Other systems have no such file.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	replies, err := unix.Dup(unix.Stdout)
	if err == nil {
		err = unix.Dup2(unix.Stderr, unix.Stdout)
	}
	if err != nil {
		return nil, fmt.Errorf("set aside standard output: %w", err)
	}
	return os.NewFile(uintptr(replies), "replies"), nil
}

const libraryPathVariable = "LD_LIBRARY_PATH"

// ownProcessGroup keeps the terminal's Ctrl-C from the child, even before it has had time to ignore it.
func ownProcessGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
