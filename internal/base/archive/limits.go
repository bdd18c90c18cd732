package archive

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// The limits that apply where Limits has a zero.
const (
	DefaultBytes = 20 << 30
	DefaultFiles = 10_000
)

// Weights hardly compress, so past the size of any vocabulary, a high ratio marks a bomb.
const (
	bombRatio = 100
	bombFloor = 256 << 20
)

// ErrTooLarge matches the error for an archive that is past one of its limits.
var ErrTooLarge = errors.New("the archive is too large")

// Limits bounds what an archive may unpack to.
type Limits struct {
	Bytes int64
	Files int // folders count too
}

func tooLarge(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTooLarge, fmt.Sprintf(format, args...))
}

// budget counts entries against the limits, by their declared sizes. The zip and tar readers hold them to those.
type budget struct {
	limits      Limits
	packedBytes int64
	bytes       int64
	files       int
}

func newBudget(limits Limits, packedBytes int64) budget {
	if limits.Bytes <= 0 {
		limits.Bytes = DefaultBytes
	}
	if limits.Files <= 0 {
		limits.Files = DefaultFiles
	}
	return budget{limits: limits, packedBytes: packedBytes}
}

func (b *budget) addFile(size int64) error {
	if b.files++; b.files > b.limits.Files {
		return tooLarge("it holds more than %s files and folders: pack only the model's folder",
			humanize.Comma(int64(b.limits.Files)))
	}
	if size < 0 || size > b.limits.Bytes-b.bytes {
		return tooLarge("it unpacks to more than %s: leave out checkpoints and optimizer states, or raise --max-unpacked",
			humanize.IBytes(uint64(b.limits.Bytes)))
	}
	b.bytes += size
	return b.checkRatio(b.bytes)
}

func (b *budget) checkRatio(unpacked int64) error {
	if unpacked > bombFloor && unpacked/bombRatio > b.packedBytes {
		return tooLarge("it unpacks to over %d times its size, which no model does, "+
			"so it is refused whatever --max-unpacked is: send the model's files unpacked", bombRatio)
	}
	return nil
}
