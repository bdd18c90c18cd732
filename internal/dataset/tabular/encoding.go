package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"parascope/internal/base/prose"
)

// Windows1252 is the Source.Encoding of a file that is not Unicode and reads well as Western European text.
const Windows1252 = "Windows-1252"

// charset is a text file's encoding.
type charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
	mark     string            // the byte-order mark that the file starts with, if any
}

var (
	utf16LE = xunicode.UTF16(xunicode.LittleEndian, xunicode.IgnoreBOM)
	utf16BE = xunicode.UTF16(xunicode.BigEndian, xunicode.IgnoreBOM)

	markedCharsets = []charset{
		{"UTF-8", nil, "\xef\xbb\xbf"},
		{"UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "\xff\xfe\x00\x00"},
		{"UTF-32", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "\x00\x00\xfe\xff"},
		{"UTF-16", utf16LE, "\xff\xfe"},
		{"UTF-16", utf16BE, "\xfe\xff"},
	}

	// legacyEncodings are offered for a file that is neither Unicode nor Western European.
	legacyEncodings = []string{
		"windows-1252", "macintosh", "windows-1250", "windows-1251", "windows-1253", "windows-1254",
		"windows-1255", "windows-1256", "windows-874", "gb18030", "big5", "shift_jis", "euc-kr",
	}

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
	if chosen != "" {
		return namedCharset(chosen)
	}
	if wide := unmarkedUTF16(head); wide != nil {
		return charset{name: "UTF-16", encoding: wide}, nil
	}
	if looksBinary(string(head)) {
		return charset{}, errBinary
	}
	found, err := surveyBytes(content)
	switch {
	case err != nil:
		return charset{}, err
	case found.invalid <= found.multibyte: // a few damaged rows are reported one by one
		return charset{name: "UTF-8"}, nil
	case found.multibyte*4 <= found.invalid && readsAsWestern(found.invalidText):
		return charset{name: Windows1252, encoding: charmap.Windows1252}, nil
	}
	return charset{}, encodingChoice(found.invalidText)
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
		return charset{}, fmt.Errorf("%q is not a known encoding; use one such as utf-8, %s",
			name, strings.Join(legacyEncodings, ", "))
	}
	if found == xunicode.UTF8 {
		return charset{name: "UTF-8"}, nil
	}
	return charset{name: label, encoding: found}, nil
}

// unmarkedUTF16 recognises UTF-16 by its zero bytes, which fall mostly on one side of each two.
func unmarkedUTF16(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > 3*zeros[0] && zeros[1]*40 > len(head) && bytes.Contains(head, []byte("\n\x00")),
		zeros[1]*3 > len(head) && zeros[0] == 0:
		return utf16LE
	case zeros[0] > 3*zeros[1] && zeros[0]*40 > len(head) && bytes.Contains(head, []byte("\x00\n")),
		zeros[0]*3 > len(head) && zeros[1] == 0:
		return utf16BE
	}
	return nil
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

// byteSurvey counts the evidence for and against UTF-8.
type byteSurvey struct {
	multibyte, invalid int
	invalidText        []byte // the text around the first invalid bytes
}

func surveyBytes(content *io.SectionReader) (byteSurvey, error) {
	const enough = 4096 // multibyte characters with no invalid byte among them
	var found byteSurvey
	buffered := bufio.NewReaderSize(fromStart(content), int(min(content.Size()+1, blockBytes)))
	for found.multibyte < enough || found.invalid > 0 {
		block, err := buffered.Peek(buffered.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return found, err
		}
		if len(block) == 0 {
			break
		}
		end := len(block)
		if err == nil {
			end -= utf8.UTFMax // a character may be cut in two here
		}
		_, _ = buffered.Discard(found.add(block, end))
	}
	return found, nil
}

// add surveys the characters that start before end, and returns their size.
func (s *byteSurvey) add(block []byte, end int) int {
	const context, keep = 40, 16 << 10
	at, keptTo := 0, 0
	for at < end {
		if block[at] < utf8.RuneSelf {
			at++
			continue
		}
		_, size := utf8.DecodeRune(block[at:])
		if size > 1 {
			s.multibyte++
		} else if s.invalid++; at >= keptTo && len(s.invalidText) < keep {
			start := bytes.LastIndexAny(block[:at], "\r\n\t,; ") + 1
			keptTo = min(len(block), at+context)
			s.invalidText = append(append(s.invalidText, block[max(start, at-context):keptTo]...), '\n')
		}
		at += size
	}
	return at
}

// readsAsWestern reports whether the non-ASCII bytes fall where Western European text has them.
// In other encodings they come in long runs, or put capitals and symbols inside words.
func readsAsWestern(text []byte) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return charmap.Windows1252.DecodeByte(text[i])
	}
	isAccented := func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }
	total, odd := 0, 0
	for i, b := range text {
		if b < utf8.RuneSelf {
			continue
		}
		total++
		before, r, after := at(i-1), at(i), at(i+1)
		switch {
		case r == utf8.RuneError, strings.ContainsRune("ƒˆ˜¸¯¨¤¦¬", r),
			isAccented(before) && isAccented(r) && isAccented(after),
			min(before, after, at(i+2)) >= utf8.RuneSelf,
			unicode.IsLower(before) && unicode.IsUpper(r),
			unicode.IsLetter(before) && unicode.IsLetter(after) && !unicode.IsLetter(r) &&
				!strings.ContainsRune("’‘´–—…·\u00a0\u00ad", r):
			odd++
		}
	}
	return odd*10 <= total
}

func encodingChoice(invalidText []byte) *ChoiceError {
	choice := &ChoiceError{
		Option: ChooseEncoding, Reason: "the text is not UTF-8, and does not read well as Windows-1252",
		Choices: legacyEncodings,
	}
	sample := bytes.ReplaceAll(invalidText[:min(len(invalidText), 80)], []byte("\n"), []byte(" "))
	for _, name := range legacyEncodings {
		candidate, _ := htmlindex.Get(name)
		decoded, _ := candidate.NewDecoder().Bytes(sample)
		choice.Samples = append(choice.Samples, prose.Excerpt(string(decoded)))
	}
	return choice
}
