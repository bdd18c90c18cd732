package neural

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
)

// tolerance is tighter than the 1e-4 that we promise, except where the export itself rounds its output.
func tolerance(name string) float64 {
	if name == "onnx-fp16" {
		return 1e-3
	}
	return 1e-5
}

func TestTinyModelsAgreeWithPyTorch(t *testing.T) {
	expected := modeltest.PyTorch(t)
	sentences, inputs := asInputs(expected.Pairs)
	for name, want := range expected.Scores {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if slices.Max(want)-slices.Min(want) < 0.02 {
				t.Fatalf("the model hardly reads its input, so it would prove little: %v", want)
			}
			m := openTiny(t, name)
			exact := score(t, start(t, m), sentences, inputs)
			checkClose(t, exact, want, tolerance(name))

			t.Log("padded and masked, against exact lengths")
			checkClose(t, score(t, startPadded(t, m), sentences, inputs), exact, tolerance(name))
		})
	}
}

// madeUp returns seeded sentences of a few lengths, so that many share a batch.
func madeUp(count int) (sentences []string, inputs []scorer.Input) {
	words := strings.Fields("the a of to in on at for and or is it")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		sentence := make([]string, 1+i%3*4)
		for w := range sentence {
			sentence[w] = words[random.IntN(len(words))]
		}
		sentences = append(sentences, strings.Join(sentence, " "))
		inputs = append(inputs, scorer.Input{A: int32(i), B: int32((i + 3) % count)})
	}
	return sentences, inputs
}

// checkBatchIndependent scores inputs together, alone and in threes, each in a new child with nothing cached.
func checkBatchIndependent(t *testing.T, m *model.Model, sentences []string, inputs []scorer.Input) {
	t.Helper()
	together := score(t, start(t, m), sentences, inputs)
	for _, size := range []int{1, 3} {
		s := start(t, m)
		var apart []float64
		for few := range slices.Chunk(inputs, size) {
			apart = append(apart, score(t, s, sentences, few)...)
		}
		checkClose(t, apart, together, 0)
	}
}

func TestScoreIsEqualToTheBitInAnyBatch(t *testing.T) {
	sentences, inputs := madeUp(90)
	for _, name := range append(slices.Sorted(maps.Keys(modeltest.PyTorch(t).Scores)), "onnx-quantized") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkBatchIndependent(t, openTiny(t, name), sentences, inputs)
		})
	}
}

func TestQuantizedExportGoesOneAtATime(t *testing.T) {
	expected := modeltest.PyTorch(t)
	s := start(t, openTiny(t, "onnx-quantized"))
	if info := s.Info(); info.Precision != "quantized" || !strings.Contains(info.Graph, "one input at a time") {
		t.Errorf("info = %+v", info)
	}
	sentences, inputs := asInputs(expected.Pairs)
	checkClose(t, score(t, s, sentences, inputs), expected.Scores["onnx-cross"], 0.05)
}

func TestGraphThatDependsOnItsBatchIsFoundOut(t *testing.T) {
	m := openTiny(t, "onnx-quantized")
	graph, err := m.Graph(model.Form{})
	if err != nil {
		t.Fatal(err)
	}
	graph.OneAtATime = false
	child, loaded, err := startProcess(t.Context(),
		loadRequest{Library: library(t), Threads: 1, Graph: graph, Samples: samples(m)}, scorer.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	defer child.close()
	if !loaded.OneAtATime {
		t.Error("the trial batch did not show that inputs change each other's outputs")
	}
}

func TestModelsLoadThroughTheLinksOfTheHubCache(t *testing.T) {
	expected := modeltest.PyTorch(t)
	sentences, inputs := asInputs(expected.Pairs)
	for _, name := range []string{"bert-fp16-sharded", "roberta-bi", "onnx-bi"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := open(t, modeltest.HubSnapshot(t, modeltest.Tiny(t, name)), model.Options{})
			checkClose(t, score(t, start(t, m), sentences, inputs), expected.Scores[name], tolerance(name))
		})
	}
}

func TestOptionsChangeTheScore(t *testing.T) {
	expected := modeltest.PyTorch(t)
	sentences, inputs := asInputs(expected.Pairs)
	t.Run("the other label", func(t *testing.T) {
		m := open(t, modeltest.Tiny(t, "bert-cross"), model.Options{PositiveLabel: "not_equivalent"})
		want := convert(expected.Scores["bert-cross"], func(p float64) float64 { return 1 - p })
		checkClose(t, score(t, start(t, m), sentences, inputs), want, 1e-5)
	})
	t.Run("a score range", func(t *testing.T) {
		m := open(t, modeltest.Tiny(t, "electra-cross"), model.Options{ScoreRange: &[2]float64{-4, 6}})
		want := convert(expected.Scores["electra-cross"], func(p float64) float64 { return (math.Log(p/(1-p)) + 4) / 10 })
		checkClose(t, score(t, start(t, m), sentences, inputs), want, 1e-5)
	})
	t.Run("lower-casing", func(t *testing.T) {
		dir := modeltest.Tiny(t, "roberta-bi")
		cased := []string{"The DOG", "the dog"}
		if got := score(t, start(t, open(t, dir, model.Options{})), cased, []scorer.Input{{A: 0, B: 1}}); got[0] == 1 {
			t.Fatal("the tokenizer ignores case by itself")
		}
		modeltest.EditJSON(t, filepath.Join(dir, "sentence_bert_config.json"), map[string]any{"do_lower_case": true})
		checkClose(t, score(t, start(t, open(t, dir, model.Options{})), cased, []scorer.Input{{A: 0, B: 1}}), []float64{1}, 0)
	})
}

func TestBiEncoderIsExactlySymmetricAndOneOnEqualTokens(t *testing.T) {
	s := start(t, openTiny(t, "bert-bi"))
	sentences, inputs := madeUp(60)
	reversed := convert(inputs, func(in scorer.Input) scorer.Input { return scorer.Input{A: in.B, B: in.A} })
	checkClose(t, score(t, s, sentences, reversed), score(t, s, sentences, inputs), 0)

	spellings := []string{"The old bridge.", "the  OLD bridge .", ""}
	checkClose(t, score(t, s, spellings, []scorer.Input{{A: 0, B: 0}, {A: 0, B: 1}, {A: 1, B: 0}, {A: 2, B: 2}}),
		[]float64{1, 1, 1, 1}, 0)
}

func TestNaNOutputNamesTheInput(t *testing.T) {
	s := start(t, openTiny(t, "bert-nan"))
	_, err := s.Score(t.Context(), []string{"unused", "First one.", "Second one."}, []scorer.Input{{A: 1, B: 2}})
	if message := fmt.Sprint(err); !strings.Contains(message,
		`NaN or infinite for the pair "First one." and "Second one."`) {
		t.Errorf("error = %v", err)
	}
	if _, err := scorer.TryPairs(t.Context(), s); err == nil {
		t.Error("the probe pairs passed")
	}
}

func TestInputWithoutTokensIsNamed(t *testing.T) {
	dir := modeltest.Tiny(t, "bert-bi")
	modeltest.EditJSON(t, filepath.Join(dir, "tokenizer.json"), map[string]any{"post_processor": nil})
	modeltest.EditJSON(t, filepath.Join(dir, "tokenizer_config.json"),
		map[string]any{"tokenizer_class": "PreTrainedTokenizerFast"})
	_, err := start(t, open(t, dir, model.Options{})).
		Score(t.Context(), []string{"dog", "\x01"}, []scorer.Input{{A: 0, B: 1}})
	checkError(t, err, `leaves nothing to score of the pair "dog" and "\x01"`)
}
