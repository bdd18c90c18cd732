package neural

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/model/safetensors"
	"parascope/internal/scorer"
)

// startHalf runs a GPU's fp16 graph on the CPU, which rounds the weights as a GPU does but not every step.
func startHalf(t *testing.T, m *model.Model) *loadedModel {
	t.Helper()
	load := loadRequest{Library: library(t), Padded: true, Half: true, Threads: 1}
	s, err := launch(t.Context(), m, load, "", scorer.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// editWeights changes the header and the data of a tiny model's safetensors file.
func editWeights(t *testing.T, dir string, edit func(header map[string]map[string]any, data []byte) []byte) {
	t.Helper()
	path := filepath.Join(dir, "model.safetensors")
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	var header map[string]map[string]any
	if err := json.Unmarshal(file[8:end], &header); err != nil {
		t.Fatal(err)
	}
	data := edit(header, file[end:])
	text, _ := json.Marshal(header)
	text = append(text, strings.Repeat(" ", -len(text)&7)...)
	if err := os.WriteFile(path, slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data),
		0o644); err != nil {
		t.Fatal(err)
	}
}

// withWideHeads returns a tiny model whose heads have 8 values, the fewest that the fused kernel takes.
func withWideHeads(t *testing.T, name string) *model.Model {
	t.Helper()
	dir := modeltest.Tiny(t, name)
	key := "num_attention_heads"
	if strings.HasPrefix(name, "distilbert") {
		key = "n_heads"
	}
	modeltest.EditJSON(t, filepath.Join(dir, "config.json"), map[string]any{key: 2})
	if strings.HasPrefix(name, "mpnet") {
		editWeights(t, dir, func(header map[string]map[string]any, data []byte) []byte {
			for name, entry := range header {
				if strings.Contains(name, "relative_attention_bias") {
					start := entry["data_offsets"].([]any)[0].(float64)
					entry["shape"], entry["data_offsets"] = []int{32, 2}, []float64{start, start + 256}
					header["unused"] = map[string]any{
						"dtype": "F32", "shape": []int{64}, "data_offsets": []float64{start + 256, start + 512},
					}
				}
			}
			return data
		})
	}
	return open(t, dir, model.Options{})
}

// architectures has a cross-encoder and a bi-encoder of each family.
var architectures = []string{
	"bert-cross", "bert-bi", "distilbert-cross", "distilbert-bi", "electra-cross", "electra-bi",
	"mpnet-cross", "mpnet-bi", "roberta-cross", "roberta-bi", "xlmr-bf16", "xlmr-bi",
}

func TestFP16GraphsAgreeWithPyTorch(t *testing.T) {
	expected := modeltest.PyTorch(t)
	sentences, inputs := asInputs(expected.Pairs)
	for name, want := range expected.Scores {
		if strings.HasPrefix(name, "onnx-") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startHalf(t, openTiny(t, name))
			if info := s.Info(); info.Precision != scorer.PrecisionFP16 || !strings.Contains(info.Graph, "padded and masked") {
				t.Errorf("info = %+v", info)
			}
			checkClose(t, score(t, s, sentences, inputs), want, 3e-3)
		})
	}
}

func TestFP16GraphsOfTrainedModelsAgreeWithPyTorch(t *testing.T) {
	const few = 40
	sentences, inputs := mrpc(t, 0)
	for _, repo := range []string{crossMiniLM, biMiniLM} {
		m := open(t, hubtest.Model(t, repo), model.Options{})
		checkClose(t, score(t, startHalf(t, m), sentences, inputs[:few]),
			pyTorchScores(t, repo, m.Description.Kind)[:few], 1e-3)
	}
}

