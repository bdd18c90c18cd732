package tokenizer

import "strings"

// byteCharacters gives each byte a visible character: its own in Latin-1, or else the next from U+0100 on.
var byteCharacters = func() (characters [256]rune) {
	next := rune(0x100)
	for b := range rune(len(characters)) {
		if visible := ('!' <= b && b <= '~') || (b >= '¡' && b != '\u00AD'); visible {
			characters[b] = b
		} else {
			characters[b], next = next, next+1
		}
	}
	return characters
}()

// byteLevel splits as GPT-2 does, and spells each word in byteCharacters.
func byteLevel(addPrefixSpace, split bool) preTokenizer {
	return func(words []string, text string, _ bool) []string {
		if addPrefixSpace && text[0] != ' ' {
			text = " " + text
		}
		var spelled strings.Builder
		spelled.Grow(2 * len(text))
		for text != "" {
			length := len(text)
			if split {
				length = gpt2WordLength(text)
			}
			start := spelled.Len()
			for i := range length {
				spelled.WriteRune(byteCharacters[text[i]])
			}
			words, text = append(words, spelled.String()[start:]), text[length:]
		}
		return words
	}
}

var contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// gpt2WordLength returns the length of the match, at the start of text, of
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func gpt2WordLength(text string) int {
	const kinds = classLetter | classNumber | classSpace
	switch {
	case text[0] == '\'':
		for _, contraction := range contractions {
			if strings.HasPrefix(text, contraction) {
				return len(contraction)
			}
		}
	case text[0] == ' ' && len(text) > 1:
		if end, kind := runOfKind(text, 1, kinds); kind != classSpace {
			return end
		}
	}
	end, kind := runOfKind(text, 0, kinds)
	if kind == classSpace {
		return spaceRunEnd(text, 0, end)
	}
	return end
}
