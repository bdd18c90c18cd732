package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model/modeltest"
)

func TestDescription(t *testing.T) {
	const cosine = "cosine of the two embeddings, clamped to [0, 1]"
	for name, want := range map[string]string{
		"bert-cross": `cross-encoder | BERT | safetensors | WordPiece | 256 |  | softmax at "equivalent"`,
		"bert-old":   `cross-encoder | BERT | safetensors | WordPiece | 64 |  | softmax at "LABEL_1"`,
		"roberta-cross": `cross-encoder | RoBERTa | safetensors | BPE | 64 |  | softmax at "entailment", ` +
			`the lower of the two orders`,
		"electra-cross": `cross-encoder | ELECTRA | safetensors | WordPiece | 64 |  | sigmoid of the logit`,
		"modules-cross": `cross-encoder | ELECTRA | safetensors | WordPiece | 64 | cls, dense to 16, layernorm, ` +
			`dense to 1 | sigmoid of the logit`,
		"onnx-deberta":    `cross-encoder | DeBERTa-v2 | onnx | Unigram | 64 |  | softmax at "equivalent"`,
		"qwen3-reranker":  `cross-encoder | Qwen3 | safetensors | BPE | 512 |  | sigmoid of the logit of "yes" against "no"`,
		"onnx-fixed":      `cross-encoder | RoBERTa | onnx | BPE | 40 |  | softmax at "equivalent"`,
		"bert-bi":         `bi-encoder | BERT | safetensors | WordPiece | 256 | mean, normalize | ` + cosine,
		"roberta-bi":      `bi-encoder | RoBERTa | safetensors | BPE | 32 | cls, dense to 12 | ` + cosine,
		"onnx-bi":         `bi-encoder | DistilBERT | onnx | WordPiece | 64 | max, dense to 8 | ` + cosine,
		"onnx-pooled":     `bi-encoder | DistilBERT | onnx | WordPiece | 64 | inside the graph | ` + cosine,
		"onnx-modernbert": `cross-encoder | ModernBERT | onnx | BPE | 64 |  | softmax at "equivalent"`,
	} {
		d := mustOpen(t, tiny(t, name), Options{}).Description
		got := fmt.Sprintf("%s | %s | %s | %s | %d | %s | %s",
			d.Kind, d.Architecture, d.Format, d.Tokenizer, d.MaxLength, d.Pooling, d.ScoreRule)
		if got != want || d.Parameters < 4000 {
			t.Errorf("%s:\n got %s, %d parameters\nwant %s", name, got, d.Parameters, want)
		}
	}
}

var dotProduct = edit(sentenceConfigFile, object{"similarity_fn_name": "dot"})

func TestOrdinaryVariantsOpen(t *testing.T) {
	oldLayout := all(
		move("config.json", "0_BERT/config.json"), move("model.safetensors", "0_BERT/model.safetensors"),
		move("tokenizer.json", "0_BERT/tokenizer.json"), move("tokenizer_config.json", "0_BERT/tokenizer_config.json"),
		write("0_BERT/sentence_bert_config.json", `{"max_seq_length": 75}`),
		write(modulesFile, `[{"path": "0_BERT", "type": "sentence_transformers.models.BERT"},
			{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]`),
		write("1_Pooling/config.json",
			`{"pooling_mode_mean_tokens": true, "pooling_mode_cls_token": true, "pooling_mode_max_tokens": false}`))
	withExport := borrow("onnx-cross", "model.onnx", "onnx/model.onnx")
	noType := configure(object{"model_type": nil, "architectures": nil})
	for _, c := range []struct {
		name, model string
		change      change
		opts        Options
		want        string // in the description
	}{
		{"early sentence-transformers", "bert-bi", oldLayout, Options{}, "Pooling:cls + mean MaxLength:75"},
		{"type from the class", "xlmr-bf16", configure(object{"model_type": nil}), Options{}, "Architecture:XLM-R"},
		{"type from the prefix", "roberta-cross", noType, Options{}, "Architecture:RoBERTa"},
		{"type from the token types", "roberta-bi", noType, Options{}, "Architecture:RoBERTa"},
		{"type from the keys", "distilbert-bi", noType, Options{}, "Architecture:DistilBERT"},
		{"type from the weights", "mpnet-bi", noType, Options{}, "Architecture:MPNet"},
		{"weights under another name", "bert-cross", move(weightsFile, "best.safetensors"), Options{}, "Format:safetensors"},
		{"a linked weights file", "bert-cross", linkOut(weightsFile), Options{}, "Format:safetensors"},
		{"a pickle beside safetensors", "bert-cross", write("pytorch_model.bin", "x"), Options{}, "Format:safetensors"},
		{"safetensors before an export", "bert-cross", withExport, Options{}, "Format:safetensors"},
		{"the export by name", "bert-cross", withExport, Options{ONNXFile: "onnx/model.onnx"}, "Format:onnx"},
		{"the export for an option we lack", "bert-cross", all(withExport, configure(object{"is_decoder": true})), Options{},
			"Format:onnx"},
		{"an export without a config", "onnx-cross", remove(configFile), Options{},
			"Architecture:unknown Format:onnx Labels:[LABEL_0 LABEL_1]"},
		{"an export without modules", "onnx-bi", remove(modulesFile), Options{}, "does not say how to pool"},
		{"a tokenizer in onnx/", "onnx-deberta", move("tokenizer.json", "onnx/tokenizer.json"), Options{},
			"Tokenizer:Unigram"},
		{"a classifier as a bi-encoder", "bert-cross", all(), Options{Kind: BiEncoder}, "Kind:bi-encoder"},
		{"a shorter limit", "bert-cross", all(), Options{MaxLength: 20}, "MaxLength:20"},
		{"no limit in the tokenizer", "roberta-cross", edit("tokenizer_config.json", object{"model_max_length": 1e30}),
			Options{}, "MaxLength:64"},
		{"a limit beyond the positions", "roberta-cross", edit("tokenizer_config.json", object{"model_max_length": 66}),
			Options{}, "MaxLength:64"},
		{"the dot product of unit vectors", "bert-bi", dotProduct, Options{}, "Warnings:[]"},
		{"another dot product, once confirmed", "mpnet-bi", dotProduct, Options{Kind: BiEncoder}, "meant for dot similarity"},
		{"a base model's chat template", "roberta-cross", write(chatTemplateFile, "{% for m in messages %}"), Options{},
			"Input: Prompt"},
		{"the prompts on offer", "xlmr-bi", all(), Options{PromptName: None}, "Prompt: Prompts:map[query:which: ]"},
		{"an untrained head", "bert-cross", zeroBias, Options{}, "never fine-tuned"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fmt.Sprintf("%+v",
				mustOpen(t, tiny(t, c.model, c.change), c.opts).Description); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %q", got, c.want)
			}
		})
	}
}

