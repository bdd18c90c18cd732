//go:build !linux && (amd64 || arm64)

package kernels

func preferHugePages([]byte) {}
