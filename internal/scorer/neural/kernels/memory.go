//go:build amd64 || arm64

package kernels

import (
	"sync"
	"unsafe"
)

const (
	hugePage  = 2 << 20
	chunkSize = 16 * hugePage // of which only what is written takes memory
)

// chunk is the rest of the memory that large buffers are cut from. Side by side they fill huge pages, where the system
// has them, and that saves about 4% of the time.
var chunk struct {
	sync.Mutex
	free []byte
}

// allocate returns zeroed values of a type that holds no pointer.
func allocate[T any](n int) []T {
	var one T
	size := RoundUp(n*int(unsafe.Sizeof(one)), 64)
	if size < 64<<10 {
		return make([]T, n)
	}
	chunk.Lock()
	defer chunk.Unlock()
	if size > len(chunk.free) {
		fresh := make([]byte, max(size, chunkSize)+hugePage)
		chunk.free = fresh[-uintptr(unsafe.Pointer(&fresh[0]))%hugePage:]
		preferHugePages(chunk.free)
	}
	values := unsafe.Slice((*T)(unsafe.Pointer(&chunk.free[0])), n)
	chunk.free = chunk.free[size:]
	return values
}
