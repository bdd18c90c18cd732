package host

import (
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// MemoryPause is how often ProcessMemory can be called at no cost to speak of.
const MemoryPause = 50 * time.Millisecond

var kernel = windows.NewLazySystemDLL("kernel32.dll")

// DiskOf measures the file system that holds a path.
func DiskOf(path string) (Disk, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Disk{}, err
	}
	var free, total uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, &total, nil)
	return Disk{Total: int64(total), Free: int64(free)}, err
}

// IsNoSpace says whether a write failed on a full disk.
func IsNoSpace(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// Writable finds no fault, since Windows tells only those who try.
func Writable(string) error { return nil }

// LowerPriority puts a process below normal, whatever the niceness.
func LowerPriority(pid, _ int) error {
	return withProcess(pid, windows.PROCESS_SET_INFORMATION, func(process windows.Handle) error {
		return windows.SetPriorityClass(process, windows.BELOW_NORMAL_PRIORITY_CLASS)
	})
}

// Memory returns the machine's bytes. Zero is unknown.
func Memory() int64 {
	var kibibytes uint64
	_, _, _ = kernel.NewProc("GetPhysicallyInstalledSystemMemory").Call(uintptr(unsafe.Pointer(&kibibytes)))
	return int64(kibibytes << 10)
}

// ProcessMemory returns the bytes that a process holds.
func ProcessMemory(pid int) (int64, error) {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, faults     uint32
		peak, workingSet uintptr
		_                [6]uintptr
	}
	err := withProcess(pid, windows.PROCESS_QUERY_LIMITED_INFORMATION, func(process windows.Handle) error {
		ok, _, err := kernel.NewProc("K32GetProcessMemoryInfo").Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
		if ok == 0 {
			return err
		}
		return nil
	})
	return int64(counters.workingSet), err
}

func withProcess(pid int, access uint32, use func(windows.Handle) error) error {
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	return errors.Join(use(process), windows.CloseHandle(process))
}

// HideFromChildren does nothing on Windows.
func HideFromChildren() error { return nil }
