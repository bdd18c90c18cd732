package neural

import (
	"bytes"
	"strings"
)

const (
	stderrKeptBytes  = 256 << 10
	stderrShownBytes = 1500
)

// stderrLog keeps the end of what the child writes to standard error. Read it only after the child has ended.
type stderrLog struct{ kept []byte }

func (l *stderrLog) Write(data []byte) (int, error) {
	l.kept = append(l.kept, data...)
	l.kept = l.kept[max(len(l.kept)-stderrKeptBytes, 0):]
	return len(data), nil
}

// String returns the last words. After a crash, those come before the Go runtime's dump of every goroutine.
func (l *stderrLog) String() string {
	words, _, _ := bytes.Cut(l.kept, []byte("\ngoroutine "))
	words = words[max(len(words)-stderrShownBytes, 0):]
	return strings.TrimSpace(strings.ToValidUTF8(string(words), ""))
}
