package dataset

import (
	"strconv"
	"strings"
)

// unwrapBytesLiteral returns the bytes of a Python literal such as b'caf\xc3\xa9', which is how
// PAWS-QQP holds its text.
func unwrapBytesLiteral(cell string) (text string, isLiteral bool) {
	if len(cell) < 3 || cell[0] != 'b' || (cell[1] != '\'' && cell[1] != '"') || cell[len(cell)-1] != cell[1] {
		return "", false
	}
	quote, rest := cell[1], cell[2:len(cell)-1]
	var unwrapped []byte
	for {
		at := strings.IndexAny(rest, `\`+string(quote))
		if at < 0 {
			return string(append(unwrapped, rest...)), true
		}
		value, isUnicode, tail, err := strconv.UnquoteChar(rest[at:], quote)
		if err != nil || isUnicode {
			return "", false
		}
		unwrapped, rest = append(append(unwrapped, rest[:at]...), byte(value)), tail
	}
}
