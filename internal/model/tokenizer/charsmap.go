package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// charsmap is the Precompiled normalizer: SentencePiece's rules as a double-array trie,
// whose leaves point into a block of NUL-terminated replacements.
type charsmap struct {
	units        []trieUnit
	replacements string
	changesASCII [utf8.RuneSelf]bool
}

type trieUnit uint32

func (u trieUnit) hasLeaf() bool  { return u>>8&1 == 1 }
func (u trieUnit) value() uint32  { return uint32(u &^ (1 << 31)) }
func (u trieUnit) label() uint32  { return uint32(u & (1<<31 | 0xFF)) }
func (u trieUnit) offset() uint32 { return uint32(u >> 10 << (u & (1 << 9) >> 6)) }

const unitSize = 4

// splitCharsmap reads the size of the trie from the first bytes.
func splitCharsmap(data []byte) (units, replacements []byte, ok bool) {
	if len(data) < unitSize {
		return nil, nil, false
	}
	size, data := uint64(binary.LittleEndian.Uint32(data)), data[unitSize:]
	if size == 0 || size%unitSize != 0 || size > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:size], data[size:], utf8.Valid(data[size:])
}

func parseCharsmap(data []byte) (*charsmap, error) {
	units, replacements, ok := splitCharsmap(data)
	if !ok {
		return nil, errors.New("the Precompiled normalizer's precompiled_charsmap is absent, cut short or damaged")
	}
	m := &charsmap{units: make([]trieUnit, len(units)/unitSize), replacements: string(replacements)}
	for i := range m.units {
		m.units[i] = trieUnit(binary.LittleEndian.Uint32(units[i*unitSize:]))
	}
	for r := range rune(utf8.RuneSelf) {
		_, m.changesASCII[r] = m.lookup(string(r))
	}
	return m, nil
}

// lookup returns the replacement for the shortest rule that text starts with.
func (m *charsmap) lookup(text string) (string, bool) {
	count := uint32(len(m.units))
	at := m.units[0].offset()
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		if at >= count || m.units[at].label() != uint32(text[i]) {
			break
		}
		unit := m.units[at]
		at ^= unit.offset()
		if unit.hasLeaf() && at < count {
			return m.replacement(int(m.units[at].value()))
		}
	}
	return "", false
}

func (m *charsmap) replacement(start int) (string, bool) {
	if start >= len(m.replacements) || !utf8.RuneStart(m.replacements[start]) {
		return "", false
	}
	text, _, _ := strings.Cut(m.replacements[start:], "\x00")
	return text, true
}

// normalize follows tokenizers and not SentencePiece: a short grapheme is replaced whole
// if a rule matches its start, and anything else a character at a time.
func (m *charsmap) normalize(text string) string {
	if m.leavesAlone(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	if !(classExtends | classPrepends).occursIn(text) && !strings.Contains(text, "\r\n") {
		m.writeCharacters(&out, text)
		return out.String()
	}
	const shortGrapheme = 5 // bytes
	rest, state := withKnownJoiners(text), -1
	for text != "" {
		var grapheme string
		grapheme, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		grapheme, text = text[:len(grapheme)], text[len(grapheme):]
		if replacement, ok := m.lookup(grapheme); ok && len(grapheme) <= shortGrapheme {
			out.WriteString(replacement)
		} else {
			m.writeCharacters(&out, grapheme)
		}
	}
	return out.String()
}

func (m *charsmap) leavesAlone(text string) bool {
	for i := range len(text) {
		if b := text[i]; b >= utf8.RuneSelf || b == '\r' || m.changesASCII[b] {
			return false
		}
	}
	return true
}

func (m *charsmap) writeCharacters(out *strings.Builder, text string) {
	for i, r := range text {
		character := text[i : i+utf8.RuneLen(r)]
		if replacement, ok := m.lookup(character); ok {
			character = replacement
		}
		out.WriteString(character)
	}
}

// formerJoiner joins the next character in uniseg's version of Unicode, but no longer does.
const formerJoiner = '\U00011A3A'

// withKnownJoiners swaps the joining characters that are newer than uniseg for older ones of the same size.
func withKnownJoiners(text string) string {
	standIns := joinerStandIns()
	return strings.Map(func(r rune) rune {
		if r == formerJoiner {
			return formerJoiner - 8 // a plain letter of the same script
		}
		if (classExtends | classPrepends).has(r) {
			if standIn, ok := standIns[r]; ok {
				return standIn
			}
		}
		return r
	}, text)
}

var joinerStandIns = sync.OnceValue(func() map[rune]rune {
	extending := map[int]rune{2: '\u0300', 3: '\u20D0', 4: '\U000101FD'}
	prepending := map[int]rune{2: '\u0600', 3: '\u08E2', 4: '\U000110BD'}
	standIns := map[rune]rune{}
	for r := range rune(len(classes)) {
		switch size := utf8.RuneLen(r); {
		case classExtends.has(r) && uniseg.GraphemeClusterCount("a"+string(r)) > 1:
			standIns[r] = extending[size]
		case classPrepends.has(r) && uniseg.GraphemeClusterCount(string(r)+"a") > 1:
			standIns[r] = prepending[size]
		}
	}
	return standIns
})
