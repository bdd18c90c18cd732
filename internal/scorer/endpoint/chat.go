package endpoint

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// roomyTokens is for a model that reasons before it answers.
const roomyTokens = 4096

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// chat speaks OpenAI's /chat/completions, for a judge and for a writer.
type chat struct {
	model            string
	briefTokens      int            // enough for an answer that comes at once
	optional         map[string]any // further parameters of each request
	renamed, reasons atomic.Bool    // the limit is max_completion_tokens; the model thinks first, and needs room
}

func (*chat) batches(questions []question, _ int) [][]question {
	return slices.Collect(slices.Chunk(questions, 1))
}

// adapt takes up the newer name of the limit.
func (c *chat) adapt(refusal string) bool {
	asked := strings.Contains(refusal, "max_completion_tokens")
	if asked {
		c.renamed.Store(true)
	}
	return asked
}

// complete returns the first choice of a reply. If that was cut before it was of any use, it asks again with room.
func (c *chat) complete(
	ctx context.Context, send sender, messages []message, usable func(first choice, roomy bool) bool,
) (choice, error) {
	limit := "max_tokens"
	if c.renamed.Load() {
		limit = "max_completion_tokens"
	}
	for roomy := c.reasons.Load(); ; roomy = true {
		request := map[string]any{"model": c.model, "messages": messages, limit: c.briefTokens}
		if maps.Copy(request, c.optional); roomy {
			request[limit] = roomyTokens
		}
		var reply struct {
			receipt
			Choices []choice
		}
		if err := send(ctx, "/chat/completions", request, &reply); err != nil {
			return choice{}, err
		}
		if len(reply.Choices) == 0 {
			return choice{}, malformed("it has no choices")
		}
		if first := reply.Choices[0]; usable(first, roomy) || roomy || !first.wasCut() {
			return first, nil
		}
	}
}
