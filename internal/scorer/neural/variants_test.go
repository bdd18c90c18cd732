package neural

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"parascope/internal/model"
	"parascope/internal/model/hub/hubtest"
	"parascope/internal/model/modeltest"
	"parascope/internal/scorer"
)

func TestVariantsAgreeWithTheirOwnLibrary(t *testing.T) {
	var cases []struct { // from reference/model_variants.py
		Name, Base, Overlay string
		Edits               map[string]map[string]any
		Options             model.Options
		Pairs               [][2]string
		Scores              []float64
	}
	variants := modeltest.Tiny(t, "variants")
	data, err := os.ReadFile(filepath.Join(variants, "expected.json"))
	if err := errors.Join(err, json.Unmarshal(data, &cases)); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := modeltest.Tiny(t, c.Base)
			for file, keys := range c.Edits {
				if keys != nil {
					modeltest.EditJSON(t, filepath.Join(dir, file), keys)
				} else if err := os.Remove(filepath.Join(dir, file)); err != nil {
					t.Fatal(err)
				}
			}
			if c.Overlay != "" {
				if err := os.CopyFS(dir, os.DirFS(filepath.Join(variants, c.Overlay))); err != nil {
					t.Fatal(err)
				}
			}
			if c.Pairs == nil {
				c.Pairs = modeltest.PyTorch(t).Pairs
			}
			sentences, inputs := asInputs(c.Pairs)
			m := open(t, modeltest.HubSnapshot(t, dir), c.Options)
			checkClose(t, score(t, start(t, m), sentences, inputs), c.Scores, 1e-5)
			checkClose(t, score(t, startPadded(t, m), sentences, inputs), c.Scores, 1e-5)
			checkClose(t, score(t, startBuiltin(t, m, scorer.PrecisionFP32, 1), sentences, inputs), c.Scores, 1e-5)
		})
	}
}

func TestBothOrdersAreSymmetric(t *testing.T) {
	sentences, inputs := madeUp(60)
	reversed := convert(inputs, func(in scorer.Input) scorer.Input { return scorer.Input{A: in.B, B: in.A} })
	for orders, symmetric := range map[string]bool{"": true, model.Mean: true, model.None: false} {
		m := open(t, modeltest.Tiny(t, "roberta-cross"), model.Options{BothOrders: orders})
		s := start(t, m)
		equal := slices.Equal(score(t, s, sentences, inputs), score(t, s, sentences, reversed))
		traits := Kind.Traits(m.Description, m.Options)
		if equal != symmetric || traits.Symmetric != symmetric || !traits.OwnRule {
			t.Errorf("%q: equal is %v, with %+v", orders, equal, traits)
		}
	}
}

func TestDifferencePastTheLimitIsFound(t *testing.T) {
	same := strings.Repeat("the dog ", 10)
	hidden := [][2]string{{same + "is old", same + "is not old"}, {same, same + "cat"}}
	seen := [][2]string{{"a " + same, "no " + same}, {same, same}, {same, strings.ToUpper(same)}, {"the dog", same}}
	sentences, inputs := asInputs(slices.Concat(hidden, seen))
	for _, name := range []string{"bert-cross", "bert-bi"} {
		for _, length := range []int{16, 17} {
			m := open(t, modeltest.Tiny(t, name), model.Options{MaxLength: length, Prompt: "who: "})
			plan, err := start(t, m).Plan(t.Context(), sentences, inputs)
			if err != nil || len(plan.Truncated) != len(inputs) || !slices.Equal(plan.Hidden, inputs[:len(hidden)]) {
				t.Errorf("%s at %d: cut %v, hidden %v, %v", name, length, plan.Truncated, plan.Hidden, err)
			}
		}
	}
}

func TestAssumedLabelIsAskedAboutWhenEveryProbeIsInverted(t *testing.T) {
	// A real reranker, with its logit and a zero as the two outputs of a classifier.
	m := open(t, hubtest.Model(t, crossMiniLM), model.Options{})
	m.Readout.Steps = []model.Step{{Kind: "Dense", In: 1, Out: 2, Weight: []float32{1, 0}, Activation: "identity"}}
	m.IfInverted = openTiny(t, "bert-old").IfInverted
	start(t, m)

	m.Readout.Positive = 1
	_, err := Start(t.Context(), m, scorer.Config{Device: scorer.DeviceCPU, ORTLib: library(t).Path})
	if question, asks := errors.AsType[*model.Question](err); !asks || question.Kind != model.QuestionLabel {
		t.Errorf("error = %v, want a question about the label", err)
	}
}

func TestOpeningThatIsRunOnceChangesNoScore(t *testing.T) {
	sentences, inputs := asInputs(modeltest.PyTorch(t).Pairs)
	// The mean reads the opening's own outputs too, and a text that starts with a line feed merges with this prompt.
	dir := modeltest.Tiny(t, "qwen3-bi")
	modeltest.EditJSON(t, filepath.Join(dir, "1_Pooling/config.json"), map[string]any{"pooling_mode": "mean"})
	sentences[0] = "\n" + sentences[0]
	m := open(t, dir, model.Options{Prompt: "Find the same question."})
	if len(m.Opening()) < 8 || len(openTiny(t, "qwen3-reranker").Opening()) < 100 {
		t.Fatalf("the opening is %v", m.Opening())
	}
	checkClose(t, score(t, startBuiltin(t, m, scorer.PrecisionFP32, 1), sentences, inputs),
		score(t, start(t, m), sentences, inputs), 1e-5)
}