func TestGraphsForFusedAttentionAgreeWithExactLengths(t *testing.T) {
	sentences, inputs := asInputs(modeltest.PyTorch(t).Pairs)
	for _, name := range architectures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := withWideHeads(t, name)
			graph, _ := m.Graph(model.Form{Padded: true, Half: true})
			s := startHalf(t, m)
			if !slices.ContainsFunc(graph.Feeds, func(f model.Feed) bool { return f.Role == model.Spans }) ||
				!strings.Contains(s.info.Graph, "padded and masked") {
				t.Fatalf("feeds = %v, info = %+v", graph.Feeds, s.info)
			}
			checkClose(t, score(t, s, sentences, inputs), score(t, start(t, m), sentences, inputs), 3e-3)
		})
	}
}

// The CPU's kernel reads only the lengths, so the rest is held to the form that ONNX Runtime documents.
func TestSpansHoldLengthsThenQueryStartsThenKeyStarts(t *testing.T) {
	got, shape := layOut(&model.Graph{}, model.Spans, []sequence{{IDs: make([]int32, 7)}, {IDs: make([]int32, 3)}}, 2, 8)
	if want := []int32{7, 3, 0, 8, 16, 0, 8, 16}; !slices.Equal(got, want) || !slices.Equal(shape, []int64{8}) {
		t.Errorf("got %v shaped %v, want %v", got, shape, want)
	}
}

func TestGraphThatMisreadsItsMaskIsFoundOut(t *testing.T) {
	m := openTiny(t, "onnx-bi")
	graph, _ := m.Graph(model.Form{Padded: true})
	for i, feed := range graph.Feeds {
		if feed.Role == model.Mask {
			graph.Feeds[i].Role, graph.PadID = model.TokenIDs, 5 // never zero, so it hides nothing
		}
	}
	load := loadRequest{
		Library: library(t), Padded: true, Threads: 1, Graph: graph,
		Samples: samples(m), MaxLength: m.Description.MaxLength,
	}
	child, loaded, err := startProcess(t.Context(), load, scorer.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	defer child.close()
	if !loaded.PaddingShows {
		t.Errorf("loaded = %+v", loaded)
	}
}

// scaled returns bert-cross with the tensors whose names end so multiplied by a factor.
func scaled(t *testing.T, ending string, factor float32) *model.Model {
	t.Helper()
	dir := modeltest.Tiny(t, "bert-cross")
	tensors, err := safetensors.ReadHeader(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	editWeights(t, dir, func(header map[string]map[string]any, data []byte) []byte {
		for name, tensor := range tensors {
			if strings.HasSuffix(name, ending) {
				start := int64(header[name]["data_offsets"].([]any)[0].(float64))
				for value := range slices.Chunk(data[start:start+tensor.Size], 4) {
					binary.LittleEndian.PutUint32(value,
						math.Float32bits(factor*math.Float32frombits(binary.LittleEndian.Uint32(value))))
				}
			}
		}
		return data
	})
	return open(t, dir, model.Options{})
}

func TestFP16WithLargeValues(t *testing.T) {
	sentences, inputs := madeUp(12)
	t.Run("whose squares overflow", func(t *testing.T) {
		m := scaled(t, "word_embeddings.weight", 4000)
		checkClose(t, score(t, startHalf(t, m), sentences, inputs), score(t, start(t, m), sentences, inputs), 3e-3)
	})
	t.Run("that overflow themselves", func(t *testing.T) {
		m := scaled(t, "intermediate.dense.weight", 1e7)
		score(t, start(t, m), sentences, inputs)
		_, err := startHalf(t, m).Score(t.Context(), sentences, inputs)
		checkError(t, err, "the most that fp16 holds: score in fp32")
	})
}

func TestShardsGrowWithTheSpeedOfTheDevice(t *testing.T) {
	n := loadedModel{model: openTiny(t, "bert-cross")}
	for precision, want := range map[string]int64{
		scorer.PrecisionFP32: maxShardVectors, scorer.PrecisionFP16: maxHalfShardVectors,
	} {
		n.info = scorer.Info{Device: scorer.DeviceCUDA, Precision: precision}
		if got := n.budget(firstShards) / n.work(50); got != want {
			t.Errorf("a full shard in %s holds %d inputs, want %d", precision, got, want)
		}
	}
}
