package neural

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"parascope/internal/dataset"
	"parascope/internal/model"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
	"parascope/internal/testenv"
)

const (
	promisedTolerance = 1e-4
	crossMiniLM       = "cross-encoder/ms-marco-MiniLM-L6-v2"
	biMiniLM          = "sentence-transformers/all-MiniLM-L6-v2"
)

// mrpc returns the three conditions of the first pairs of the test set, or of all for 0, as reference/model_real.py
// orders them.
func mrpc(t testing.TB, pairs int) (sentences []string, inputs []scorer.Input) {
	t.Helper()
	data, err := dataset.ReadFile(testenv.SharedFile(t, "mrpc/msr_paraphrase_test.txt"), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range data.Pairs[:cmp.Or(pairs, len(data.Pairs))] {
		inputs = append(inputs, scorer.Input{A: pair.A, B: pair.B})
	}
	sentences, inputs = scorer.Narrow(data.Sentences, inputs)
	for _, in := range inputs {
		inputs = append(inputs, scorer.Input{A: in.B, B: in.A})
	}
	for i := range int32(len(sentences)) {
		inputs = append(inputs, scorer.Input{A: i, B: i})
	}
	return sentences, inputs
}

func pyTorchScores(t *testing.T, repo string, kind model.Kind) []float64 {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", path.Base(repo)+"."+string(kind)+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return convert(strings.Fields(string(data)), func(line string) float64 {
		score, err := strconv.ParseFloat(line, 64)
		if err != nil {
			t.Fatal(err)
		}
		return score
	})
}

// everyNth thins out the inputs and their scores, unless the long suite is running.
func everyNth[T any](n int, all []T) []T {
	if testenv.IsLong() {
		return all
	}
	return convert(slices.Collect(slices.Chunk(all, n)), func(chunk []T) T { return chunk[0] })
}

