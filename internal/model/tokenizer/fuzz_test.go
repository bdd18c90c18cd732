package tokenizer

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const fuzzText = " The cafe\u0301s, [SEP] <mask>\r\n中文  1000 😀"

func checkIDsInRange(t *testing.T, tok *Tokenizer, text string) {
	t.Helper()
	ids := tok.Tokens(text)
	for _, id := range slices.Concat(ids, tok.Pair(ids, ids, 16).IDs, tok.Single(ids, 4).IDs, []int32{tok.PadID}) {
		if id < 0 || int(id) >= tok.VocabSize {
			t.Fatalf("id %d is outside the vocabulary of %d", id, tok.VocabSize)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range readTestdata[folderCase](f, "tiny") {
		if file, ok := c.Files[tokenizerFile]; ok {
			f.Add(string(file), string(c.Files[settingsFile]))
		}
	}
	for _, c := range readTestdata[map[string]json.RawMessage](f, "components") {
		for _, part := range []string{"normalizer", "pre_tokenizer"} {
			if spec, ok := c[part]; ok {
				f.Add(withPart(`"` + part + `": ` + string(spec))[tokenizerFile], "")
			}
		}
	}
	f.Fuzz(func(t *testing.T, file, settings string) {
		all := files{tokenizerFile: file}
		if settings != "" {
			all[settingsFile] = settings
		}
		tok, err := Load(all.write(t))
		if err == nil {
			checkIDsInRange(t, tok, fuzzText)
		} else if !strings.HasPrefix(err.Error(), "tokenizer") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

func FuzzCharsmap(f *testing.F) {
	loadUnicode()
	for _, c := range readTestdata[componentCase](f, "components") {
		if c.Name == "Precompiled" {
			f.Add(c.Normalizer.Charsmap, fuzzText)
		}
	}
	f.Add([]byte("\x0c\x00\x00\x00"+"\x00\x00\x00\x00\x01\x0d\x00\x00\x00\x00\x00\x80"+"é\x00"), "\x01\u0301")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		m, err := parseCharsmap(data)
		if err != nil {
			return
		}
		if got := m.normalize(strings.ToValidUTF8(text, "?")); !utf8.ValidString(got) {
			t.Fatalf("%q is not UTF-8", got)
		}
	})
}

func FuzzTokens(f *testing.F) {
	var all []*Tokenizer
	for _, c := range readTestdata[folderCase](f, "tiny") {
		all = append(all, c.gather(f).load(f))
	}
	for _, text := range append(seededTexts(f)[:30], fuzzText, "a\xff\xc3b\xed\xa0\x80") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tok := range all {
			checkIDsInRange(t, tok, text)
			if got, want := tok.Tokens(text), tok.Tokens(strings.ToValidUTF8(text, "\uFFFD")); !slices.Equal(got, want) {
				t.Fatalf("got %v, then %v for the same text as UTF-8", got, want)
			}
		}
	})
}
