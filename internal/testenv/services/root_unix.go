//go:build unix

package services

import (
	"os"
	"os/exec"
	"syscall"
)

// dropRoot gives a folder and the commands that work in it to the user nobody, since PostgreSQL will not run as root.
func dropRoot(dir string, commands ...*exec.Cmd) error {
	if os.Geteuid() != 0 {
		return nil
	}
	const nobody = 65534
	for _, cmd := range commands {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return os.Chown(dir, nobody, nobody)
}
