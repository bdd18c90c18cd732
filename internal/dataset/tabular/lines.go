package tabular

import (
	"errors"
	"io"
	"slices"
	"strings"
)

type line struct {
	number int
	text   string // without its line end
	// returns are the CRs before the LF, in a file whose own lines end without any.
	returns string
}

// lineReader cuts lines out of large blocks, so that neither a line nor its cells are copied again.
type lineReader struct {
	text        io.Reader
	limits      Limits
	crEndsLines bool
	lfEndsLines bool

	buffer   []byte
	rest     string // what is left of the current block
	atEnd    bool
	number   int
	returned []line // lines put back, last first
}

// next returns the next line, or io.EOF.
func (r *lineReader) next() (line, error) {
	if last := len(r.returned) - 1; last >= 0 {
		next := r.returned[last]
		r.returned = r.returned[:last]
		return next, nil
	}
	for {
		end := r.lineEnd()
		// A CR at the end of a block may be half of a CRLF.
		if end >= 0 && (r.atEnd || end+1 < len(r.rest) || r.rest[end] == '\n') {
			return r.cut(end), nil
		}
		if r.atEnd {
			if r.rest == "" {
				return line{}, io.EOF
			}
			return r.cut(len(r.rest)), nil
		}
		if err := r.fill(); err != nil {
			return line{}, err
		}
	}
}

func (r *lineReader) putBack(lines []line) {
	for _, l := range slices.Backward(lines) {
		r.returned = append(r.returned, l)
	}
}

func (r *lineReader) lineEnd() int {
	if r.crEndsLines {
		return strings.IndexAny(r.rest, "\r\n")
	}
	return strings.IndexByte(r.rest, '\n')
}

func (r *lineReader) cut(end int) line {
	text, rest := r.rest[:end], r.rest[end:]
	r.rest = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	r.number++
	returns := ""
	if r.lfEndsLines {
		returns = text[len(strings.TrimRight(text, "\r")):]
	}
	// Joined files have a byte-order mark in the middle, and DOS ended a file with Ctrl-Z.
	text = strings.TrimPrefix(strings.TrimRight(text, "\r"), "\ufeff")
	return line{number: r.number, text: strings.TrimSuffix(text, "\x1a"), returns: returns}
}

func (r *lineReader) fill() error {
	const fieldsPerLine = 16
	if len(r.rest)/fieldsPerLine > max(r.limits.FieldBytes, 1<<20) {
		return r.limits.fieldError(r.number + 1)
	}
	if size := max(firstBlockBytes, min(4*len(r.buffer), blockBytes), len(r.rest)); size > len(r.buffer) {
		r.buffer = make([]byte, size) // doubles with a long line, which keeps the copying linear
	}
	n, err := io.ReadFull(r.text, r.buffer)
	r.atEnd = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !r.atEnd {
		return err
	}
	r.rest += string(r.buffer[:n])
	return nil
}
