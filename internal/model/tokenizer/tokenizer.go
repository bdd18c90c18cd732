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
	Kind      string   // "WordPiece", "BPE" or "Unigram"
	Files     []string // that Load read, in the order of FileNames
	PadID     int32    // 0 if the files name no padding token
	VocabSize int      // the largest id plus one
	MaxLength int      // model_max_length, or 0 if the settings have no limit
	// SendsTypes says whether transformers hands token_type_ids to the model. If not they are zero, in training too.
	SendsTypes bool
	// LostTypes says that it does not only because transformers 5 saved the folder.
	LostTypes bool
	// UnsureOfCase says that text is lowercased only for want of a setting, though the vocabulary has capitals.
	UnsureOfCase bool

	rawTokens        addedTokens // matched in the text as given
	normalizedTokens addedTokens // matched after normalizing
	normalize        normalizer
	preTokenizers    []preTokenizer
	model            model
	truncateLeft     bool
	layout
}

// model turns one word, never empty, into ids.
type model interface {
	appendIDs(ids []int32, word string, work *scratch) []int32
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

// Frame returns the ids of a template's pieces with a text between each two. Only the pieces can hold special tokens,
// so a text cannot close its own turn of a chat.
func (t *Tokenizer) Frame(pieces []string, texts ...string) []int32 {
	work := scratchPool.Get().(*scratch)
	defer scratchPool.Put(work)
	work.ids = work.ids[:0]
	pending := segment{leads: true}
	flush := func() {
		t.encodeText(pending, work)
		pending.text, pending.leads = "", false
	}
	for i, piece := range pieces {
		for part := range t.rawTokens.split(piece) {
			if pending.text += part.text; part.isToken() {
				flush()
				work.ids = append(work.ids, part.id)
			}
		}
		if i < len(texts) {
			pending.text += strings.ToValidUTF8(texts[i], "\uFFFD")
		}
	}
	flush()
	return slices.Clone(work.ids)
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

// Encoding is one model input. It is never padded.
type Encoding struct {
	IDs, TypeIDs []int32
	Truncated    bool
}

// Pair joins two results of Tokens with the special tokens, and cuts the longer sentence first
// until the whole fits in maxLength. A maxLength of 0 or less sets no limit. Special tokens are never cut.
func (t *Tokenizer) Pair(a, b []int32, maxLength int) Encoding {
	keepA, keepB := t.Kept(len(a), len(b), maxLength)
	encoding := t.pair.fill(t.Cut(a, keepA), t.Cut(b, keepB))
	encoding.Truncated = keepA < len(a) || keepB < len(b)
	return encoding
}

// Single is Pair for one sentence.
func (t *Tokenizer) Single(a []int32, maxLength int) Encoding {
	keep := min(len(a), t.single.room(maxLength))
	encoding := t.single.fill(t.Cut(a, keep), nil)
	encoding.Truncated = keep < len(a)
	return encoding
}

// SingleLength returns the length of what Single gives for a sentence of a tokens.
func (t *Tokenizer) SingleLength(a, maxLength int) (length int, truncated bool) {
	keep := min(a, t.single.room(maxLength))
	return keep + t.single.specials(), keep < a
}

// PromptLength returns how many ids of Single come before the text that follows a prompt.
func (t *Tokenizer) PromptLength(prompt []int32) int {
	return len(prompt) + t.single.specials() - min(t.single[len(t.single)-1:].specials(), 1)
}

// Kept returns how many tokens of each sentence Pair keeps.
func (t *Tokenizer) Kept(a, b, maxLength int) (keepA, keepB int) {
	return longestFirst(a, b, t.pair.room(maxLength))
}

// Shared counts the tokens that two sentences have in common, from the end that is kept when they are cut.
func (t *Tokenizer) Shared(a, b []int32) int {
	shortest := min(len(a), len(b))
	a, b = t.Cut(a, shortest), t.Cut(b, shortest)
	for n := range shortest {
		if i := shortest - 1 - n; t.truncateLeft && a[i] != b[i] || !t.truncateLeft && a[n] != b[n] {
			return n
		}
	}
	return shortest
}

// SpecialTokens returns how many ids Pair, or else Single, adds to the sentences.
func (t *Tokenizer) SpecialTokens(pair bool) int {
	if pair {
		return t.pair.specials()
	}
	return t.single.specials()
}

// Cut keeps so many ids, from the side that the settings say.
func (t *Tokenizer) Cut(ids []int32, keep int) []int32 {
	if t.truncateLeft {
		return ids[len(ids)-keep:]
	}
	return ids[:keep]
}

// longestFirst shares room between two sentences. When both must be cut, an odd place goes to
// the one that was longer, and to the second if they were equal.
func longestFirst(a, b, room int) (keepA, keepB int) {
	switch {
	case a+b <= room:
		return a, b
	case a > b:
		keepB = min(b, room/2)
		return room - keepB, keepB
	default:
		keepA = min(a, room/2)
		return keepA, room - keepA
	}
}
