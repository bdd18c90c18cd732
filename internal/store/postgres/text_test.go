package postgres

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestAnyBytesAreStoredAsValidTextAndComeBack(t *testing.T) {
	piece := rapid.OneOf(rapid.SampledFrom([]string{"\x00", "\xff", "\xef\xb7", mark, "00", "f", "\uFFFD", "é"}),
		rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		stored := escape(text)
		if !utf8.ValidString(stored) || strings.Contains(stored, "\x00") || unescape(stored) != text {
			t.Fatalf("%q is stored as %q, and comes back as %q", text, stored, unescape(stored))
		}
	})
}

func TestOrdinaryTextIsStoredAsItIs(t *testing.T) {
	for _, text := range []string{"", "Ist das Labor geöffnet? 実験室 🙂 \uFFFD \\x00"} {
		if escape(text) != text {
			t.Errorf("%q is stored as %q", text, escape(text))
		}
	}
	if foreign := "a" + mark + "zz" + mark; unescape(foreign) != foreign {
		t.Errorf("%q is read as %q", foreign, unescape(foreign))
	}
}
