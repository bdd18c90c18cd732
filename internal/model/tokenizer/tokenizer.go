// Package tokenizer turns sentences into the token ids that a Hugging Face model expects.
//
// It reads the model's own tokenizer files and gives the same ids as Python's tokenizers library.
// A sentence passes through added tokens, a normalizer, a pre-tokenizer and a model, in that order;
// Pair and Single then truncate it and add the special tokens.
package tokenizer

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Tokenizer is immutable once loaded, and safe for concurrent use.
type Tokenizer struct {
	rawTokens        addedTokens // matched in the text as given
	normalizedTokens addedTokens // matched after normalizing
	normalize        normalizer
	preTokenizers    []preTokenizer
	model            model
	single, pair     template
	truncateLeft     bool

	kind      string
	files     []string
	warnings  []string
	padID     int32
	vocabSize int
	maxLength int
}

// model turns one word, never empty, into ids.
type model interface {
	appendIDs(ids []int32, word string, work *scratch) []int32
	vocabulary() *trie
}

// scratch holds the buffers of one Tokens call, so that the next call need not allocate them.
type scratch struct {
	ids          []int32
	words, spare []string
	symbols      []symbol
	candidates   mergeQueue
	lattice      []latticeNode
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// maxPooledText keeps the buffers grown for a huge text out of the pool.
const maxPooledText = 64 << 10

// Tokens returns the ids of one sentence, without special tokens or truncation.
// Bytes that are not UTF-8 are read as U+FFFD.
func (t *Tokenizer) Tokens(text string) []int32 {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	work := scratchPool.Get().(*scratch)
	work.ids = work.ids[:0]
	for part := range t.rawTokens.split(text) {
		if part.isToken() {
			work.ids = append(work.ids, part.id)
		} else {
			t.encodeText(part, work)
		}
	}
	ids := append(make([]int32, 0, len(work.ids)), work.ids...)
	if len(text) <= maxPooledText {
		scratchPool.Put(work)
	}
	return ids
}

func (t *Tokenizer) encodeText(raw segment, work *scratch) {
	for part := range t.normalizedTokens.split(t.normalize(raw.text)) {
		if part.isToken() {
			work.ids = append(work.ids, part.id)
			continue
		}
		for _, word := range t.words(part.text, raw.leads && part.leads, work) {
			work.ids = t.model.appendIDs(work.ids, word, work)
		}
	}
}

// words returns a slice that the next call overwrites.
func (t *Tokenizer) words(text string, leads bool, work *scratch) []string {
	words, spare := append(work.words[:0], text), work.spare
	for _, split := range t.preTokenizers {
		spare = spare[:0]
		for _, word := range words {
			spare = split(spare, word, leads)
		}
		words, spare = spare, words
	}
	work.words, work.spare = words, spare
	return words
}

// Files returns the names of the files that Load read, in the order of FileNames.
func (t *Tokenizer) Files() []string { return slices.Clone(t.files) }

// Warnings returns what Load had to assume and the user should check.
func (t *Tokenizer) Warnings() []string { return slices.Clone(t.warnings) }

// PadID returns the id of the padding token, or 0 if the files name none.
func (t *Tokenizer) PadID() int32 { return t.padID }

// VocabSize returns the largest id plus one.
func (t *Tokenizer) VocabSize() int { return t.vocabSize }

// MaxLength returns model_max_length from tokenizer_config.json, or 0 if it sets no limit.
func (t *Tokenizer) MaxLength() int { return t.maxLength }

// Kind returns "WordPiece", "BPE" or "Unigram".
func (t *Tokenizer) Kind() string { return t.kind }
