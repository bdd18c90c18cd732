package host

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestDiskOf(t *testing.T) {
	dir := t.TempDir()
	if disk, err := DiskOf(dir); err != nil || disk.Free <= 0 || disk.Free > disk.Total {
		t.Errorf("got %+v, %v", disk, err)
	}
	if _, err := DiskOf(filepath.Join(dir, "absent")); err == nil {
		t.Error("a missing folder gave no error")
	}
}

func TestProcessMemoryCountsWhatIsHeld(t *testing.T) {
	filled := bytes.Repeat([]byte{1}, 64<<20)
	if held, err := ProcessMemory(os.Getpid()); err != nil || held < 64<<20 || held > Memory() {
		t.Errorf("holding 64 MiB of %d bytes gave %d, %v", Memory(), held, err)
	}
	runtime.KeepAlive(filled)
}
