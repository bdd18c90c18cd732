package postgres

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// PostgreSQL's text holds neither NUL nor broken UTF-8, which users' files and URLs do. Each such byte is stored as
// mark and two hex digits, as are the bytes of mark itself. Unicode sets it aside for a program's own use.
const mark = "\uFDD0"

func hasEscapes(text string) bool { return strings.Contains(text, mark) }

func escape(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") && !hasEscapes(text) {
		return text
	}
	var out []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 || text[:size] == mark {
			for i := range size {
				out = hex.AppendEncode(append(out, mark...), []byte{text[i]})
			}
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}

func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, mark)
		if out.WriteString(before); !found {
			return out.String()
		}
		if value, err := hex.DecodeString(after[:min(2, len(after))]); err == nil && len(value) == 1 {
			out.Write(value)
			text = after[2:]
		} else { // written by something else
			out.WriteString(mark)
			text = after
		}
	}
}
