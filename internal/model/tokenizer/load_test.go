package tokenizer

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

const (
	smallVocab = "[UNK]\n[PAD]\n[CLS]\n[SEP]\nthe\ncat\n##s\n"
	smallModel = `"model": {"type": "WordPiece", "vocab": {"[UNK]": 0, "a": 1}}`
	smallBytes = `{"<s>": 0, "</s>": 1, "Ġ": 2, "a": 3, "Ġa": 4}`
)

func withPart(part string) files { return files{tokenizerFile: "{" + smallModel + ", " + part + "}"} }
func withModel(model string) files {
	return files{tokenizerFile: `{"model": ` + model + "}"}
}

func withRegex(regex string) files {
	return withPart(`"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "` +
		strings.ReplaceAll(regex, `\`, `\\`) + `"}}`)
}

func withNormalizers(count int, step string) files {
	return withPart(`"normalizer": {"type": "Sequence", "normalizers": [` + strings.Repeat(step+",", count-1) +
		step + `]}`)
}

func withTemplate(single string) files {
	return withPart(`"post_processor": {"type": "TemplateProcessing", "single": [` + single + `]}`)
}

func TestLoadExplainsBadFolders(t *testing.T) {
	tests := []struct {
		name  string
		files files
		is    error
		says  string
	}{
		{"empty", files{}, ErrMissing, "add the model's tokenizer.json"},
		{"only settings", files{settingsFile: "{"}, ErrMissing, "save_pretrained"},
		{"SentencePiece", files{"spiece.model": "x"}, ErrMissing, "spiece.model; to write tokenizer.json from it, run this"},
		{"no merges", files{vocabJSONFile: smallBytes}, ErrMissing, "add the merges.txt"},
		{"no vocab.json", files{mergesFile: "a b"}, ErrMissing, "add the vocab.json"},

		{"normalizer", withPart(`"normalizer": {"type": "Sequence", "normalizers": [{"type": "Nmt"}]}`), ErrUnsupported,
			`normalizer "Nmt"`},
		{"pre-tokenizer", withPart(`"pre_tokenizer": {"type": "UnicodeScripts"}`), ErrUnsupported,
			`pre_tokenizer "UnicodeScripts"`},
		{"post-processor", withPart(`"post_processor": {"type": "Other"}`), ErrUnsupported, `post_processor "Other"`},
		{"two templates",
			withPart(`"post_processor": {"type": "Sequence", "processors": [{"type": "BertProcessing"}, {"type": ` +
				`"RobertaProcessing"}]}`),
			ErrUnsupported, "BertProcessing and RobertaProcessing"},
		{"WordLevel", withModel(`{"vocab": {"a": 0}, "unk_token": "a"}`), ErrUnsupported, `model "WordLevel"`},
		{"no unk_id", withModel(`{"vocab": [["a", 0]]}`), ErrUnsupported, "without unk_id"},
		{"first after a strip", withPart(`"normalizer": {"type": "Strip", "strip_left": true},
			"pre_tokenizer": {"type": "Metaspace", "replacement": "_", "prepend_scheme": "first"}`), ErrUnsupported,
			"prepend_scheme first"},
		{"lookbehind", withRegex(`(?<=a)b`), ErrUnsupported, "(?<=a)b"},
		{"word class", withRegex(`\w+`), ErrUnsupported, "regular expression"},
		{"POSIX class", withRegex(`[[:alpha:]]`), ErrUnsupported, "[:alpha:]"},
		{"intersection", withRegex(`[a-z&&b]`), ErrUnsupported, "&&"},
		{"empty line start", withRegex(`^a*`), ErrUnsupported, "^a*"},
		{"long regex", withRegex(strings.Repeat(`\p{L}`, 300)), ErrUnsupported, "of 1500 bytes"},
		{"flag", withRegex(`(?m).`), ErrUnsupported, "(?m)"},
		{"other class", files{vocabTextFile: smallVocab, settingsFile: `{"tokenizer_class": "BertJapaneseTokenizer"}`},
			ErrUnsupported, "BertJapaneseTokenizer"},
		{"other model type", files{vocabTextFile: smallVocab, modelConfigFile: `{"model_type": "esm"}`},
			ErrUnsupported, `"esm"`},
		{"vocab.txt for RoBERTa", files{vocabTextFile: smallVocab, modelConfigFile: `{"model_type": "roberta"}`},
			ErrUnsupported, `"roberta"`},
		{"not byte-level", files{vocabJSONFile: `{"a": 0, "aa": 1}`, mergesFile: "a a"}, ErrUnsupported, "not byte-level"},

		{"cut short", files{tokenizerFile: "{\n\"model\": {\n\"voc"}, nil, "tokenizer.json: line 3 is not valid JSON"},
		{"a list", files{tokenizerFile: "[]"}, nil, "array where an object belongs"},
		{"foreign JSON", files{tokenizerFile: `{"class_name": "Tokenizer"}`}, nil, "not a Hugging Face tokenizer"},
		{"LFS pointer", files{tokenizerFile: "version https://git-lfs.github.com/spec/v1\n"}, nil, "git lfs pull"},
		{"not UTF-8", files{vocabTextFile: "\xff\xfe[\x00"}, nil, "vocab.txt: it is not UTF-8"},
		{"empty vocabulary", files{vocabTextFile: ""}, nil, "vocab.txt: the vocabulary is empty"},
		{"no unknown token", files{vocabTextFile: "a\n"}, nil, `lacks the unknown token "[UNK]"`},
		{"no separator", files{vocabTextFile: "[UNK]\n[CLS]\n"}, nil, `lacks the special token "[SEP]"`},
		{"negative id", withModel(`{"vocab": {"a": -1}}`), nil, `token "a" has no id`},
		{"no score", withModel(`{"vocab": [["a", null]]}`), nil, `token "a" has no score`},
		{"unk_id too large", withModel(`{"vocab": [["a", 0]], "unk_id": 1}`), nil, "unk_id 1 is outside"},
		{"dropout", withModel(`{"vocab": {"a": 0}, "merges": [], "dropout": 0.1}`), nil, "dropout 0.1"},
		{"bad merge", withModel(`{"vocab": {"a": 0}, "merges": ["a a a"]}`), nil, "merge 1 is not two tokens"},
		{"bad merge line", files{vocabJSONFile: smallBytes, mergesFile: "#version: 0.2\nĠ a\nĠa\n"}, nil,
			"merges.txt: line 3"},
		{"empty merges", files{vocabJSONFile: smallBytes, mergesFile: "#version: 0.2\n"}, nil, "holds no merges"},
		{"foreign merges", files{vocabJSONFile: smallBytes, mergesFile: "a a\n"}, nil, `merge 1, of "a" and "a"`},
		{"short charsmap", withPart(`"normalizer": {"type": "Precompiled", "precompiled_charsmap": "CAAAAAAA"}`), nil,
			"cut short"},
		{"runaway replacing", withNormalizers(20, `{"type": "Replace", "pattern": {"String": "a"}, "content": "aa"}`), nil,
			"times as long"},
		{"endless steps", withNormalizers(100, `{"type": "NFC"}`), nil, "100 normalizer and pre_tokenizer steps"},
		{"no pattern", withPart(`"normalizer": {"type": "Replace"}`), nil, "has no pattern"},
		{"bad behavior", withPart(`"pre_tokenizer": {"type": "Punctuation", "behavior": "Other"}`), nil, `behavior "Other"`},
		{"bad cls", withPart(`"post_processor": {"type": "BertProcessing", "cls": ["a"]}`), nil, `["token", id]`},
		{"template without A", withTemplate(""), nil, "holds A 0 times"},
		{"template with a stranger", withTemplate(`{"SpecialToken": {"id": "x"}}`), nil, `uses "x"`},
		{"bad setting", files{vocabTextFile: smallVocab, settingsFile: `{"do_lower_case": "no"}`}, nil,
			"tokenizer_config.json: do_lower_case cannot be a JSON string"},
		{"bad side", files{vocabTextFile: smallVocab, settingsFile: `{"truncation_side": "top"}`}, nil,
			`truncation_side is "top"`},
		{"bad special token", files{vocabTextFile: smallVocab, specialTokensFile: `{"cls_token": 2}`}, nil,
			"special_tokens_map.json: cls_token"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := Load(test.files.write(t))
			if err == nil || !strings.Contains(err.Error(), test.says) {
				t.Fatalf("got error %v, want one that says %q", err, test.says)
			}
			for _, sentinel := range []error{ErrMissing, ErrUnsupported} {
				if got, want := errors.Is(err, sentinel), errors.Is(test.is, sentinel); got != want {
					t.Errorf("errors.Is(%q, %q) = %v", err, sentinel, got)
				}
			}
			if !strings.Contains(err.Error(), "; ") && !errors.Is(err, ErrMissing) {
				t.Errorf("%q gives no next step", err)
			}
		})
	}
}

func TestLoadRefusesWhatIsNoSmallFile(t *testing.T) {
	if _, err := Load(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, ErrMissing) ||
		!errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent folder gave %v", err)
	}
	dir := files{vocabTextFile: smallVocab}.write(t)
	testenv.Check(t, os.Truncate(filepath.Join(dir, vocabTextFile), maxFileSize+1))
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "64 MB") {
		t.Errorf("a huge file gave %v", err)
	}
	testenv.Check(t, os.Mkdir(filepath.Join(dir, tokenizerFile), 0o700))
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("a folder named tokenizer.json gave %v", err)
	}
}

