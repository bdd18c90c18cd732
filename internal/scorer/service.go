package scorer

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/model/provenance"
)

// The defaults and the limits of Terms.
const (
	DefaultConcurrency = 8
	DefaultBatch       = 32

	maxConcurrency, maxBatch = 256, 2048
)

// Terms say how hard a service may be used, and what it costs.
type Terms struct {
	Concurrency  int     `json:"concurrency,omitempty" doc:"The most requests at once. Default: 8"`
	Batch        int     `json:"batch,omitempty" doc:"The most sentences in a request to embed or rerank. Default: 32"`
	InputPrice   float64 `json:"input_price,omitempty" doc:"Dollars for a million tokens sent"`
	OutputPrice  float64 `json:"output_price,omitempty" doc:"Dollars for a million tokens received"`
	RequestPrice float64 `json:"request_price,omitempty" doc:"Dollars for a thousand requests"`
	Budget       float64 `json:"budget,omitempty" doc:"The most dollars that one run may spend. Default: no limit"`
}

// Priced fills in the dollars.
func (t Terms) Priced(u provenance.Usage) provenance.Usage {
	u.Dollars = (t.InputPrice*float64(u.InputTokens)+t.OutputPrice*float64(u.OutputTokens))/1e6 +
		t.RequestPrice*float64(u.Requests)/1e3
	return u
}

// BudgetText is for a page.
func (t Terms) BudgetText() string {
	if t.Budget == 0 {
		return "No limit"
	}
	return provenance.Dollars(t.Budget)
}

// Service says how to reach the service of a remote kind.
type Service struct {
	URL, Key string
	Terms
	Ledger Ledger
}

// Clean checks a service and fills in its defaults. Its errors never quote the address, which may hold a secret.
func (s Service) Clean() (Service, error) {
	s.URL, s.Key = strings.TrimRight(strings.TrimSpace(s.URL), "/"), strings.TrimSpace(s.Key)
	for _, route := range []string{"/embeddings", "/rerank", "/chat/completions"} {
		s.URL = strings.TrimSuffix(s.URL, route)
	}
	s.Concurrency, s.Batch = cmp.Or(s.Concurrency, DefaultConcurrency), cmp.Or(s.Batch, DefaultBatch)
	address, err := url.Parse(s.URL)
	prices := s.InputPrice + s.OutputPrice + s.RequestPrice
	problem := ""
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		problem = "that is no service's address: give one such as https://api.example.com/v1"
	case address.User != nil || strings.ContainsAny(s.URL, "?#"):
		problem = "a service's address takes no password and no query, since it is not kept secret: give the key apart"
	case strings.ContainsFunc(s.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		problem = "the key holds a space or a character that no key has: copy it again"
	case s.Concurrency < 1 || s.Concurrency > maxConcurrency || s.Batch < 1 || s.Batch > maxBatch:
		return s, fault.Invalid.Errorf("give a concurrency from 1 to %d, and a batch from 1 to %d", maxConcurrency, maxBatch)
	case !(min(s.InputPrice, s.OutputPrice, s.RequestPrice, s.Budget) >= 0) || math.IsInf(prices+s.Budget, 0):
		problem = "give prices and the budget in dollars, from 0 up"
	case s.Budget > 0 && prices == 0:
		problem = "a budget needs a price: give that of input tokens, of output tokens or of requests"
	default:
		return s, nil
	}
	return s, fault.Invalid.Errorf("%s", problem)
}

// Ledger keeps a service's answers, and counts what one run has paid for.
type Ledger interface {
	// Find returns those of the answers that it has.
	Find(ctx context.Context, keys []string) (map[string][]byte, error)
	// Keep stores the answers whose keys are new, adds their cost to the run's, and returns that total.
	Keep(ctx context.Context, answers map[string][]byte, cost provenance.Usage) (provenance.Usage, error)
}

// Reviewer is the scorer of a remote kind, whose scores are final only after a look at them all.
type Reviewer interface {
	// Review takes all the inputs of a run with their scores, which it corrects in place.
	Review(ctx context.Context, sentences []string, inputs []Input, scores []float64) (Review, error)
}

// Review is what a reviewer found.
type Review struct {
	provenance.Service
	// Unanswered holds what was said of the inputs that got no score. While there are any, the scores are not final.
	Unanswered map[Input]string
}
