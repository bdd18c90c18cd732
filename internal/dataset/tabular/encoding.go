package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"parascope/internal/base/prose"
)

// charset is a text file's encoding.
type charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
	mark     string            // the byte-order mark that the file starts with, if any
}

var (
	markedCharsets = []charset{
		{"UTF-8", nil, "\xef\xbb\xbf"},
		{"UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "\xff\xfe\x00\x00"},
		{"UTF-32", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "\x00\x00\xfe\xff"},
		{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "\xff\xfe"},
		{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "\xfe\xff"},
	}

	// Encodings are offered for a file that is not UTF-8 and has no byte-order mark.
	Encodings = []string{
		"windows-1252", "macintosh", "windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1255",
		"windows-1256", "windows-1257", "windows-874", "gb18030", "big5", "shift_jis", "euc-kr", "utf-16le", "utf-16be",
		"utf-8",
	}

	// wideLineEnd is a line end in UTF-16, whose zero bytes would pass for binary data.
	wideLineEnd = regexp.MustCompile(`\n\x00[^\x00]|[^\x00]\x00\n`)

	errBinary = errors.New("the file is binary data, not a table; " + formatAdvice)
)

// decode returns the content as UTF-8, without its byte-order mark.
func (c charset) decode(content *io.SectionReader) io.Reader {
	start := int64(len(c.mark))
	text := io.NewSectionReader(content, start, content.Size()-start)
	if c.encoding == nil {
		return text
	}
	return c.encoding.NewDecoder().Reader(text)
}

// findCharset reads the whole content if it must, since the first accent may come on the last line.
func findCharset(content *io.SectionReader, chosen string) (charset, error) {
	head, err := io.ReadAll(io.LimitReader(fromStart(content), 8<<10))
	if err != nil {
		return charset{}, err
	}
	for _, known := range markedCharsets {
		if bytes.HasPrefix(head, []byte(known.mark)) {
			return known, nil
		}
	}
	if declared := xmlEncoding.FindSubmatch(head); declared != nil && chosen == "" &&
		!bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		chosen = string(declared[1])
	}
	validBytes, err := io.Copy(io.Discard, transform.NewReader(fromStart(content), encoding.UTF8Validator))
	if err != nil && !errors.Is(err, encoding.ErrInvalidUTF8) {
		return charset{}, err
	}
	isBinary := looksBinary(string(head))
	isUTF8 := err == nil && !isBinary
	switch {
	case chosen != "":
		// One answer goes to all the files of a command, and must not garble those that raised no question.
		if named, err := namedCharset(chosen); err != nil || !isUTF8 || bytes.ContainsAny(head, "\x00\x1b") {
			return named, err
		}
	case isBinary && !wideLineEnd.Match(head):
		return charset{}, errBinary
	case isBinary:
		return charset{}, encodingChoice(content, 0)
	case !isUTF8:
		return charset{}, encodingChoice(content, validBytes)
	}
	return charset{name: "UTF-8"}, nil
}

func namedCharset(name string) (charset, error) {
	aliases := map[string]string{
		"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "latin-1": "latin1",
		"macroman": "macintosh",
	}
	label := strings.ToLower(strings.TrimSpace(name))
	if alias, known := aliases[label]; known {
		label = alias
	}
	found, err := htmlindex.Get(label)
	if err != nil || found == encoding.Replacement {
		return charset{}, fmt.Errorf("%q is not a known encoding; use one such as %s", name, strings.Join(Encodings, ", "))
	}
	if found == unicode.UTF8 {
		return charset{name: "UTF-8"}, nil
	}
	return charset{name: label, encoding: found}, nil
}

func isControl(r rune) bool {
	return r < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", r)
}

func looksBinary(head string) bool {
	controls := 0
	for _, r := range head {
		if isControl(r) {
			controls++
		}
	}
	return controls > 2 && controls*25 > len(head)
}

// encodingChoice shows the text around an offset in each encoding.
func encodingChoice(content *io.SectionReader, offset int64) *ChoiceError {
	choice := &ChoiceError{Option: ChooseEncoding, Reason: "the text is not UTF-8", Choices: Encodings}
	start := max(0, offset-20) &^ 1
	sample, _ := io.ReadAll(io.NewSectionReader(content, start, 120)) // it has just been read
	sample = sample[bytes.LastIndexByte(sample[:min(int(offset-start), len(sample))], '\n')+1:]
	for _, name := range Encodings {
		candidate, _ := htmlindex.Get(name)
		decoded, _ := candidate.NewDecoder().Bytes(sample)
		choice.Samples = append(choice.Samples, prose.Excerpt(prose.Tidy(prose.Printable(string(decoded)))))
	}
	return choice
}