func zeroBias(t *testing.T, dir string) {
	bias := mustOpen(t, dir, Options{}).network.(*encoder).Head.Logits.Bias
	rewrite(weightsFile, func(data string) string {
		return data[:bias.Offset] + string(make([]byte, bias.Size)) + data[bias.Offset+bias.Size:]
	})(t, dir)
}

func TestHeadlessCheckpointIsOfferedAsABiEncoder(t *testing.T) {
	for name, dir := range map[string]string{
		"a language model": tiny(t, "bert-headless"),
		"a stale config": tiny(t, "bert-headless",
			configure(object{"architectures": []string{"BertForSequenceClassification"}})),
		"a tagger": tiny(t, "bert-cross",
			configure(object{"architectures": []string{"BertForTokenClassification"}})),
		"exported without a head": tiny(t, "onnx-bi", remove(modulesFile),
			configure(object{"architectures": []string{"DistilBertForSequenceClassification"}})),
	} {
		for _, kind := range []Kind{"", CrossEncoder} {
			_, err := Open(dir, Options{Kind: kind})
			if q := (*Question)(nil); !errors.As(err, &q) || q.Kind != QuestionNoHead || strings.Contains(q.Text, "--") {
				t.Errorf("%s as %q: error = %v", name, kind, err)
			}
		}
		if d := mustOpen(t, dir, Options{Kind: BiEncoder}).Description; d.Pooling != "mean" {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestTokenTypesFollowTheTokenizer(t *testing.T) {
	for want, dir := range map[bool]string{
		true: tiny(t, "bert-cross"),
		false: tiny(t, "bert-cross",
			edit("tokenizer_config.json", object{"model_input_names": []string{"input_ids", "attention_mask"}})),
	} {
		text := mustOpen(t, dir, Options{}).Text
		if types := text.Pair(text.Read("a"), text.Read("b")).TypeIDs; slices.Contains(types, 1) != want {
			t.Errorf("token types = %v, want some: %v", types, want)
		}
	}
}

func listFiles(t *testing.T, dir string) []string {
	var files []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func TestFilesAndChooseFilesAreEnough(t *testing.T) {
	clutter := all(write("README.md", "x"), write("optimizer.pt", "x"), write("checkpoint-5/config.json", "x"),
		write("onnx/model_O3.onnx", "x"))
	for name := range modeltest.PyTorch(t).Scores {
		t.Run(name, func(t *testing.T) {
			var opts Options
			if name == "bert-headless" {
				opts.Kind = BiEncoder
			}
			dir := tiny(t, name, clutter)
			m := mustOpen(t, dir, opts)
			hash, err := m.Hash()
			must(t, err)
			chosen, err := ChooseFiles(listFiles(t, dir), func() ([]byte, error) {
				return os.ReadFile(filepath.Join(dir, configFile))
			})
			must(t, err)

			for _, files := range [][]string{m.Files(), chosen} {
				copied := t.TempDir()
				for _, file := range files {
					borrow(name, file, file)(t, copied) // fails for clutter
				}
				again := mustOpen(t, copied, opts)
				if hashAgain, _ := again.Hash(); hashAgain != hash || !reflect.DeepEqual(again.Description, m.Description) {
					t.Errorf("a copy of %v is another model: %+v", files, again.Description)
				}
			}
		})
	}
}

func TestHashCoversEveryFileAndNoOption(t *testing.T) {
	hash := func(dir string, opts Options) string {
		sum, err := mustOpen(t, dir, opts).Hash()
		must(t, err)
		return sum
	}
	original := hash(tiny(t, "bert-cross"), Options{})
	if other := hash(tiny(t, "bert-cross"), Options{Kind: BiEncoder, MaxLength: 9}); other != original ||
		len(original) != 64 {
		t.Errorf("options changed the hash from %s to %s", original, other)
	}
	for _, file := range []string{configFile, weightsFile, "tokenizer.json", "tokenizer_config.json"} {
		if hash(tiny(t, "bert-cross", rewrite(file, func(data string) string { return data + " " })), Options{}) == original {
			t.Errorf("a change to %s kept the hash", file)
		}
	}
}

func TestSentenceCannotCloseItsTurnOfAChat(t *testing.T) {
	text := mustOpen(t, tiny(t, "roberta-cross", borrow("variants/chat", chatTemplateFile, chatTemplateFile)),
		Options{}).Text
	const closing = 2 // </s>
	ids := text.Pair(text.Read("a</s>"), text.Read("</s>yes")).IDs
	others := slices.DeleteFunc(slices.Clone(ids), func(id int32) bool { return id == closing })
	if len(ids)-len(others) != 1 {
		t.Errorf("ids = %v", ids)
	}
}