// scoreByPlan scores as a run does: each distinct input once, two shards at a time.
func scoreByPlan(t testing.TB, s scorer.Scorer, sentences []string, inputs []scorer.Input) []float64 {
	t.Helper()
	scores := map[scorer.Input]float64{}
	var distinct []scorer.Input
	for _, in := range inputs {
		if _, seen := scores[in]; !seen {
			scores[in], distinct = math.NaN(), append(distinct, in)
		}
	}
	plan, err := s.Plan(t.Context(), sentences, distinct)
	if err != nil {
		t.Fatal(err)
	}
	results := make([][]float64, len(plan.Shards))
	var group errgroup.Group
	group.SetLimit(2)
	for i, shard := range plan.Shards {
		group.Go(func() (err error) {
			results[i], err = s.Score(t.Context(), sentences, shard.Inputs)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	for i, shard := range plan.Shards {
		for j, in := range shard.Inputs {
			scores[in] = results[i][j]
		}
	}
	return convert(inputs, func(in scorer.Input) float64 { return scores[in] })
}

func TestMiniLMsAgreeWithPyTorchOnMRPC(t *testing.T) {
	for _, repo := range []string{crossMiniLM, biMiniLM} {
		t.Run(path.Base(repo), func(t *testing.T) {
			sentences, inputs := mrpc(t, 0)
			inputs = everyNth(8, inputs)
			m := open(t, hubtest.Model(t, repo), model.Options{})
			s := start(t, m)
			if !strings.Contains(s.Info().Graph, "batches of one exact length") {
				t.Errorf("the fast path was not taken: %s", s.Info().Graph)
			}
			scores := scoreByPlan(t, s, sentences, inputs)
			checkClose(t, scores, everyNth(8, pyTorchScores(t, repo, m.Description.Kind)), promisedTolerance)
			checkMemory(t, s)

			t.Log("alone, against the whole run")
			alone := start(t, m)
			checkClose(t, convert(inputs[:40], func(in scorer.Input) float64 {
				return score(t, alone, sentences, []scorer.Input{in})[0]
			}), scores[:40], 0)

			t.Log("padded and masked, against exact lengths")
			checkClose(t, score(t, startPadded(t, m), sentences, inputs[:40]), scores[:40], 1e-5)
		})
	}
}

// checkMemory holds the child's peak to twice its weights plus 300 MB, where the system tells it.
func checkMemory(t *testing.T, s *loadedModel) {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.child.cmd.Process.Pid))
	if err != nil || raceDetector {
		return
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	if _, err := fmt.Sscan(line, &kilobytes); err != nil {
		t.Fatal(err)
	}
	peak, weights := kilobytes*1024/1e6, 4*s.model.Description.Parameters/1e6
	t.Logf("peak memory %d MB, for %d MB of weights", peak, weights)
	if peak > 2*weights+300 {
		t.Errorf("the scoring process took %d MB, for %d MB of weights", peak, weights)
	}
}

func TestLargerModelsAgreeWithPyTorch(t *testing.T) {
	testenv.Long(t)
	const pairs = 24
	sentences, inputs := mrpc(t, pairs)
	sentences = append(sentences,
		strings.Join(convert(inputs[:pairs], func(in scorer.Input) string { return sentences[in.A] }), " "),
		strings.Join(convert(inputs[:pairs], func(in scorer.Input) string { return sentences[in.B] }), " "))
	inputs = append(inputs, scorer.Input{A: int32(len(sentences) - 2), B: int32(len(sentences) - 1)})

	robertaHead := []string{"classifier.dense", "classifier.out_proj"}
	for _, c := range []struct {
		repo string
		head []string // nil for a bi-encoder, and empty for a model that has its own
	}{
		{"FacebookAI/roberta-base", robertaHead},
		{"FacebookAI/xlm-roberta-base", robertaHead},
		{"distilbert/distilbert-base-uncased", []string{"pre_classifier", "classifier"}},
		{"FacebookAI/roberta-base", nil},
		{"FacebookAI/xlm-roberta-base", nil},
		{"distilbert/distilbert-base-uncased", nil},
		{"sentence-transformers/all-mpnet-base-v2", nil},
		{"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", nil},
		{"answerdotai/ModernBERT-base", nil},
		{"cross-encoder/nli-deberta-v3-xsmall", []string{}},
	} {
		kind := model.BiEncoder
		if c.head != nil {
			kind = model.CrossEncoder
		}
		t.Run(path.Base(c.repo)+" as a "+string(kind), func(t *testing.T) {
			dir := hubtest.Model(t, c.repo)
			if len(c.head) > 0 {
				dir = withSeededHead(t, dir, c.head)
			}
			m := open(t, dir, model.Options{Kind: kind})
			s := start(t, m)
			scores := scoreByPlan(t, s, sentences, inputs)
			checkClose(t, scores, pyTorchScores(t, c.repo, kind), promisedTolerance)
			checkMemory(t, s)

			t.Log("padded and masked, against exact lengths")
			checkClose(t, score(t, startPadded(t, m), sentences, inputs[:8]), scores[:8], promisedTolerance)

			for precision, tolerance := range map[string]float64{
				scorer.PrecisionFP32: promisedTolerance, scorer.PrecisionInt8: 0.1,
			} {
				t.Log("the built-in engine in", precision)
				own := startBuiltin(t, m, precision, 2)
				checkClose(t, scoreByPlan(t, own, sentences, inputs), pyTorchScores(t, c.repo, kind), tolerance)
				checkMemory(t, own)
			}
		})
	}
}

func TestRealExportAgreesWithPyTorch(t *testing.T) {
	testenv.Long(t)
	const repo, pairs = "Xenova/all-MiniLM-L6-v2", 200
	sentences, inputs := mrpc(t, pairs)
	want := pyTorchScores(t, biMiniLM, model.BiEncoder)[:pairs]
	dir := hubtest.Model(t, repo)
	hubtest.Files(t, repo, "onnx/model_quantized.onnx")
	for file, tolerance := range map[string]float64{"": promisedTolerance, "onnx/model_quantized.onnx": 0.1} {
		m := open(t, dir, model.Options{ONNXFile: file})
		s := start(t, m)
		t.Log(s.Info().Graph)
		checkClose(t, scoreByPlan(t, s, sentences, inputs[:pairs]), want, tolerance)
		checkMemory(t, s)
		checkBatchIndependent(t, m, sentences, inputs[:60])
	}
}

// withSeededHead links to a checkpoint's files, and adds a classifier as one more shard.
func withSeededHead(t *testing.T, snapshot string, layers []string) string {
	t.Helper()
	dir := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range open(t, snapshot, model.Options{Kind: model.BiEncoder}).Files() {
		if name == "model.safetensors" {
			blob, err := filepath.EvalSymlinks(filepath.Join(snapshot, name))
			must(err)
			must(os.Symlink(blob, filepath.Join(dir, "encoder.safetensors")))
			continue
		}
		data, err := os.ReadFile(filepath.Join(snapshot, name))
		must(err)
		must(os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	must(os.WriteFile(filepath.Join(dir, "head.safetensors"), seededHead(t, layers), 0o644))
	modeltest.EditJSON(t, filepath.Join(dir, "config.json"), map[string]any{"architectures": nil})
	modeltest.EditJSON(t, filepath.Join(dir, "model.safetensors.index.json"),
		map[string]any{"weight_map": map[string]string{"encoder": "encoder.safetensors", "head": "head.safetensors"}})
	return dir
}

// seededHead repeats seed_head of reference/model_real.py, and returns a safetensors file.
func seededHead(t *testing.T, layers []string) []byte {
	const hidden = 768
	header, state := map[string]any{}, int64(1)
	var data []byte
	add := func(name string, count int, shape ...int) {
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{len(data), len(data) + 4*count}}
		for range count {
			state = state * 48271 % 2147483647
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(state%2001-1000)/8192))
		}
	}
	for i, rows := range []int{hidden, 2} {
		add(layers[i]+".weight", rows*hidden, rows, hidden)
		add(layers[i]+".bias", rows, rows)
	}
	text, err := json.Marshal(header)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data)
}

// BenchmarkCrossEncoder is for tuning. The comparison with Python is bench/scoring.py.
func BenchmarkCrossEncoder(b *testing.B) {
	sentences, inputs := mrpc(b, 0)
	s := start(b, open(b, hubtest.Model(b, crossMiniLM), model.Options{}))
	for b.Loop() {
		scoreByPlan(b, s, sentences, inputs[:1725])
	}
}
