//go:build !linux

package host

import "github.com/shirou/gopsutil/v4/process"

// ProcessMemory returns the bytes that a process holds.
func ProcessMemory(pid int) (int64, error) {
	held, err := (&process.Process{Pid: int32(pid)}).MemoryInfo()
	if err != nil {
		return 0, err
	}
	return int64(held.RSS), nil
}

// HideFromChildren does nothing, except on Linux.
func HideFromChildren() error { return nil }
