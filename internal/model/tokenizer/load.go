package tokenizer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Load reads the tokenizer in a model's folder: tokenizer.json, or else vocab.txt, or else vocab.json with merges.txt.
// Settings in the files beside them apply as they do in transformers' AutoTokenizer.
func Load(dir string) (*Tokenizer, error) {
	loadUnicode()
	f := &folder{dir: dir}
	var read func(*folder, *settings) (*pipelineSpec, error)
	switch {
	case f.has(tokenizerFile):
		read = readTokenizerFile
	case f.has(vocabTextFile):
		read = readWordPieceFiles
	case f.has(vocabJSONFile) && f.has(mergesFile):
		read = readBPEFiles
	default:
		return nil, f.missing()
	}
	s, err := readSettings(f)
	if err != nil {
		return nil, err
	}
	p, err := read(f, s)
	if err != nil {
		return nil, err
	}
	t, err := p.build(s)
	if err != nil {
		return nil, damaged(p.source, err)
	}
	t.Files = f.names()
	return t, nil
}

func readTokenizerFile(f *folder, s *settings) (*pipelineSpec, error) {
	var file struct {
		AddedTokens   []addedTokenSpec `json:"added_tokens"`
		Normalizer    *normalizerSpec
		PreTokenizer  *preTokenizerSpec  `json:"pre_tokenizer"`
		PostProcessor *postProcessorSpec `json:"post_processor"`
		Model         *modelSpec
		Truncation    struct{ Direction string }
		Padding       struct {
			Token string `json:"pad_token"`
		}
	}
	if err := f.decode(tokenizerFile, &file); err != nil {
		return nil, err
	}
	if file.Model == nil {
		return nil, damaged(tokenizerFile, errors.New(`it has no "model", so it is not a Hugging Face tokenizer`))
	}
	p := &pipelineSpec{
		source:         tokenizerFile,
		added:          file.AddedTokens,
		normalizers:    flatten(file.Normalizer),
		preTokenizers:  flatten(file.PreTokenizer),
		model:          file.Model,
		postProcessors: flatten(file.PostProcessor),
		truncationSide: strings.ToLower(file.Truncation.Direction),
		padToken:       file.Padding.Token,
	}
	if named := s.family(); named != nil && named.kind == file.Model.kind() {
		p.family = named
	}
	return p, nil
}

func readWordPieceFiles(f *folder, s *settings) (*pipelineSpec, error) {
	text, err := f.text(vocabTextFile)
	if err != nil {
		return nil, err
	}
	vocab := parseVocabText(string(text))
	usual := bertFamily
	if len(vocab.entries) > 2 && vocab.entries[0].token == "<s>" && vocab.entries[2].token == "</s>" {
		usual = mpnetFamily
	}
	p := &pipelineSpec{
		source:        vocabTextFile,
		normalizers:   []*normalizerSpec{{Type: "BertNormalizer"}},
		preTokenizers: []*preTokenizerSpec{{Type: "BertPreTokenizer"}},
		model:         &modelSpec{Type: kindWordPiece, Vocab: vocab},
	}
	if err := p.chooseFamily(s, usual); err != nil {
		return nil, err
	}
	p.model.UnkToken = new(p.special("unk_token", s))
	p.unsureOfCase = s.Lowercase == nil && isCased(vocab)
	return p, nil
}

// isCased looks for a capitalized word, which the special tokens of an uncased vocabulary are not.
func isCased(vocab vocabSpec) bool {
	return slices.ContainsFunc(vocab.entries, func(e entry) bool {
		return len(e.token) > 1 && 'A' <= e.token[0] && e.token[0] <= 'Z' && 'a' <= e.token[1] && e.token[1] <= 'z'
	})
}

func readBPEFiles(f *folder, s *settings) (*pipelineSpec, error) {
	p := &pipelineSpec{
		source:        vocabJSONFile + " with " + mergesFile,
		preTokenizers: []*preTokenizerSpec{{Type: "ByteLevel", AddPrefixSpace: new(false)}},
		model:         &modelSpec{Type: kindBPE},
	}
	if err := p.chooseFamily(s, robertaFamily); err != nil {
		return nil, err
	}
	if err := f.decode(vocabJSONFile, &p.model.Vocab); err != nil {
		return nil, err
	}
	text, err := f.text(mergesFile)
	if err != nil {
		return nil, err
	}
	if p.model.Merges, err = parseMergesText(string(text)); err != nil {
		return nil, damaged(mergesFile, err)
	}
	if len(p.model.Merges) == 0 {
		return nil, damaged(mergesFile, errors.New("it holds no merges"))
	}
	// XLM and others use the same two file names for a BPE that is not byte-level.
	if !slices.ContainsFunc(p.model.Vocab.entries, func(e entry) bool { return e.token == string(byteCharacters[' ']) }) {
		return nil, damaged(vocabJSONFile, unsupported("model", "BPE that is not byte-level"))
	}
	return p, nil
}

// chooseFamily decides how to read a bare vocabulary. Classes such as BertJapaneseTokenizer have the same files
// and another algorithm, so the usual family is taken only if the settings name nothing.
func (p *pipelineSpec) chooseFamily(s *settings, usual *family) error {
	named := *s
	if s.hasGenericClass() {
		named.Class = ""
	}
	name := cmp.Or(named.Class, named.modelType)
	if p.family = named.family(); name == "" {
		p.family = usual
	}
	if p.family == nil || p.family.kind != usual.kind {
		return fmt.Errorf("%s: %w without a %s; if the model has one, add it, "+
			"or write it by running this in the model's folder: %s",
			p.source, unsupported("tokenizer of", name), tokenizerFile, convertCommand)
	}
	return nil
}
