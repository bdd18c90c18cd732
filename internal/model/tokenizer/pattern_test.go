package tokenizer

import "testing"

// A regular expression comes from an uploaded file, so it may end anywhere.
func TestEveryShortRegexIsCutIntoWholeTokens(t *testing.T) {
	var try func(source string)
	try = func(source string) {
		if len(source) == 5 {
			return
		}
		for _, last := range `\p{}[]a` {
			longer := source + string(last)
			if token := nextRegexToken(longer); token == "" || token != longer[:len(token)] {
				t.Errorf("%q starts with the token %q", longer, token)
			}
			try(longer)
		}
	}
	try("")
	if got, _, err := translateRegex(`a\}`); got != `a\}` || err != nil {
		t.Errorf(`a\} is translated as %q, %v`, got, err)
	}
}
