//go:build !amd64 && !arm64

package nearest

var newMultiplier = newPortable
