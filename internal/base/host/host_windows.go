package host

import (
	"errors"

	"golang.org/x/sys/windows"
)

// IsNoSpace says whether a write failed on a full disk.
func IsNoSpace(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// Writable finds no fault, since Windows tells only those who try.
func Writable(string) error { return nil }

// LowerPriority puts a process below normal, whatever the niceness.
func LowerPriority(pid, _ int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_INFORMATION, false, uint32(pid))
	if err != nil {
		return err
	}
	err = windows.SetPriorityClass(process, windows.BELOW_NORMAL_PRIORITY_CLASS)
	return errors.Join(err, windows.CloseHandle(process))
}
