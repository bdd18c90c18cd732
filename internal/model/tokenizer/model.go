package tokenizer

import (
	"errors"
	"fmt"
)

const (
	kindWordPiece = "WordPiece"
	kindBPE       = "BPE"
	kindUnigram   = "Unigram"
)

type modelSpec struct {
	Type          string
	Vocab         vocabSpec
	Merges        mergesSpec
	UnkToken      *string `json:"unk_token"`
	UnkID         *int32  `json:"unk_id"`
	SubwordPrefix *string `json:"continuing_subword_prefix"`
	WordSuffix    string  `json:"end_of_word_suffix"`
	MaxWordLength *int    `json:"max_input_chars_per_word"`
	Dropout       float64
	FuseUnk       bool `json:"fuse_unk"`
	ByteFallback  bool `json:"byte_fallback"`
	IgnoreMerges  bool `json:"ignore_merges"`
}

// kind tells the model by its fields in old files, which have no type.
func (s *modelSpec) kind() string {
	switch {
	case s.Type != "":
		return s.Type
	case s.Merges != nil:
		return kindBPE
	case s.Vocab.scores != nil:
		return kindUnigram
	case s.SubwordPrefix != nil:
		return kindWordPiece
	}
	return "WordLevel"
}

func (s *modelSpec) build(vocab *trie) (model, error) {
	if len(s.Vocab.entries) == 0 {
		return nil, errors.New("the vocabulary is empty")
	}
	switch s.kind() {
	case kindWordPiece:
		return newWordPiece(s, vocab)
	case kindBPE:
		return newBPE(s, vocab)
	case kindUnigram:
		return newUnigram(s, vocab)
	}
	return nil, unsupported("model", s.kind())
}

// byteTokens holds the ids of <0x00> to <0xFF>, which spell unknown characters under byte_fallback.
type byteTokens [256]int32

func newByteTokens(vocab *trie) *byteTokens {
	var ids byteTokens
	for b := range ids {
		ids[b] = vocab.id(fmt.Sprintf("<0x%02X>", b))
	}
	return &ids
}

// cover reports whether every byte of text has a token. A nil byteTokens covers nothing.
func (ids *byteTokens) cover(text string) bool {
	for i := range len(text) {
		if ids == nil || ids[text[i]] == none {
			return false
		}
	}
	return true
}
