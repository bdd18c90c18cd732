package model

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"parascope/internal/model/tokenizer"
)

// defaultMaxLength applies where neither the tokenizer nor the network sets a limit.
const defaultMaxLength = 512

// Text is a model's tokenizer, with the model's own length limit, prompt and casing.
type Text struct {
	tokenizer     *tokenizer.Tokenizer
	maxLength     int
	prompt        string
	lowerCase     bool
	tokenTypes    bool // whether the network is told which sentence a token belongs to
	firstPosition int32
}

// Tokens returns the ids of a sentence, without special tokens or truncation.
func (t *Text) Tokens(sentence string) []int32 {
	sentence = t.prompt + sentence
	if t.lowerCase {
		sentence = cases.Lower(language.Und, cases.HandleFinalSigma(false)).String(sentence)
	}
	return t.tokenizer.Tokens(sentence)
}

// Pair makes a cross-encoder's input from two results of Tokens. TypeIDs is nil where the network is given zeros.
func (t *Text) Pair(a, b []int32) tokenizer.Encoding {
	return t.typed(t.tokenizer.Pair(a, b, t.maxLength))
}

// Single is Pair for a bi-encoder.
func (t *Text) Single(a []int32) tokenizer.Encoding {
	return t.typed(t.tokenizer.Single(a, t.maxLength))
}

// SingleLength returns the length of what Single makes from so many tokens, and whether it cuts them.
func (t *Text) SingleLength(tokens int) (int, bool) {
	return t.tokenizer.SingleLength(tokens, t.maxLength)
}

func (t *Text) typed(e tokenizer.Encoding) tokenizer.Encoding {
	if !t.tokenTypes {
		e.TypeIDs = nil
	}
	return e
}

func (m *Model) openTokenizer(f *folder, cfg *config, s *sentenceSettings) error {
	dir := s.base
	if e, ok := m.network.(*export); ok && !hasTokenizer(f.path(dir)) && hasTokenizer(f.path(path.Dir(e.file))) {
		dir = path.Dir(e.file)
	}
	t, err := tokenizer.Load(f.path(dir))
	if errors.Is(err, tokenizer.ErrMissing) {
		return fmt.Errorf("the model's tokenizer is missing: %w", err)
	}
	if err != nil {
		return fmt.Errorf("the model's tokenizer cannot be used: %w", err)
	}
	m.Description.Warnings = append(m.Description.Warnings, t.Warnings...)
	for _, name := range t.Files {
		f.use(path.Join(dir, name))
	}

	size := m.network.size()
	if size.vocabulary > 0 && t.VocabSize > size.vocabulary {
		return fmt.Errorf("the tokenizer has %d tokens, but the model has embeddings for only %d. "+
			"Use the tokenizer that was saved with this model",
			t.VocabSize, size.vocabulary)
	}
	// Embedding tables are often rounded up, but not by this much.
	if spare := size.vocabulary - t.VocabSize; spare > max(256, size.vocabulary/50) {
		m.warn("The tokenizer has %d tokens, but the model has embeddings for %d. Check that they belong together.",
			t.VocabSize, size.vocabulary)
	}
	m.Text = Text{
		tokenizer:     t,
		prompt:        s.Prompts[s.DefaultPrompt],
		lowerCase:     s.lowerCase,
		tokenTypes:    t.SendsTypes && size.tokenTypes > 1,
		firstPosition: cfg.firstPosition(),
	}
	m.Description.Tokenizer = t.Kind
	return nil
}

func (m *Model) chooseMaxLength(s *sentenceSettings) error {
	t, limit := m.Text.tokenizer, m.network.size().positions
	length := m.Options.MaxLength
	switch {
	case length == 0:
		length = cmp.Or(max(s.maxLength, 0), t.MaxLength, limit, defaultMaxLength)
		length = min(length, cmp.Or(limit, length))
	case limit > 0 && length > limit:
		return fmt.Errorf("a maximum length of %d is more than the model's %d positions. Choose %[2]d or less", length, limit)
	}
	shortest := t.SpecialTokens(false) + 1
	if m.Description.Kind == CrossEncoder {
		shortest = t.SpecialTokens(true) + 2
	}
	if length < shortest {
		return fmt.Errorf("a maximum length of %d leaves no room for the text. Choose at least %d", length, shortest)
	}
	m.Text.maxLength, m.Description.MaxLength = length, length
	return nil
}
