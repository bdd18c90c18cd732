//go:build unix

package host

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// IsNoSpace says whether a write failed on a full disk, a quota or a limit on the size of files.
func IsNoSpace(err error) bool {
	return slices.ContainsFunc([]error{unix.ENOSPC, unix.EDQUOT, unix.EFBIG}, func(cause error) bool {
		return errors.Is(err, cause)
	})
}

// Writable says why this user cannot write to a path, without trying to.
func Writable(path string) error { return unix.Access(path, unix.W_OK) }

// LowerPriority sets the niceness of a process that leads its own group. Linux keeps one for each thread, and a
// group takes in all of them.
func LowerPriority(pid, nice int) error { return unix.Setpriority(unix.PRIO_PGRP, pid, nice) }
