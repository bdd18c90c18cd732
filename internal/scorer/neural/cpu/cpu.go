// Package cpu runs a transformer on the CPU with our own kernels, in fp32 or int8.
//
// The sequences of a batch lie end to end in one matrix, and only attention treats them apart. So any lengths can
// share a batch without padding, and an input's output has the same bits in every batch.
package cpu

import (
	"errors"
	"runtime"

	features "golang.org/x/sys/cpu"
)

// Version changes whenever the engine would give other bits for the same input, so that old scores are not reused.
const Version = "1"

// Input is the tokens of one sequence. All three have one length above zero.
type Input struct {
	IDs, Types, Positions []int32
	skipped               int // tokens before these, which have been run already
}

// Check says why this machine cannot run the engine, or returns nil.
func Check() error {
	switch {
	case runtime.GOOS == "windows":
		return errors.New("the built-in engine runs under Linux or macOS")
	case len(Ways(false)) == 0:
		return errors.New("the built-in engine needs an x86-64 CPU with AVX2 and FMA, or an Arm CPU with the " +
			"dot-product instructions")
	}
	return nil
}

// Plain is the way to multiply that every x86-64 CPU of the engine has.
const Plain = "plain"

// BeatsONNXRuntime reports whether a way is known to be the faster in fp32: with registers as wide, or by pairing.
func BeatsONNXRuntime(way string) bool {
	return way == "paired" || way == Plain && !features.X86.HasAVX512F
}
