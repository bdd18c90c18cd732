//go:build amd64 || arm64

package kernels

import "golang.org/x/sys/unix"

func preferHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice
}
