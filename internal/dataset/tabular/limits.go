package tabular

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// ErrTooLarge is wrapped by the error for a file that passes one of the Limits.
var ErrTooLarge = errors.New("over the limit")

// Limits bound what one file may cost to read. A zero field takes its default.
type Limits struct {
	// UnpackedBytes is the most that a file may hold once it is decompressed. Default 1 GiB.
	UnpackedBytes int64 `json:"unpacked_bytes,omitempty"`
	// FieldBytes is the most that one cell may hold. Default 1 MiB.
	FieldBytes int `json:"field_bytes,omitempty"`
	// JSONDepth is how deeply JSON arrays and objects may nest. Default 64.
	JSONDepth int `json:"json_depth,omitempty"`
}

// DefaultLimits returns the limits that apply where none are set.
func DefaultLimits() Limits {
	return Limits{UnpackedBytes: 1 << 30, FieldBytes: 1 << 20, JSONDepth: 64}
}

func (l Limits) withDefaults() Limits {
	defaults := DefaultLimits()
	return Limits{
		UnpackedBytes: cmp.Or(max(l.UnpackedBytes, 0), defaults.UnpackedBytes),
		FieldBytes:    cmp.Or(max(l.FieldBytes, 0), defaults.FieldBytes),
		JSONDepth:     cmp.Or(max(l.JSONDepth, 0), defaults.JSONDepth),
	}
}

func (l Limits) unpackedError() error {
	return fmt.Errorf("the unpacked content is %w of %s; split the file or raise --max-unpacked",
		ErrTooLarge, humanize.IBytes(uint64(l.UnpackedBytes)))
}

func (l Limits) fieldError(line int) error {
	return fmt.Errorf("line %d has a field %w of %s; shorten it or raise --max-field",
		line, ErrTooLarge, humanize.IBytes(uint64(l.FieldBytes)))
}

func (l Limits) depthError(line int) error {
	return fmt.Errorf("line %d nests JSON %w of %d levels; flatten it or raise --max-json-depth",
		line, ErrTooLarge, l.JSONDepth)
}

// IsLargeLoss reports whether so many of a file's rows are unusable that reading the rest needs the user's consent.
func IsLargeLoss(lost, rows int) bool { return 100*lost > rows }
