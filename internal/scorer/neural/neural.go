// Package neural scores with a model's own weights, which the built-in engine or ONNX Runtime runs in a child process.
package neural

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"parascope/internal/base/prose"
	"parascope/internal/model"
	"parascope/internal/model/provenance"
	"parascope/internal/model/tokenizer"
	"parascope/internal/scorer"
)

// Kind is a Hugging Face or sentence-transformers folder, or an ONNX export.
var Kind = scorer.Register(&scorer.Kind{
	Name: "files", Placeholder: "MODEL_FOLDER", HasWeights: true,
	WhyOnlyFP32: func(format string) string {
		if format == model.FormatSafetensors {
			return ""
		}
		return "an ONNX export runs as it was exported, and only safetensors weights can be rounded"
	},
	Traits: func(about provenance.Description, opts provenance.Options) provenance.Traits {
		cosine, regression := about.Kind == model.BiEncoder, opts.ScoreRange != nil
		return provenance.Traits{
			OwnRule: !cosine && !regression, Symmetric: cosine || about.BothOrders != "", SelfHighest: cosine,
		}
	},
	Open: func(source scorer.Source) (*scorer.Model, error) {
		opened, err := model.Open(source.Location, source.Options)
		if err != nil {
			return nil, err
		}
		return &scorer.Model{
			Start: func(ctx context.Context, config scorer.Config) (scorer.Scorer, error) {
				return Start(ctx, opened, config)
			},
			Description: &opened.Description, Options: opened.Options, Hash: opened.Hash,
		}, nil
	},
})

// loadedModel tokenizes in this process, and has a child run the model.
type loadedModel struct {
	model *model.Model
	child *process
	info  scorer.Info
	width int // of the graph's output
	// relaunch starts another like this one.
	relaunch func(context.Context) (*loadedModel, error)
}

func (n *loadedModel) Info() scorer.Info { return n.info }

func (n *loadedModel) Close() error {
	n.child.close()
	return nil
}

func (n *loadedModel) Score(ctx context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	if err := scorer.CheckInputs(sentences, inputs); err != nil {
		return nil, err
	}
	sentences, inputs = scorer.Narrow(sentences, inputs)
	tokens, err := n.tokenize(ctx, sentences, inputs)
	if err != nil {
		return nil, err
	}
	if err := n.checkNotEmpty(sentences, tokens, inputs); err != nil {
		return nil, err
	}
	score := n.scorePairs
	if n.model.Description.Kind == model.BiEncoder {
		score = n.compareSentences
	}
	scores, err := score(ctx, tokens, inputs)
	if err != nil {
		return nil, err
	}
	for i, s := range scores {
		if math.IsNaN(s) {
			return nil, n.notFinite(fmt.Sprintf("the pair %q and %q",
				shorten(sentences[inputs[i].A]), shorten(sentences[inputs[i].B])))
		}
	}
	return scores, nil
}

func (n *loadedModel) notFinite(input string) error {
	advice := "Its weights are damaged, or training diverged: use another checkpoint, in fp32 if this one is not"
	if n.info.Precision == scorer.PrecisionFP16 {
		advice = "A value may have passed 65,504, the most that fp16 holds: score in fp32"
	}
	return fmt.Errorf("the model's output is NaN or infinite for %s. %s", input, advice)
}

// checkNotEmpty finds an input without a single token, which a tokenizer that adds no special ones can make.
func (n *loadedModel) checkNotEmpty(sentences []string, tokens []model.Sentence, inputs []scorer.Input) error {
	for _, in := range inputs {
		a, b := tokens[in.A], tokens[in.B]
		if !a.IsEmpty() && !b.IsEmpty() {
			continue
		}
		empty := len(n.model.Text.Pair(a, b).IDs) == 0
		if n.model.Description.Kind == model.BiEncoder {
			empty = len(n.model.Text.Single(model.Sentence{}).IDs) == 0
		}
		if empty {
			return fmt.Errorf("the model's tokenizer leaves nothing to score of the pair %q and %q. "+
				"Remove that pair from the dataset", shorten(sentences[in.A]), shorten(sentences[in.B]))
		}
	}
	return nil
}

func (n *loadedModel) scorePairs(
	ctx context.Context, tokens []model.Sentence, inputs []scorer.Input,
) ([]float64, error) {
	distinct := sequenceSet{index: map[string]int32{}}
	orders := n.model.Description.BothOrders
	indexes := convert(inputs, func(in scorer.Input) [2]int32 {
		forward := distinct.add(n.model.Text.Pair(tokens[in.A], tokens[in.B]))
		if orders == "" {
			return [2]int32{forward, forward}
		}
		return [2]int32{forward, distinct.add(n.model.Text.Pair(tokens[in.B], tokens[in.A]))}
	})
	scores, err := n.child.score(ctx, scoreRequest{Sequences: distinct.list})
	if err != nil {
		return nil, err
	}
	return convert(indexes, func(i [2]int32) float64 {
		if orders == model.Mean {
			return (scores[i[0]] + scores[i[1]]) / 2
		}
		return min(scores[i[0]], scores[i[1]])
	}), nil
}

func (n *loadedModel) compareSentences(
	ctx context.Context, tokens []model.Sentence, inputs []scorer.Input,
) ([]float64, error) {
	distinct := sequenceSet{index: map[string]int32{}}
	indexes := convert(tokens, func(t model.Sentence) int32 { return distinct.add(n.model.Text.Single(t)) })
	pairs := convert(inputs, func(in scorer.Input) scorer.Input {
		return scorer.Input{A: indexes[in.A], B: indexes[in.B]}
	})
	return n.child.score(ctx, scoreRequest{Sequences: distinct.list, Pairs: pairs})
}

// tokenize returns the tokens of the sentences that the inputs name, and leaves the others empty.
func (n *loadedModel) tokenize(
	ctx context.Context, sentences []string, inputs []scorer.Input,
) ([]model.Sentence, error) {
	named := make([]bool, len(sentences))
	for _, in := range inputs {
		named[in.A], named[in.B] = true, true
	}
	tokens := make([]model.Sentence, len(sentences))
	return tokens, forEach(ctx, len(sentences), n.info.Threads, func(i int) {
		if named[i] {
			tokens[i] = n.model.Text.Read(sentences[i])
		}
	})
}

// forEach calls do for 0 to count-1, in one stretch per worker, until ctx ends.
func forEach(ctx context.Context, count, workers int, do func(int)) error {
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := count * w / workers; i < count*(w+1)/workers && ctx.Err() == nil; i++ {
				do(i)
			}
		})
	}
	group.Wait()
	return ctx.Err()
}

// sequenceSet numbers distinct sequences, so that equal ones get one score.
type sequenceSet struct {
	list  []sequence
	index map[string]int32
}

func (s *sequenceSet) add(e tokenizer.Encoding) int32 {
	seq := sequence(e)
	key := seq.key()
	i, ok := s.index[key]
	if !ok {
		i = int32(len(s.list))
		s.index[key], s.list = i, append(s.list, seq)
	}
	return i
}

// key is equal for two sequences of one model exactly when they are.
func (s sequence) key() string {
	key := make([]byte, 0, 4*len(s.IDs))
	for i, id := range s.IDs {
		key = binary.AppendUvarint(key, uint64(id))
		if s.TypeIDs != nil {
			key = append(key, byte(s.TypeIDs[i]))
		}
	}
	return string(key)
}

func shorten(sentence string) string { return prose.Shorten(sentence, 80) }
