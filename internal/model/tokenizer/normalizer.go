package tokenizer

import (
	"strings"
	"unicode"
)

// normalizer rewrites valid UTF-8 as valid UTF-8.
type normalizer func(text string) string

type normalizerSpec struct {
	Type         string
	Normalizers  []*normalizerSpec
	CleanText    *bool `json:"clean_text"`
	ChineseChars *bool `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    *bool
	StripLeft    bool `json:"strip_left"`
	StripRight   bool `json:"strip_right"`
	Pattern      patternSpec
	Content      string
	Prepend      string
	Charsmap     []byte `json:"precompiled_charsmap"`
}

func (s *normalizerSpec) sequence() ([]*normalizerSpec, bool) {
	return s.Normalizers, s.Type == "Sequence"
}

func buildNormalizer(specs []*normalizerSpec) (normalizer, error) {
	var steps []normalizer
	for _, spec := range specs {
		built, err := spec.build()
		if err != nil {
			return nil, err
		}
		steps = append(steps, built)
	}
	return chain(steps), nil
}

func chain(steps []normalizer) normalizer {
	return func(text string) string {
		for _, step := range steps {
			if text == "" {
				break
			}
			text = step(text)
		}
		return text
	}
}

func (s *normalizerSpec) build() (normalizer, error) {
	switch s.Type {
	case "BertNormalizer":
		return s.bert(), nil
	case "NFC":
		return nfc, nil
	case "NFD":
		return nfd, nil
	case "NFKC":
		return nfkc, nil
	case "NFKD":
		return nfkd, nil
	case "Lowercase":
		return toLower, nil
	case "StripAccents":
		return classMark.removeFrom, nil
	case "Strip":
		return strip(s.StripLeft, s.StripRight), nil
	case "Prepend":
		return func(text string) string { return s.Prepend + text }, nil
	case "Replace":
		find, err := s.Pattern.build()
		return replace(find, s.Content), err
	case "Precompiled":
		charsmap, err := parseCharsmap(s.Charsmap)
		if err != nil {
			return nil, err
		}
		return charsmap.normalize, nil
	}
	return nil, unsupported("normalizer", s.Type)
}

// keepsStart reports whether a text's first character still counts as first after this step,
// or has become a space, before which Metaspace adds nothing either way.
func (s *normalizerSpec) keepsStart() bool {
	switch s.Type {
	case "BertNormalizer", "StripAccents":
		return false
	case "Strip":
		return !s.StripLeft
	case "Replace":
		return s.Content == " " || s.Content == "▁"
	}
	return true
}

func (s *normalizerSpec) bert() normalizer {
	var steps []normalizer
	lower := valueOr(s.Lowercase, true)
	if valueOr(s.CleanText, true) {
		steps = append(steps, cleanText)
	}
	if valueOr(s.ChineseChars, true) {
		steps = append(steps, padChinese)
	}
	if valueOr(s.StripAccents, lower) {
		steps = append(steps, nfd, classNonspacing.removeFrom)
	}
	if lower {
		steps = append(steps, toLower)
	}
	all := chain(steps)
	return func(text string) string {
		switch {
		case !isPrintableASCII(text):
			return all(text)
		case lower:
			return strings.ToLower(text)
		}
		return text
	}
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func cleanText(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case classControl.has(r):
			return -1
		case classSpace.has(r):
			return ' '
		}
		return r
	}, text)
}

func padChinese(text string) string {
	if !classChinese.occursIn(text) {
		return text
	}
	var out strings.Builder
	out.Grow(2 * len(text))
	for _, r := range text {
		if classChinese.has(r) {
			out.WriteByte(' ')
			out.WriteRune(r)
			out.WriteByte(' ')
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func strip(left, right bool) normalizer {
	return func(text string) string {
		if left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}
}

func replace(find pattern, content string) normalizer {
	return func(text string) string {
		matches := find(text)
		if len(matches) == 0 {
			return text
		}
		var out strings.Builder
		done := 0
		for _, match := range matches {
			out.WriteString(text[done:match.start])
			out.WriteString(content)
			done = match.end
		}
		out.WriteString(text[done:])
		return out.String()
	}
}
