package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/model/provenance"
)

// reranker speaks the /rerank of Cohere and Jina, or that of Text Embeddings Inference to a service that asks for it.
// The first sentence is the query.
type reranker struct {
	model string
	tei   bool
}

func newReranker(model string, opts provenance.Options) (protocol, error) {
	if opts.Prompt != "" {
		return nil, fault.Invalid.Errorf("a reranking service takes no prompt")
	}
	return &reranker{model: model}, nil
}

func (*reranker) batches(questions []question, size int) (batches [][]question) {
	open := map[string]int{}
	for _, q := range questions {
		at, found := open[q.a]
		if !found || len(batches[at]) == size {
			at, open[q.a], batches = len(batches), len(batches), append(batches, nil)
		}
		batches[at] = append(batches[at], q)
	}
	return batches
}

func (*reranker) guess(batch []question) provenance.Usage {
	usage := provenance.Usage{Requests: 1}
	for _, q := range batch {
		usage.InputTokens += guessTokens(q.a, q.b)
	}
	return usage
}

func (r *reranker) adapt(refusal string) bool {
	was := r.tei
	r.tei = was || strings.Contains(refusal, "texts")
	return r.tei != was
}

func (r *reranker) ask(ctx context.Context, send sender, batch []question) ([]answer, error) {
	var documents []string
	for _, q := range batch {
		documents = append(documents, q.b)
	}
	request := map[string]any{"model": r.model, "query": batch[0].a, "documents": documents}
	if r.tei {
		request = map[string]any{"query": batch[0].a, "texts": documents}
	}
	var reply ranking
	if err := send(ctx, "/rerank", request, &reply); err != nil {
		return nil, err
	}
	var items []item
	for _, result := range reply.Results {
		score := cmp.Or(result.Relevance, result.Score)
		if score == nil || result.Index == nil { // since results come sorted by score
			return nil, malformed("a result lacks its score or its index")
		}
		items = append(items, item{result.Index, []float64{*score}})
	}
	return inOrder(items, len(batch))
}

type ranking struct {
	receipt
	Results []struct {
		Index     *int
		Score     *float64
		Relevance *float64 `json:"relevance_score"`
	}
}

// UnmarshalJSON also takes the bare list of Text Embeddings Inference.
func (r *ranking) UnmarshalJSON(body []byte) error {
	if body[0] == '[' {
		return json.Unmarshal(body, &r.Results)
	}
	type object ranking
	return json.Unmarshal(body, (*object)(r))
}
