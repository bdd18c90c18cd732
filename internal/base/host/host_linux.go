package host

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// MemoryPause is how often ProcessMemory can be called at no cost to speak of.
const MemoryPause = 25 * time.Millisecond

// Memory returns the bytes that this process and its children can have: the machine's, or their container's. Zero is unknown.
func Memory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return memoryLimit(os.DirFS("/"), int64(info.Totalram)*int64(info.Unit))
}

// ProcessMemory returns the bytes that a process holds, less the mapped files that the system can drop at will.
func ProcessMemory(pid int) (int64, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return 0, err
	}
	var size, resident, shared int64
	_, err = fmt.Sscan(string(text), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize()), err
}

// HideFromChildren keeps other processes of this user from reading this one's environment, memory and open files.
// It also turns off core dumps.
func HideFromChildren() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
