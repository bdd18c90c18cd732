package tokenizer

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/model/hub/hubtest"
	"parascope/internal/testenv"
)

// folderCase is a tokenizer's files, and what Python made of them.
type folderCase struct {
	Name        string
	Hub, Shared string
	Copy        []string
	Files       map[string]json.RawMessage // a JSON string holds a text file
	Kind        string
	VocabSize   int    `json:"vocab_size"`
	PadID       *int32 `json:"pad_id"`
	MaxLength   int    `json:"max_length"`
	Digests     map[string]string
}

// files maps names to contents.
type files map[string]string

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		testenv.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func (f files) load(t testing.TB) *Tokenizer {
	t.Helper()
	tok, err := Load(f.write(t))
	testenv.Check(t, err)
	return tok
}

func (c folderCase) gather(t testing.TB) files {
	t.Helper()
	var source string
	if c.Hub != "" {
		source = hubtest.Files(t, c.Hub, c.Copy...)
	} else if c.Shared != "" {
		source = testenv.SharedFile(t, "tokenizers/"+c.Shared)
	}
	all := files{}
	for _, name := range c.Copy {
		all[name] = string(readFile(t, filepath.Join(source, name)))
	}
	for name, content := range c.Files {
		var text string
		if json.Unmarshal(content, &text) != nil {
			text = string(content)
		}
		all[name] = text
	}
	return all
}

func findCase(t testing.TB, list, name string) folderCase {
	t.Helper()
	for _, c := range readTestdata[folderCase](t, list) {
		if c.Name == name {
			return c
		}
	}
	t.Fatalf("testdata/%s.json has no case %q", list, name)
	return folderCase{}
}

func (c folderCase) check(t *testing.T) {
	t.Parallel()
	tok := c.gather(t).load(t)
	if tok.Kind != c.Kind || tok.VocabSize != c.VocabSize || tok.MaxLength != c.MaxLength {
		t.Errorf("got %s with %d tokens and limit %d, want %s with %d and %d",
			tok.Kind, tok.VocabSize, tok.MaxLength, c.Kind, c.VocabSize, c.MaxLength)
	}
	if c.PadID != nil && tok.PadID != *c.PadID {
		t.Errorf("PadID = %d, want %d", tok.PadID, *c.PadID)
	}
	tokens := func(text string) []byte { return packIDs(tok.Tokens(text)) }
	encodings := func(p textPair) []byte {
		a := tok.Tokens(p.a)
		pair, single := tok.Pair(a, tok.Tokens(p.b), p.limit), tok.Single(a, p.limit)
		return packIDs(pair.IDs, pair.TypeIDs, single.IDs, single.TypeIDs)
	}
	want := func(name string) []string { return strings.Fields(c.Digests[name]) }
	texts := seededTexts(t)
	checkDigests(t, "seeded texts", want("seeded"), texts, seededChunk, tokens)
	checkDigests(t, "seeded pairs", want("pairs"), seededPairs(texts), 4*seededChunk, encodings)
	if c.Copy != nil {
		checkDigests(t, "shared sentences", want("shared"), sharedSentences(t, sharedFiles...), sharedChunk, tokens)
		checkDigests(t, "MRPC pairs", want("mrpc"), mrpcPairs(t), sharedChunk, encodings)
		checkSweep(t, c.Digests["sweep"], tokens)
	}
}

func TestPublishedTokenizersMatchPython(t *testing.T) {
	for _, c := range readTestdata[folderCase](t, "real") {
		t.Run(c.Name, c.check)
	}
}

func TestTinyTokenizersMatchPython(t *testing.T) {
	for _, c := range readTestdata[folderCase](t, "tiny") {
		t.Run(c.Name, c.check)
	}
}

type componentCase struct {
	Name         string
	Normalizer   *normalizerSpec
	PreTokenizer *preTokenizerSpec `json:"pre_tokenizer"`
	Digests      map[string]string
}

// Components are compared by their text, which shows differences that a vocabulary would hide as unknown tokens.
func TestComponentsMatchPython(t *testing.T) {
	loadUnicode()
	texts := seededTexts(t)
	for _, c := range readTestdata[componentCase](t, "components") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			apply := c.build(t)
			checkDigests(t, "seeded texts", strings.Fields(c.Digests["seeded"]), texts, seededChunk, apply)
			if sweep, ok := c.Digests["sweep"]; ok {
				checkSweep(t, sweep, apply)
			}
		})
	}
}

// build returns a function that gives the words of a text, with 0xFE between them.
func (c componentCase) build(t *testing.T) func(string) []byte {
	normalize, err := buildNormalizer(flatten(c.Normalizer))
	testenv.Check(t, err)
	preTokenizers, err := buildPreTokenizers(flatten(c.PreTokenizer), nil)
	testenv.Check(t, err)
	tok := &Tokenizer{preTokenizers: preTokenizers}
	return func(text string) []byte {
		if text = normalize(text); text == "" {
			return nil
		}
		var words [][]byte
		for _, word := range tok.words(text, true, new(scratch)) {
			words = append(words, []byte(word))
		}
		return bytes.Join(words, []byte{0xFE})
	}
}
