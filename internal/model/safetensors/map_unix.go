//go:build unix

package safetensors

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func (t *Table) mapFrom(f *os.File) error {
	before := t.tensor.Offset % int64(os.Getpagesize())
	mapped, err := unix.Mmap(int(f.Fd()), t.tensor.Offset-before, int(before+t.tensor.Size), unix.PROT_READ,
		unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	t.data = mapped[before:]
	runtime.AddCleanup(t, func(mapped []byte) { _ = unix.Munmap(mapped) }, mapped)
	return nil
}
