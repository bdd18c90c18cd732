// Package endpoint scores with a service: one that embeds, one that reranks, or a chat model as a judge.
// It asks each question once, and keeps the answer for as long as the same model stands behind the name.
package endpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"
	"sync"
	"sync/atomic"

	"parascope/internal/base/fault"
	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
)

// The kinds.
var (
	Embeddings = register("embeddings", "Embeddings service", provenance.Traits{Symmetric: true, SelfHighest: true},
		newEmbedder)
	Rerank = register("rerank", "Reranking service", provenance.Traits{}, newReranker)
	Judge  = register("judge", "LLM judge", provenance.Traits{OwnRule: true}, newJudge)
)

// question is a pair of sentences, or for an embedder one sentence alone.
type question struct{ a, b string }

// protocol is one way of asking a service.
type protocol interface {
	// batches puts each question in one request.
	batches(questions []question, size int) [][]question
	// guess is the usage of one request, before it is sent.
	guess(batch []question) provenance.Usage
	// ask returns an answer for each question.
	ask(ctx context.Context, send sender, batch []question) ([]answer, error)
	// adapt changes later requests to suit a service that refused the first with this message, if it can.
	adapt(refusal string) bool
}

// sender posts a request, and decodes the reply.
type sender func(ctx context.Context, route string, request any, reply receipted) error

func register(
	name, summary string, traits provenance.Traits, speak func(model string, opts provenance.Options) (protocol, error),
) *scorer.Kind {
	open := func(source scorer.Source) (*scorer.Model, error) {
		model, opts := strings.TrimSpace(source.Location), source.Options
		if model == "" {
			return nil, fault.Invalid.Errorf("name the service's model, as in %s:NAME", name)
		}
		if name != "judge" && len(opts.Examples) > 0 {
			return nil, fault.Invalid.Errorf("only a judge takes examples")
		}
		service, err := source.Service.Clean()
		if err != nil {
			return nil, err
		}
		create := func() (*engine, error) {
			spoken, err := speak(model, opts)
			return &engine{
				client: newClient(service), protocol: spoken, name: name + ":" + model, embeds: traits.Symmetric,
				subject: digest(service.URL, name, model, opts.Prompt, opts.Examples),
			}, err
		}
		if name == "judge" && strings.TrimSpace(opts.Prompt) == "" {
			opts.Prompt = DefaultPrompt // written out, so that a version keeps it when the default improves
		}
		idle, err := create()
		return &scorer.Model{
			Options: opts, Estimate: idle.estimate,
			Start: func(ctx context.Context, config scorer.Config) (scorer.Scorer, error) {
				e, _ := create() // as it did before
				return e, e.start(ctx, config.Notify)
			},
		}, err
	}
	return scorer.Register(&scorer.Kind{
		Name: name, Prefix: name + ":", Summary: summary, Remote: true, Open: open,
		WhyOnlyFP32: func(string) string { return "a service computes its scores" },
		Traits:      func(provenance.Description, provenance.Options) provenance.Traits { return traits },
	})
}

func digest(parts ...any) string {
	text, _ := json.Marshal(parts)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// engine is the scorer of all three kinds.
type engine struct {
	*client
	protocol protocol
	name     string
	embeds   bool
	subject  string      // sums up what is asked of whom
	known    fingerprint // of the model that answers
	paid     atomic.Bool // for more than that fingerprint
	// sending gives one shard all the slots, or two would end together and leave the service idle.
	sending sync.Mutex
}

// requestsPerSlot sizes a shard. Answers are kept as they come, so a shard only sets the pace of the progress bar.
const requestsPerSlot = 8

func (e *engine) Plan(ctx context.Context, sentences []string, inputs []scorer.Input) (plan scorer.Plan, _ error) {
	if err := scorer.CheckInputs(sentences, inputs); err != nil {
		return plan, err
	}
	questions := e.questions(scorer.Narrow(sentences, inputs))
	unasked, err := e.unasked(ctx, questions)
	if err != nil {
		return plan, err
	}
	plan.KeptShare = float64(len(questions)-len(unasked)) / float64(max(len(questions), 1))
	requests := requestsPerSlot * e.Concurrency
	if e.embeds {
		const sentenceWork = 16 // times an input's, which only reads two kept vectors
		plan.Shards = scorer.ShardByGroup(len(sentences), inputs, scorer.Costs{
			Sentence: func(int32) int64 { return sentenceWork }, Input: 1, Cached: math.MaxInt32,
			Budget: func(int) int64 { return sentenceWork * int64(min(requests*e.Batch, 8192)) },
		})
		return plan, nil
	}
	for start, end := 0, 1; end <= len(inputs); end++ {
		if end == len(inputs) || end-start >= requests && inputs[end].A != inputs[end-1].A {
			plan.Shards = append(plan.Shards, scorer.Shard{Inputs: inputs[start:end:end], Work: int64(end - start)})
			start = end
		}
	}
	return plan, nil
}

func (e *engine) Score(ctx context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	if err := scorer.CheckInputs(sentences, inputs); err != nil {
		return nil, err
	}
	sentences, inputs = scorer.Narrow(sentences, inputs)
	answers, err := e.fetch(ctx, e.questions(sentences, inputs), 0)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(inputs))
	for i, input := range inputs {
		if e.embeds {
			scores[i] = max(cosine(answers[input.A].values, answers[input.B].values), 0)
		} else if scores[i] = e.known.score(answers[i]); math.IsNaN(scores[i]) {
			scores[i] = 0.5 // holds its place until Review reports it
		}
	}
	return scores, nil
}

func (e *engine) questions(sentences []string, inputs []scorer.Input) (questions []question) {
	if e.embeds {
		for _, sentence := range sentences {
			questions = append(questions, question{a: sentence})
		}
		return questions
	}
	for _, input := range inputs {
		questions = append(questions, question{sentences[input.A], sentences[input.B]})
	}
	return questions
}

// Info names the model behind the name, so that scores are reused only while it stays.
func (e *engine) Info() scorer.Info {
	return scorer.Info{
		Device: "service", DeviceReason: "the sentences were sent to " + e.URL, Runtime: e.name,
		Graph: "fingerprint " + e.known.id, Threads: e.Concurrency,
	}
}

func (e *engine) Close() error {
	e.http.CloseIdleConnections()
	return nil
}
