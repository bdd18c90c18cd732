// Package host asks the operating system about the CPU, disks, memory and processes.
package host

import (
	"fmt"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"
)

// MemoryPause is how often ProcessMemory can be called at no cost to speak of.
const MemoryPause = 25 * time.Millisecond

// Disk is the size of a file system, and how much of it this user may still fill.
type Disk struct {
	Total int64 `json:"total_bytes"`
	Free  int64 `json:"free_bytes"`
}

// DiskOf measures the file system that holds a path.
func DiskOf(path string) (Disk, error) {
	usage, err := disk.Usage(path)
	if err != nil {
		return Disk{}, err
	}
	return Disk{Total: int64(usage.Total), Free: int64(usage.Free)}, nil
}

// Low says whether the disk is close enough to full that someone should act.
func (d Disk) Low() bool { return d.Free < min(d.Total/10, 2<<30) }

// Memory returns the bytes that this process and its children can have: the machine's, or their container's.
// Zero is unknown.
func Memory() int64 {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0
	}
	return memoryLimit(os.DirFS("/"), int64(machine.Total))
}

// Processor tells one model of CPU from another, or is empty.
func Processor() string {
	all, _ := cpu.Info()
	if len(all) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s %s %s", all[0].VendorID, all[0].Family, all[0].Model, all[0].ModelName)
}