func TestLoadFillsGaps(t *testing.T) {
	cased := `{"normalizer": {"type": "BertNormalizer", "lowercase": false}, "pre_tokenizer": {"type": "BertPreTokenizer"},
		"model": {"type": "WordPiece", "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "the": 3, "The": 4, "cats": 5}}}`
	tests := []struct {
		name  string
		files files
		want  []int32
	}{
		{"vocab.txt alone is BERT", files{vocabTextFile: smallVocab}, []int32{2, 4, 5, 6, 3, 3}},
		{"vocab.txt alone that opens as MPNet's does", files{vocabTextFile: "<s>\n<pad>\n</s>\n" + smallVocab},
			[]int32{0, 7, 8, 9, 2, 2, 2}},
		{"byte-order marks", files{vocabTextFile: "\uFEFF" + smallVocab, settingsFile: "\uFEFF" + `{"do_lower_case": false}`},
			[]int32{2, 0, 5, 6, 3, 3}},
		{"Python's Infinity", files{vocabTextFile: smallVocab, settingsFile: `{"model_max_length": Infinity}`},
			[]int32{2, 4, 5, 6, 3, 3}},
		{
			"a generic class without tokenizer.json", files{
				vocabTextFile: smallVocab, settingsFile: `{"tokenizer_class": "TokenizersBackend"}`,
			}, []int32{2, 4, 5, 6, 3, 3},
		},
		{"an unstated do_lower_case leaves tokenizer.json cased",
			files{tokenizerFile: cased, modelConfigFile: `{"model_type": "bert"}`}, []int32{1, 4, 5, 2, 2}},
		{"a family of another kind is ignored", files{tokenizerFile: cased, modelConfigFile: `{"model_type": "roberta"}`},
			[]int32{4, 5}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			tok := test.files.load(t)
			if got := tok.Pair(tok.Tokens("The cats"), nil, 0).IDs; !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestOldRobertaFolderNeedsNoModelType(t *testing.T) {
	tok, err := Load(testenv.SharedFile(t, "tokenizers/roberta-base"))
	testenv.Check(t, err)
	want := strings.Fields(findCase(t, "real", "roberta-base vocab.json").Digests["seeded"])
	checkDigests(t, "seeded texts", want, seededTexts(t), seededChunk, func(text string) []byte {
		return packIDs(tok.Tokens(text))
	})
	if tok.PadID != 1 || tok.SpecialTokens(true) != 4 || tok.SpecialTokens(false) != 2 {
		t.Errorf("got pad id %d, and %d and %d special tokens",
			tok.PadID, tok.SpecialTokens(true), tok.SpecialTokens(false))
	}
}

func TestFilesListsWhatWasRead(t *testing.T) {
	all := withPart(`"padding": {"pad_token": "a"}`)
	all[vocabTextFile], all[modelConfigFile], all[specialTokensFile], all["other.json"] = "unused", "{}", "{}", "{}"
	tok := all.load(t)
	if got, want := tok.Files, []string{tokenizerFile, specialTokensFile, modelConfigFile}; !slices.Equal(got, want) {
		t.Errorf("Files = %q, want %q", got, want)
	}
	if tok.PadID != 1 {
		t.Errorf("PadID = %d, want the saved padding token's, 1", tok.PadID)
	}
}

func TestScoresRoundAsInTokenizers(t *testing.T) {
	for number, want := range map[string]float64{
		"-3.5": -3.5, "0": 0, "-1e2": -100, "25E-1": 2.5, "-0.12345678901234567890123": -0.12345678901234568,
		"-11.030927658081055": -11.030927658081056, // one bit off, as Tokenizer.to_str shows
	} {
		if got, ok := parseScore(number); !ok || got != want {
			t.Errorf("parseScore(%s) = %v, %v; want %v", number, got, ok, want)
		}
	}
}
