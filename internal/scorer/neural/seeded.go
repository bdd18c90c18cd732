package neural

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"parascope/internal/model"
	"parascope/internal/scorer"
)

// seededModel is the size of a BERT cross-encoder with random weights, which tries a device without any download.
type seededModel struct{ layers, width int }

const seededWords, seededHeadWidth, seededPositions = 500, 32, 128

// use writes the model into a folder that lasts as long as the work.
func (s seededModel) use(work func(*model.Model) error) error {
	dir, err := os.MkdirTemp("", "parascope-check-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	vocabulary := "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"
	for word := range seededWords {
		vocabulary += fmt.Sprintln(word)
	}
	config, _ := json.Marshal(map[string]any{ // only strings and numbers
		"architectures": []string{"BertForSequenceClassification"}, "model_type": "bert", "hidden_act": "gelu",
		"id2label": map[int]string{0: "not_equivalent", 1: "equivalent"}, "vocab_size": seededWords + 5,
		"num_hidden_layers": s.layers, "hidden_size": s.width, "intermediate_size": 4 * s.width,
		"num_attention_heads": s.width / seededHeadWidth, "max_position_embeddings": seededPositions, "type_vocab_size": 2,
	})
	write := func(name string, content []byte) error { return os.WriteFile(filepath.Join(dir, name), content, 0o600) }
	err = errors.Join(write("config.json", config), write("vocab.txt", []byte(vocabulary)),
		write("model.safetensors", s.weights()))
	if err != nil {
		return err
	}
	m, err := model.Open(dir, model.Options{})
	if err != nil {
		return err
	}
	return work(m)
}

func (s seededModel) weights() []byte {
	random, header, data := rand.New(rand.NewPCG(1, 1)), map[string]any{}, []byte{}
	add := func(name string, mean, spread float64, shape ...int) {
		from, count := len(data), 1
		for _, size := range shape {
			count *= size
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+spread*random.NormFloat64())))
		}
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{from, len(data)}}
	}
	dense := func(name string, out, in int) {
		add(name+".weight", 0, 1/math.Sqrt(float64(in)), out, in)
		add(name+".bias", 0, 0.1, out)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, 0.1, s.width)
		add(name+".LayerNorm.bias", 0, 0.1, s.width)
	}
	add("bert.embeddings.word_embeddings.weight", 0, 1, seededWords+5, s.width)
	add("bert.embeddings.position_embeddings.weight", 0, 0.3, seededPositions, s.width)
	add("bert.embeddings.token_type_embeddings.weight", 0, 0.3, 2, s.width)
	norm("bert.embeddings")
	for i := range s.layers {
		layer := fmt.Sprintf("bert.encoder.layer.%d.", i)
		for _, part := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			dense(layer+"attention."+part, s.width, s.width)
		}
		norm(layer + "attention.output")
		dense(layer+"intermediate.dense", 4*s.width, s.width)
		dense(layer+"output.dense", s.width, 4*s.width)
		norm(layer + "output")
	}
	dense("bert.pooler.dense", s.width, s.width)
	dense("classifier", 2, s.width)
	text, _ := json.Marshal(header) // only strings and numbers
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), data...)
}

// seededPairs makes pairs of the model's words, of 5 to 30 words a sentence.
func seededPairs(count int) (sentences []string, inputs []scorer.Input) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range int32(2 * count) {
		words := make([]string, 5+random.IntN(26))
		for w := range words {
			words[w] = fmt.Sprint(random.IntN(seededWords))
		}
		if sentences = append(sentences, strings.Join(words, " ")); i%2 == 1 {
			inputs = append(inputs, scorer.Input{A: i - 1, B: i})
		}
	}
	return sentences, inputs
}
