package tokenizer

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedTokenSpec is a token that is cut out of the text before the model sees it.
type addedTokenSpec struct {
	ID             int32
	Content        string
	SingleWord     bool `json:"single_word"`
	LStrip, RStrip bool
	Normalized     *bool // if absent, all but special tokens are
	Special        bool
}

// UnmarshalJSON also takes a bare string.
func (s *addedTokenSpec) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &s.Content)
	}
	type fields addedTokenSpec
	return json.Unmarshal(data, (*fields)(s))
}

// addedVocabulary numbers added tokens as tokenizers does, whatever ids the files claim:
// by the model's vocabulary if it has them, and otherwise after it, in order.
type addedVocabulary struct {
	vocab  *trie
	tokens []addedTokenSpec
	index  map[string]int
	nextID int32
}

// put adds a token, or replaces the options of one that is there.
func (v *addedVocabulary) put(token addedTokenSpec) {
	if i, ok := v.index[token.Content]; ok {
		token.ID = v.tokens[i].ID
		v.tokens[i] = token
		return
	}
	if token.Content == "" {
		return
	}
	if token.ID = v.vocab.id(token.Content); token.ID == none {
		token.ID = v.nextID
	}
	v.nextID = max(v.nextID, token.ID+1)
	v.index[token.Content] = len(v.tokens)
	v.tokens = append(v.tokens, token)
}

// putNew leaves a token that is there as it is.
func (v *addedVocabulary) putNew(token addedTokenSpec) {
	if _, ok := v.index[token.Content]; !ok {
		v.put(token)
	}
}

// id returns the id of an added or ordinary token, or none.
func (v *addedVocabulary) id(content string) int32 {
	if i, ok := v.index[content]; ok {
		return v.tokens[i].ID
	}
	if content == "" {
		return none
	}
	return v.vocab.id(content)
}

// matcher collects the tokens that are matched before normalizing, or else those matched after.
func (v *addedVocabulary) matcher(normalized bool, normalize normalizer, skipSpecial bool) addedTokens {
	a := addedTokens{skipSpecial: skipSpecial}
	var patterns []entry
	seen := map[string]bool{"": true}
	for _, token := range v.tokens {
		if valueOr(token.Normalized, !token.Special) != normalized {
			continue
		}
		pattern := token.Content
		if normalized {
			pattern = normalize(pattern)
		}
		if !seen[pattern] {
			seen[pattern], a.firstBytes[pattern[0]] = true, true
			patterns, a.tokens = append(patterns, entry{pattern, int32(len(a.tokens))}), append(a.tokens, token)
		}
	}
	a.patterns = newTrie(patterns)
	return a
}

// addedTokens finds added tokens in a text: the leftmost first, and the longest there.
type addedTokens struct {
	patterns    *trie // to places in tokens
	tokens      []addedTokenSpec
	firstBytes  [256]bool
	skipSpecial bool
}

// segment is an added token, or the text between two.
type segment struct {
	text  string
	id    int32 // none for text
	leads bool  // whether the text is at the very start
}

func (s segment) isToken() bool { return s.id != none }

// split never yields empty text.
func (a *addedTokens) split(text string) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		done := 0
		for from := 0; ; {
			token, start, end := a.find(text, from)
			if token == nil {
				break
			}
			from = end
			if token.LStrip && end <= done {
				continue // a token of spaces, all of which the one before it stripped
			}
			if token.LStrip && done < start {
				start = done + len(strings.TrimRightFunc(text[done:start], unicode.IsSpace))
			}
			if token.RStrip {
				end = len(text) - len(strings.TrimLeftFunc(text[max(end, done):], unicode.IsSpace))
			}
			if done < start && !yield(segment{text[done:start], none, done == 0}) {
				return
			}
			if !yield(segment{id: token.ID}) {
				return
			}
			done = end
		}
		if done < len(text) {
			yield(segment{text[done:], none, done == 0})
		}
	}
}

func (a *addedTokens) find(text string, from int) (token *addedTokenSpec, start, end int) {
	if len(a.tokens) == 0 {
		return nil, 0, 0
	}
	for start = from; start < len(text); start++ {
		if !a.firstBytes[text[start]] {
			continue
		}
		place, length := a.patterns.longest(trieRoot, text[start:])
		if length == 0 {
			continue
		}
		token, end = &a.tokens[place], start+length
		if skip := (token.Special && a.skipSpecial) || (token.SingleWord && touchesWord(text, start, end)); !skip {
			return token, start, end
		}
		start = end - 1
	}
	return nil, 0, 0
}

func touchesWord(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	return classWord.has(before) || classWord.has(after)
}
