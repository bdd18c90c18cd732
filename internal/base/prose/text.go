package prose

import (
	"strings"
	"unicode"
)

// Tidy leaves one space between words, and none around them.
func Tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten keeps at most so many characters, and marks a cut with an ellipsis.
func Shorten(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Typed trims what a user typed into a box of several lines, and gives it plain line ends.
func Typed(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// Only keeps a text's characters of some classes, in lower case.
func Only(text string, classes ...*unicode.RangeTable) string {
	return strings.Map(func(r rune) rune {
		if !unicode.In(r, classes...) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Printable turns control characters into spaces, so that a user's text cannot break a line or steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Excerpt shortens text to one line that fits in a message. The result shares no memory with text.
func Excerpt(text string) string { return strings.Clone(Printable(Shorten(text, 100))) }

// Address returns an address as it may be repeated in a message: without any name and password.
// It need not be a valid URL, since a password's own characters are a common reason that it is not.
func Address(text string) string {
	end := strings.LastIndexByte(text, '@')
	if end < 0 {
		return text
	}
	scheme, _, found := strings.Cut(text[:end], "://")
	if !found || strings.Contains(scheme, ":") {
		return "…" + text[end:]
	}
	return scheme + "://…" + text[end:]
}
