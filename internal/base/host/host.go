// Package host asks the operating system about disks, memory and processes.
package host

// Disk is the size of a file system, and how much of it this user may still fill.
type Disk struct {
	Total int64 `json:"total_bytes"`
	Free  int64 `json:"free_bytes"`
}

// Low says whether the disk is close enough to full that someone should act.
func (d Disk) Low() bool { return d.Free < min(d.Total/10, 2<<30) }
