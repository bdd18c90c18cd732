package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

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
	pairs         bool   // whether the model reads two sentences at once
	frame         *frame // if they go into a chat template
	lowerCase     bool
	tokenTypes    bool // whether the network is told which sentence a token belongs to
	firstPosition int32
	unread        *int32 // padding, before which a decoder's classifier reads its last token
}

// Sentence is a tokenized text, without special tokens or truncation.
type Sentence struct {
	text string
	// A cross-encoder's prompt goes only before the first sentence of a pair. A bi-encoder's is in both of these.
	first, second []int32
}

// Read tokenizes a sentence.
func (t *Text) Read(text string) Sentence {
	prompted := t.tokens(t.prompt + text)
	if t.pairs && t.prompt != "" {
		return Sentence{text, prompted, t.tokens(text)}
	}
	return Sentence{text, prompted, prompted}
}

// IsEmpty reports whether the tokenizer left nothing of the sentence.
func (s Sentence) IsEmpty() bool { return len(s.second) == 0 }

func (t *Text) tokens(text string) []int32 {
	if t.lowerCase {
		text = cases.Lower(language.Und, cases.HandleFinalSigma(false)).String(text)
	}
	return t.tokenizer.Tokens(text)
}

// Pair makes a cross-encoder's input. TypeIDs is nil where the network is given zeros.
func (t *Text) Pair(a, b Sentence) tokenizer.Encoding {
	var e tokenizer.Encoding
	if t.frame != nil {
		e = t.frame.encode(a.text, b.text, t.maxLength)
	} else {
		e = t.typed(t.tokenizer.Pair(a.first, b.second, t.maxLength))
	}
	for t.unread != nil && len(e.IDs) > 1 && e.IDs[len(e.IDs)-1] == *t.unread {
		e.IDs = e.IDs[:len(e.IDs)-1]
	}
	return e
}

// Single is Pair for a bi-encoder.
func (t *Text) Single(a Sentence) tokenizer.Encoding {
	return t.typed(t.tokenizer.Single(a.first, t.maxLength))
}

// Input is what the model reads of a sentence, which a cross-encoder takes with itself.
func (t *Text) Input(a Sentence) tokenizer.Encoding {
	if t.pairs {
		return t.Pair(a, a)
	}
	return t.Single(a)
}

// SingleLength returns the length of what Single makes, and whether it cuts the sentence.
func (t *Text) SingleLength(a Sentence) (int, bool) {
	return t.tokenizer.SingleLength(len(a.first), t.maxLength)
}

// Hides reports whether two sentences differ only in what is cut off, so that the model cannot tell them apart.
func (t *Text) Hides(a, b Sentence) bool {
	lengthA, lengthB := len(a.second), len(b.second)
	keepA := t.maxLength - t.tokenizer.SpecialTokens(false)
	keepB := keepA
	if t.frame != nil { // which is cut from its end
		keepA, keepB = lengthA, lengthB-max(len(t.frame.ids(a.text, b.text))-t.maxLength, 0)
	} else if t.pairs {
		keepA, keepB = t.tokenizer.Kept(len(a.first), lengthB, t.maxLength)
		keepA -= len(a.first) - lengthA
	}
	shared := t.tokenizer.Shared(a.second, b.second)
	return shared < max(lengthA, lengthB) && (keepA < lengthA && keepA <= shared || keepB < lengthB && keepB <= shared)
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
	if t.UnsureOfCase && !s.lowerCase {
		return errors.New(`vocab.txt has capital letters, but no file says whether the model reads them. ` +
			`Put {"do_lower_case": false} in tokenizer_config.json if it is cased, or true to lowercase the text`)
	}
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
		lowerCase:     s.lowerCase,
		tokenTypes:    t.SendsTypes && size.tokenTypes > 1,
		firstPosition: cfg.firstPosition(),
	}
	m.Description.Tokenizer = t.Kind
	return nil
}

func (m *Model) choosePrompt(s *sentenceSettings) error {
	name := cmp.Or(m.Options.PromptName, s.DefaultPrompt)
	named, known := s.Prompts[name]
	switch {
	case m.Options.Prompt != "" && m.Options.PromptName != "":
		return errors.New("give a prompt or the name of one, and not both")
	case !known && m.Options.PromptName != "" && name != None:
		return fmt.Errorf("the model has no prompt named %q. Choose one of %s, or give the prompt's text", name,
			quoteAll(append(slices.Sorted(maps.Keys(s.Prompts)), None)))
	}
	m.Text.prompt = cmp.Or(m.Options.Prompt, named)
	m.Description.Prompt = m.Text.prompt
	// sentence-transformers saves empty prompts for queries and documents by itself.
	if maps.DeleteFunc(s.Prompts, func(_, prompt string) bool { return prompt == "" }); len(s.Prompts) > 0 {
		m.Description.Prompts = s.Prompts
	}
	return nil
}

// chooseInput settles what depends on the kind of model.
func (m *Model) chooseInput(f *folder, cfg *config, s *sentenceSettings) error {
	m.Text.pairs = m.Description.Kind == CrossEncoder
	if m.Text.pairs && m.Text.tokenizer.LostTypes && m.network.size().tokenTypes > 1 {
		m.Description.Input = "without segment ids, as in transformers 5"
	}
	return m.chooseFrame(f, cfg, s)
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
	if m.Text.pairs {
		shortest = t.SpecialTokens(true) + 2
	}
	if shortest += len(m.Text.tokens(m.Text.prompt)); m.Text.frame != nil {
		shortest = len(m.Text.frame.ids("", "")) + 2
	}
	if length < shortest {
		return fmt.Errorf("a maximum length of %d leaves no room for the text. Choose at least %d", length, shortest)
	}
	m.Text.maxLength, m.Description.MaxLength = length, length
	return nil
}
