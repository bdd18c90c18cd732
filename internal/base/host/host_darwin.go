package host

import (
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// MemoryPause is how often ProcessMemory can be called at no cost to speak of.
const MemoryPause = 500 * time.Millisecond

// Memory returns the machine's bytes. Zero is unknown.
func Memory() int64 {
	bytes, _ := unix.SysctlUint64("hw.memsize")
	return int64(bytes)
}

// ProcessMemory returns the bytes that a process holds.
func ProcessMemory(pid int) (int64, error) {
	text, err := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return kibibytes << 10, err
}

// HideFromChildren does nothing on macOS.
func HideFromChildren() error { return nil }
