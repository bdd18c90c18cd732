package tabular

import (
	"errors"
	"io"
	"regexp"
	"strings"
)

// Text is read in blocks that grow from the first size to the usual one.
const (
	firstBlockBytes = 4 << 10
	blockBytes      = 256 << 10
)

var (
	// preamble is what may come before JSON: a code fence, comments and space.
	preamble  = regexp.MustCompile("^(?:\\s+|(?:```|//|#)[^\r\n]*|/\\*(?s:.*?)\\*/)*")
	jsonStart = regexp.MustCompile(`^(?:\{\s*(?:["'}]|//)|\[\s*(?:[\[{\]"]|//))`)
	markup    = regexp.MustCompile(`(?i)^<(?:!doctype|html|head|body|table|\?xml|!--)`)
	codeFence = regexp.MustCompile("^```\\w*\\s*$")
)

// textFile is a text file whose encoding is known.
type textFile struct {
	content *io.SectionReader
	charset charset
	limits  Limits
	head    string // its first lines
	// crEndsLines is set for old Mac line ends. In other files a lone CR is part of the text.
	crEndsLines bool
}

func (r *Reader) openText(content *io.SectionReader) (rawTable, error) {
	charset, err := findCharset(content, r.opts.Encoding)
	if err != nil {
		return rawTable{}, err
	}
	head, err := io.ReadAll(io.LimitReader(charset.decode(content), blockBytes))
	if err != nil {
		return rawTable{}, err
	}
	r.Source.Encoding = charset.name
	file := textFile{content: content, charset: charset, limits: r.opts.Limits, head: string(head)}
	loneCRs := strings.Count(file.head, "\r") - strings.Count(file.head, "\r\n") - strings.Count(file.head, "\r\r\n")
	file.crEndsLines = loneCRs > strings.Count(file.head, "\n")/2

	start := file.head[len(preamble.FindString(file.head)):]
	switch {
	case looksBinary(file.head):
		return rawTable{}, errBinary
	case markup.MatchString(start):
		return rawTable{},
			errors.New("the file is a web page or XML, not a table; if it was downloaded, use the link to the raw file")
	case jsonStart.MatchString(start):
		return r.openJSON(file, start)
	}
	return r.openDelimited(file)
}

// lines returns a new reader of all the file's lines.
func (f textFile) lines() *lineReader {
	return f.linesOf(f.charset.decode(f.content))
}

func (f textFile) linesOf(text io.Reader) *lineReader {
	return &lineReader{text: text, limits: f.limits, crEndsLines: f.crEndsLines}
}

type line struct {
	number int
	text   string // without its line end
}

// lineReader cuts lines out of large blocks, so that neither a line nor its cells are copied again.
type lineReader struct {
	text        io.Reader
	limits      Limits
	crEndsLines bool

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
	for i := len(lines) - 1; i >= 0; i-- {
		r.returned = append(r.returned, lines[i])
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
	// Joined files have a byte-order mark in the middle, and DOS ended a file with Ctrl-Z.
	text = strings.TrimPrefix(strings.TrimRight(text, "\r"), "\ufeff")
	return line{number: r.number, text: strings.TrimSuffix(text, "\x1a")}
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

func isBlank(text string) bool {
	return strings.TrimSpace(text) == ""
}

// isFence reports whether a line is the code fence that comes with text copied from a chat or a README.
func isFence(text string) bool {
	return strings.HasPrefix(text, "```") && codeFence.MatchString(text)
}
