package host

import (
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// ProcessMemory returns the bytes that a process holds, less the mapped files that the system can drop at will.
func ProcessMemory(pid int) (int64, error) {
	held, err := (&process.Process{Pid: int32(pid)}).MemoryInfoEx()
	if err != nil {
		return 0, err
	}
	return int64(held.RSS - held.Shared), nil
}

// HideFromChildren keeps other processes of this user from reading this one's environment, memory and open files.
// It also turns off core dumps.
func HideFromChildren() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
