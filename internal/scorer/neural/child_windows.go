package neural

import (
	"os"
	"syscall"
)

// prepareChild returns the pipe for replies.
func prepareChild() (*os.File, error) { return os.Stdout, nil }

const libraryPathVariable = "PATH"

// ownProcessGroup keeps the terminal's Ctrl-C from the child, even before it has had time to ignore it.
func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
