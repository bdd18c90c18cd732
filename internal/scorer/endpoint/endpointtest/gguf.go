package endpointtest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model/safetensors"
)

// llama.cpp reads only its own format, and its converter needs PyTorch. This one does for the three models tested.

var tensorNames = strings.NewReplacer(
	"bert.", "", "model.", "", "encoder.layer.", "blk.", "layers.", "blk.",

	"embeddings.word_embeddings", "token_embd", "embeddings.position_embeddings", "position_embd",
	"embeddings.token_type_embeddings", "token_types", "embeddings.LayerNorm", "token_embd_norm",
	"attention.self.query", "attn_q", "attention.self.key", "attn_k", "attention.self.value", "attn_v",
	"attention.output.dense", "attn_output", "attention.output.LayerNorm", "attn_output_norm",
	"intermediate.dense", "ffn_up", "output.dense", "ffn_down", "output.LayerNorm", "layer_output_norm",
	"pooler.dense", "cls", "classifier", "cls.output",

	"embed_tokens", "token_embd", "input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v",
	"self_attn.o_proj", "attn_output", "mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
	"norm.weight", "output_norm.weight",
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type folderFacts struct {
	ModelType    string             `json:"model_type"`
	Hidden       uint32             `json:"hidden_size"`
	Intermediate uint32             `json:"intermediate_size"`
	Layers       uint32             `json:"num_hidden_layers"`
	Heads        uint32             `json:"num_attention_heads"`
	KeyHeads     uint32             `json:"num_key_value_heads"`
	Positions    uint32             `json:"max_position_embeddings"`
	Epsilon      float32            `json:"layer_norm_eps"`
	RMSEpsilon   float32            `json:"rms_norm_eps"`
	Theta        float32            `json:"rope_theta"`
	Template     string             `json:"chat_template"`
	Added        []struct{ ID int } `json:"added_tokens"`
	Model        struct {
		Vocab  map[string]uint32
		Merges []string
	}
}

func (f folderFacts) metadata() Object {
	arch, vocab := f.ModelType, f.Model.Vocab
	tokens, kinds := make([]string, len(vocab)), slices.Repeat([]int32{1}, len(vocab))
	for _, added := range f.Added {
		kinds[added.ID] = 3 // a control token
	}
	for token, id := range vocab {
		if tokens[id] = token; arch == "bert" && kinds[id] == 1 {
			tokens[id] = strings.TrimPrefix("▁"+token, "▁##")
		}
	}
	const prefix = "tokenizer.ggml."
	all := Object{
		"general.architecture": arch, arch + ".context_length": f.Positions, arch + ".embedding_length": f.Hidden,
		arch + ".feed_forward_length": f.Intermediate, arch + ".block_count": f.Layers,
		arch + ".attention.head_count": f.Heads, prefix + "tokens": tokens, prefix + "token_type": kinds,
	}
	maps.Copy(all, map[string]Object{
		"bert": {
			"bert.attention.layer_norm_epsilon": f.Epsilon, "bert.attention.causal": false, prefix + "model": "bert",
			prefix + "token_type_count": uint32(2), prefix + "bos_token_id": vocab["[CLS]"],
			prefix + "eos_token_id": vocab["[SEP]"], prefix + "add_eos_token": true,
		},
		"llama": {
			"llama.attention.head_count_kv": f.KeyHeads, "llama.attention.layer_norm_rms_epsilon": f.RMSEpsilon,
			"llama.rope.freq_base": f.Theta, prefix + "model": "gpt2", prefix + "pre": "smollm",
			prefix + "merges": f.Model.Merges, prefix + "eos_token_id": vocab["<|im_end|>"],
			prefix + "bos_token_id": vocab["<|im_start|>"], "tokenizer.chat_template": f.Template,
		},
	}[arch])
	return all
}

type ggufWriter struct{ bytes.Buffer }

func (w *ggufWriter) put(values ...any) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			w.put(uint64(len(text)), []byte(text))
		} else {
			_ = binary.Write(w, binary.LittleEndian, value)
		}
	}
}

func (w *ggufWriter) putTyped(value any) {
	const unsigned, signed, float, boolean, text, list uint32 = 4, 5, 6, 7, 8, 9
	switch value := value.(type) {
	case uint32:
		w.put(unsigned, value)
	case float32:
		w.put(float, value)
	case bool:
		w.put(boolean, value)
	case string:
		w.put(text, value)
	case []int32:
		w.put(list, signed, uint64(len(value)), value)
	case []string:
		w.put(list, text, uint64(len(value)))
		for _, each := range value {
			w.put(each)
		}
	}
}

func padded(size int64) int64 { return (size + 31) / 32 * 32 }

func writeGGUF(t testing.TB, folder, path string) {
	var facts folderFacts
	for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json"} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		check(t, err)
		check(t, json.Unmarshal(text, &facts))
	}
	tensors, err := safetensors.ReadHeader(filepath.Join(folder, "model.safetensors"))
	check(t, err)
	maps.DeleteFunc(tensors, func(name string, _ safetensors.Tensor) bool { return strings.HasSuffix(name, "_ids") })
	names, metadata := slices.Sorted(maps.Keys(tensors)), facts.metadata()

	var head ggufWriter
	head.put([]byte("GGUF"), uint32(3), uint64(len(names)), uint64(len(metadata)))
	for key, value := range metadata {
		head.put(key)
		head.putTyped(value)
	}
	var offset int64
	for _, name := range names {
		shape := slices.Clone(tensors[name].Shape)
		slices.Reverse(shape)
		head.put(tensorNames.Replace(name), uint32(len(shape)), shape, uint32(0), offset) // in float32
		offset += padded(4 * tensors[name].Elements())
	}
	file, err := os.Create(path)
	check(t, err)
	defer file.Close()
	write := func(data []byte) {
		_, err := file.Write(append(data, make([]byte, padded(int64(len(data)))-int64(len(data)))...))
		check(t, err)
	}
	write(head.Bytes())
	for _, name := range names {
		values, err := safetensors.AppendFloats(nil, tensors[name])
		check(t, err)
		if strings.Contains(name, "q_proj") || strings.Contains(name, "k_proj") {
			interleaveHalves(values, int(facts.Hidden), int(facts.Hidden/facts.Heads))
		}
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		write(data)
	}
}

// interleaveHalves reorders each head's rows, since llama.cpp rotates neighbours where transformers rotates halves.
func interleaveHalves(values []float32, width, rows int) {
	for head := range slices.Chunk(values, rows*width) {
		before := slices.Clone(head)
		for row := range rows {
			copy(head[row*width:][:width], before[(row/2+row%2*rows/2)*width:])
		}
	}
}
