package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// ErrMissing is wrapped by Load's error when a folder has no tokenizer files.
var ErrMissing = errors.New("no tokenizer files")

// FileNames lists every file that Load may read.
var FileNames = []string{"tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json"}

type normalizer func(string) string
type word struct {
	text  string
	leads bool
}
type preTokenizer func([]word, word) []word
type segment struct {
	text  string
	id    int32
	leads bool
}

func (s segment) isToken() bool { return s.id >= 0 }

type addedTokens map[string]int32

func (a addedTokens) split(text string) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		start := 0
		for i := 0; i < len(text); i++ {
			for content, id := range a {
				if i >= start && strings.HasPrefix(text[i:], content) {
					if !yield(segment{text[start:i], -1, start == 0}) || !yield(segment{id: id}) {
						return
					}
					start = i + len(content)
				}
			}
		}
		yield(segment{text[start:], -1, start == 0})
	}
}

type vocabulary map[string]int32

func (v *vocabulary) vocabulary() *vocabulary { return v }

func (v *vocabulary) appendIDs(ids []int32, w string, _ *scratch) []int32 {
	before, prefix := len(ids), ""
	if utf8.RuneCountInString(w) > 100 {
		return append(ids, (*v)["[UNK]"])
	}
	for w != "" {
		end := len(w)
		for ; end > 0; end-- {
			if id, ok := (*v)[prefix+w[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], (*v)["[UNK]"])
		}
		w, prefix = w[end:], "##"
	}
	return ids
}

func unsupported(part, name string) error {
	return fmt.Errorf("the %s %q is not supported", part, name)
}

// Load reads the tokenizer files in dir.
func Load(dir string) (*Tokenizer, error) {
	t := &Tokenizer{kind: "WordPiece", rawTokens: addedTokens{}}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			t.files = append(t.files, name)
		}
		return data
	}
	var file struct {
		Model         struct{ Vocab vocabulary }
		Normalizer    struct{ Lowercase bool }
		PostProcessor *postProcessorSpec `json:"post_processor"`
	}
	var lay layout
	config := struct {
		Lower *bool   `json:"do_lower_case"`
		Max   float64 `json:"model_max_length"`
	}{}
	if data := read("tokenizer.json"); data != nil {
		err := json.Unmarshal(data, &file)
		if err == nil {
			lay, err = file.PostProcessor.build()
		}
		if err != nil {
			return nil, fmt.Errorf("tokenizer.json: %w", err)
		}
	} else if data := read("vocab.txt"); data != nil {
		file.Model.Vocab, file.Normalizer.Lowercase = vocabulary{}, true
		for i, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
			file.Model.Vocab[line] = int32(i)
		}
		lay = bertLayout(file.Model.Vocab["[CLS]"], file.Model.Vocab["[SEP]"])
	} else {
		return nil, fmt.Errorf("%w: add the model's tokenizer.json", ErrMissing)
	}
	if data := read("tokenizer_config.json"); data != nil {
		if err := json.Unmarshal(data, &config); err != nil {
			return nil, fmt.Errorf("tokenizer_config.json: %w", err)
		}
	}
	lower, vocab := file.Normalizer.Lowercase, file.Model.Vocab
	if config.Lower != nil {
		lower = *config.Lower
	}
	if config.Max < 1e9 {
		t.maxLength = int(config.Max)
	}
	if _, ok := vocab["[UNK]"]; !ok {
		return nil, unsupported("model", "without [UNK]")
	}
	for _, name := range []string{"[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]"} {
		if id, ok := vocab[name]; ok {
			t.rawTokens[name] = id
		}
	}
	t.model, t.single, t.pair, t.padID, t.vocabSize = &vocab, lay.single, lay.pair, vocab["[PAD]"], len(vocab)
	t.normalize = func(s string) string {
		if lower {
			s = strings.ToLower(norm.NFD.String(s))
		}
		return strings.Map(func(r rune) rune {
			if r == 0xFFFD || (r != '\t' && r != '\n' && r != '\r' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)) || (lower && unicode.Is(unicode.Mn, r)) {
				return -1
			}
			return r
		}, s)
	}
	t.preTokenizers = []preTokenizer{func(dst []word, w word) []word {
		for _, f := range strings.Fields(w.text) {
			start := 0
			for i, r := range f {
				if unicode.IsPunct(r) || (r < 128 && unicode.IsSymbol(r)) || unicode.Is(unicode.Ideographic, r) {
					dst = append(dst, word{text: f[start:i]}, word{text: string(r)})
					start = i + utf8.RuneLen(r)
				}
			}
			dst = append(dst, word{text: f[start:]})
		}
		return dst
	}}
	return t, nil
}
