package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// preTokenizer appends the words of a text, none of them empty. The text is not empty either.
// leads tells whether it came from the start of the sentence.
type preTokenizer func(words []string, text string, leads bool) []string

type preTokenizerSpec struct {
	Type             string
	PreTokenizers    []*preTokenizerSpec
	AddPrefixSpace   *bool `json:"add_prefix_space"`
	UseRegex         *bool `json:"use_regex"`
	Replacement      string
	PrependScheme    string `json:"prepend_scheme"`
	Split            *bool
	Pattern          patternSpec
	Behavior         string
	Invert           bool
	IndividualDigits bool `json:"individual_digits"`
}

func (s *preTokenizerSpec) sequence() ([]*preTokenizerSpec, bool) {
	return s.PreTokenizers, s.Type == "Sequence"
}

func buildPreTokenizers(specs []*preTokenizerSpec, normalizers []*normalizerSpec) ([]preTokenizer, error) {
	// We keep no offsets, so we know which word is first only while no step can have moved it.
	startIsKnown := !slices.ContainsFunc(normalizers, func(s *normalizerSpec) bool { return !s.keepsStart() })
	var steps []preTokenizer
	for i, spec := range specs {
		if spec.Type == "Metaspace" && spec.PrependScheme == "first" && (i > 0 || !startIsKnown) {
			return nil, unsupported("pre_tokenizer",
				"Metaspace with prepend_scheme first, after a step that splits or drops text")
		}
		built, err := spec.build()
		if err != nil {
			return nil, err
		}
		steps = append(steps, built)
	}
	return steps, nil
}

func (s *preTokenizerSpec) build() (preTokenizer, error) {
	switch s.Type {
	case "BertPreTokenizer":
		return splitAtSpaces(classPunctuation), nil
	case "WhitespaceSplit":
		return splitAtSpaces(0), nil
	case "Whitespace":
		return splitWordsFromSymbols, nil
	case "ByteLevel":
		return byteLevel(valueOr(s.AddPrefixSpace, true), valueOr(s.UseRegex, true)), nil
	case "Metaspace":
		return s.metaspace()
	case "Punctuation":
		return splitAround(classPattern(classPunctuation), s.Behavior, false)
	case "Digits":
		if s.IndividualDigits {
			return splitAround(classPattern(classDigit), "Isolated", false)
		}
		return splitAround(classPattern(classDigit), "Contiguous", false)
	case "Split":
		find, err := s.Pattern.build()
		if err != nil {
			return nil, err
		}
		return splitAround(find, s.Behavior, s.Invert)
	}
	return nil, unsupported("pre_tokenizer", s.Type)
}

func appendWord(words []string, word string) []string {
	if word == "" {
		return words
	}
	return append(words, word)
}

// splitAtSpaces also makes a word of each character in isolated.
func splitAtSpaces(isolated class) preTokenizer {
	return func(words []string, text string, _ bool) []string {
		start := 0
		for i, r := range text {
			if !(classSpace | isolated).has(r) {
				continue
			}
			words, start = appendWord(words, text[start:i]), i+utf8.RuneLen(r)
			if !classSpace.has(r) {
				words = append(words, text[i:start])
			}
		}
		return appendWord(words, text[start:])
	}
}

// splitWordsFromSymbols finds the matches of \w+|[^\w\s]+.
func splitWordsFromSymbols(words []string, text string, _ bool) []string {
	for start := 0; start < len(text); {
		end, kind := runOfKind(text, start, classWord|classSpace)
		if kind != classSpace {
			words = append(words, text[start:end])
		}
		start = end
	}
	return words
}

// runOfKind returns which of the kinds the character at start has, and where the run of such characters ends.
func runOfKind(text string, start int, kinds class) (end int, kind class) {
	for i, r := range text[start:] {
		if i == 0 {
			kind = classes[r] & kinds
		} else if classes[r]&kinds != kind {
			return start + i, kind
		}
	}
	return len(text), kind
}

func (s *preTokenizerSpec) metaspace() (preTokenizer, error) {
	marker, scheme, split := s.Replacement, s.PrependScheme, valueOr(s.Split, true)
	if utf8.RuneCountInString(marker) != 1 {
		return nil, errors.New("the Metaspace replacement must be one character")
	}
	if !slices.Contains([]string{"", "always", "first", "never"}, scheme) {
		return nil, unsupported("Metaspace prepend_scheme", scheme)
	}
	if !valueOr(s.AddPrefixSpace, true) {
		scheme = "never"
	}
	return func(words []string, text string, leads bool) []string {
		text = strings.ReplaceAll(text, " ", marker)
		if scheme != "never" && (leads || scheme != "first") && !strings.HasPrefix(text, marker) {
			text = marker + text
		}
		for split {
			next := strings.Index(text[1:], marker) + 1
			if next == 0 {
				break
			}
			words, text = append(words, text[:next]), text[next:]
		}
		return append(words, text)
	}, nil
}

// splitAround cuts a text into delimiters and the parts between, and joins neighbours as behavior says.
func splitAround(find pattern, behavior string, invert bool) (preTokenizer, error) {
	var joins func(previousIsDelimiter, isDelimiter bool) bool
	switch behavior {
	case "", "Isolated", "Removed":
		joins = func(_, _ bool) bool { return false }
	case "MergedWithPrevious":
		joins = func(previous, current bool) bool { return !previous && current }
	case "MergedWithNext":
		joins = func(previous, current bool) bool { return previous && !current }
	case "Contiguous":
		joins = func(previous, current bool) bool { return previous == current }
	default:
		return nil, fmt.Errorf("a pre_tokenizer has the unknown behavior %q", behavior)
	}
	return func(words []string, text string, _ bool) []string {
		var word span
		previous := false
		add := func(end int, isDelimiter bool) {
			if !joins(previous, isDelimiter) {
				words, word.start = appendWord(words, text[word.start:word.end]), word.end
			}
			if isDelimiter && behavior == "Removed" {
				word.start = end
			}
			word.end, previous = end, isDelimiter
		}
		for _, match := range find(text) {
			if word.end < match.start {
				add(match.start, invert)
			}
			add(match.end, !invert)
		}
		if word.end < len(text) {
			add(len(text), invert)
		}
		return appendWord(words, text[word.start:word.end])
	}, nil
}
