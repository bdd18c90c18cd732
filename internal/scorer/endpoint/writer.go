package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
)

// Writer has a chat model write sentences, with the retries, the budget and the kept answers of a scorer.
type Writer struct{ engine *engine }

// NewWriter sends nothing. A nil temperature leaves it to the service.
func NewWriter(service scorer.Service, model string, temperature *float64) (*Writer, error) {
	service, err := service.Clean()
	if err != nil {
		return nil, err
	}
	a := &author{chat{model: model, briefTokens: sentenceTokens}}
	if temperature != nil {
		a.optional = map[string]any{"temperature": *temperature}
	}
	return &Writer{&engine{client: newClient(service), protocol: a, subject: digest(model, temperature)}}, nil
}

// Start reads what has been spent so far, which counts against the budget.
func (w *Writer) Start(ctx context.Context) error {
	total, err := w.engine.Ledger.Keep(ctx, nil, provenance.Usage{})
	w.engine.spent = total.Dollars
	return err
}

// Close frees the connections.
func (w *Writer) Close() error { return w.engine.Close() }

// Quote sets a sentence apart inside a message, so that it stays text.
func Quote(sentence string) string { return setApart(sentence) }

func pose(conversation []string) question {
	text, _ := json.Marshal(conversation)
	return question{a: string(text)}
}

// Guess estimates what one Write would use.
func (w *Writer) Guess(conversation []string) provenance.Usage {
	return w.engine.Priced(w.engine.protocol.guess([]question{pose(conversation)}))
}

// Write returns the sentence in the model's reply, which may be empty. The conversation is the user's messages and the
// model's in turn. It is paid for once on each occasion.
func (w *Writer) Write(ctx context.Context, occasion string, conversation []string) (sentence string, err error) {
	q := pose(conversation)
	key := digest(w.engine.subject, occasion, q.a)
	found, err := w.engine.Ledger.Find(ctx, []string{key})
	if err != nil || found[key] != nil {
		return decode(found[key]).said, err
	}
	take := func(_ []question, answers []answer, _ string) (kept, error) {
		sentence = answers[0].said
		return kept{key: answers[0].encode()}, nil
	}
	err = w.engine.askAll(ctx, []question{q}, take)
	if refused := (refusal{}); errors.As(err, &refused) && w.engine.protocol.adapt(refused.said) {
		err = w.engine.askAll(ctx, []question{q}, take)
	}
	return sentence, err
}

// sentenceTokens is room for a sentence with a few words around it, and guessedTokens what one usually takes.
const sentenceTokens, guessedTokens = 200, 30

// author asks a chat model for a sentence. Its question is a conversation, as JSON.
type author struct{ chat }

func (*author) guess(batch []question) provenance.Usage {
	return provenance.Usage{Requests: 1, InputTokens: guessTokens(batch[0].a), OutputTokens: guessedTokens}
}

func (a *author) ask(ctx context.Context, send sender, batch []question) ([]answer, error) {
	var conversation []string
	if err := json.Unmarshal([]byte(batch[0].a), &conversation); err != nil {
		return nil, err
	}
	var messages []message
	for i, text := range conversation {
		messages = append(messages, message{[]string{"user", "assistant"}[i%2], text})
	}
	first, err := a.complete(ctx, send, messages, func(first choice, roomy bool) bool {
		if !roomy && first.wasCut() && strings.TrimSpace(first.spoken()) == "" {
			a.reasons.Store(true)
		}
		return first.sentence() != ""
	})
	return []answer{{said: first.sentence()}}, err
}

var (
	// A label would tell a judge that no person wrote the sentence.
	leadIn = regexp.MustCompile(`(?i)^(?:[-*•] +|\d{1,2}[.)] +)?(?:["*]*(?:(?:my|your|new|original|reworded) )?` +
		`(?:version|reworded|sentence|paraphrase|reply|answer|response|example)(?: \d+)?\**:\**\s*)*`)
	inQuotes = regexp.MustCompile(`^(?:"((?:[^"\\]|\\.)*)"|“([^“”]*)”|\*\*([^*]*)\*\*)$`)
)

// spoken is the reply without the model's reasoning.
func (c choice) spoken() string {
	_, after, found := strings.Cut(c.Message.Content, endOfThought)
	if found || strings.Contains(c.Message.Content, "<think>") {
		return after
	}
	return c.Message.Content
}

// sentence is the first whole line of the reply that introduces nothing, without a label or the quotes around it.
func (c choice) sentence() string {
	for line := range strings.Lines(c.spoken()) {
		if c.wasCut() && !strings.HasSuffix(line, "\n") {
			break
		}
		line = unquoted(leadIn.ReplaceAllString(unquoted(strings.TrimSpace(line)), ""))
		if line != "" && !strings.HasSuffix(strings.TrimRight(line, "*"), ":") {
			return line
		}
	}
	return ""
}

func unquoted(line string) string {
	if inner := inQuotes.FindStringSubmatch(line); inner != nil {
		return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(inner[1]) + inner[2] + inner[3]
	}
	return line
}
