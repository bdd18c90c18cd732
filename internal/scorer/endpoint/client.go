package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/sync/semaphore"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
)

const (
	maxReply       = 256 << 20 // which holds the largest batch of the widest vectors
	requestTimeout = 5 * time.Minute
	longestPause   = 30 * time.Second
	longestWait    = 10 * time.Minute // that Retry-After may ask for

	// A request is tried this often: while nothing has been answered, later on, and under a rate limit.
	firstTries, tries, limitedTries = 3, 8, 30
)

var shortestPause = 500 * time.Millisecond

// line is shared by all the runs of this process that use one service, since its limits are.
type line struct {
	slots *semaphore.Weighted

	mu     sync.Mutex
	resume time.Time // when the service will take requests again
}

var lines sync.Map

// client sends one run's requests, within its budget.
type client struct {
	scorer.Service
	replies, waited atomic.Int64 // the requests, and their nanoseconds

	*line
	http     *http.Client
	inFlight sync.RWMutex

	books           sync.Mutex
	answered        bool
	spent, reserved float64
	overrun         float64 // the most times its guess that a request has cost
}

func newClient(service scorer.Service) *client {
	shared, _ := lines.LoadOrStore(digest(service.URL, service.Key, service.Concurrency),
		&line{slots: semaphore.NewWeighted(int64(service.Concurrency))})
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: service.Concurrency, IdleConnTimeout: time.Minute,
		ForceAttemptHTTP2: true,
	}
	return &client{Service: service, line: shared.(*line), overrun: 1, http: &http.Client{
		Transport: transport, Timeout: requestTimeout,
		// A redirect could take the key and the sentences elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// reserve sets money aside for a request, so that those in flight cannot pass the budget together.
func (c *client) reserve(guess float64) (settle func(cost, total float64), err error) {
	c.books.Lock()
	defer c.books.Unlock()
	held := guess * c.overrun
	if c.Budget > 0 && c.spent+c.reserved+held > c.Budget {
		return nil, fault.Invalid.Errorf("stopped at the budget of %s. The answers so far are kept: "+
			"raise the budget, and run it again to go on", provenance.Dollars(c.Budget))
	}
	c.reserved += held
	return func(cost, total float64) {
		c.books.Lock()
		defer c.books.Unlock()
		if c.reserved, c.spent = c.reserved-held, max(c.spent, total); guess > 0 {
			c.overrun = max(c.overrun, cost/guess)
		}
	}, nil
}

// bill counts the requests that one batch takes.
type bill struct {
	provenance.Usage
	client *client
	guess  provenance.Usage // for a service that counts no tokens
	model  string           // as the service names it
}

// receipt is the part of every reply that says who answered, and for how much.
type receipt struct {
	Model string
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
		Total  int `json:"total_tokens"`
	}
}

func (r receipt) bill() receipt { return r }

type receipted interface{ bill() receipt }

func (b *bill) send(ctx context.Context, route string, request any, reply receipted) error {
	began := time.Now()
	body, err := b.client.post(ctx, route, request)
	if err != nil {
		return err
	}
	b.client.replies.Add(1)
	b.client.waited.Add(int64(time.Since(began)))
	err = json.Unmarshal(body, reply)
	said := reply.bill()
	used := provenance.Usage{Requests: 1, InputTokens: max(cmp.Or(said.Usage.Input, said.Usage.Total), 0)}
	if used.OutputTokens = max(said.Usage.Output, said.Usage.Total-used.InputTokens, 0); used.InputTokens == 0 {
		used = b.guess
	}
	b.Usage, b.model = b.Plus(b.client.Priced(used)), b.client.quote(said.Model)
	if err != nil {
		return malformed("%s", b.client.quote(string(body)))
	}
	return nil
}

func malformed(format string, args ...any) error {
	return fault.Invalid.Errorf("the service's reply is not of the form expected (%s): "+
		"check the address, and the kind of model", fmt.Sprintf(format, args...))
}

// refusal is a service's answer to a request that it will never take as it is.
type refusal struct {
	error
	said string
}

func (r refusal) Unwrap() error { return r.error }

// post has a loop of its own, since retryablehttp's would pause only the request that met a rate limit.
func (c *client) post(ctx context.Context, route string, request any) ([]byte, error) {
	payload, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	for try, notBefore := 1, time.Now(); ; try++ {
		if err := c.await(ctx, notBefore); err != nil {
			return nil, err
		}
		response, body, err := c.try(ctx, route, payload) //nolint:bodyclose // try has closed it
		if ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		}
		c.books.Lock()
		c.answered = c.answered || err == nil && response.StatusCode == http.StatusOK
		allowed := map[bool]int{false: firstTries, true: tries}[c.answered]
		c.books.Unlock()
		if err == nil && response.StatusCode == http.StatusOK {
			return body, nil
		}
		again, _ := retryablehttp.DefaultRetryPolicy(ctx, response, err)
		pause := retryablehttp.DefaultBackoff(shortestPause, longestPause, try-1, response)
		limited := err == nil &&
			(response.StatusCode == http.StatusTooManyRequests || response.Header.Get("Retry-After") != "")
		if limited {
			allowed, again = limitedTries, again && !bytes.Contains(body, []byte("insufficient_quota"))
		}
		switch {
		case !again || try >= allowed:
			return nil, c.explain(route, response, body, err)
		case pause > longestWait:
			return nil, fault.Invalid.Errorf("the service asks for a wait of %s. The answers so far are kept: "+
				"run it again then", pause.Round(time.Minute))
		}
		if notBefore = time.Now().Add(max(pause, shortestPause/10)); limited {
			c.holdUntil(notBefore)
		}
	}
}

func (l *line) holdUntil(moment time.Time) (latest time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if moment.After(l.resume) {
		l.resume = moment
	}
	return l.resume
}

func (l *line) await(ctx context.Context, notBefore time.Time) error {
	for {
		wait := max(time.Until(notBefore), time.Until(l.holdUntil(time.Time{})))
		if wait <= 0 {
			return ctx.Err()
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *client) try(ctx context.Context, route string, payload []byte) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+route, bytes.NewReader(payload))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if len(c.Key) >= shortestSecret {
		body = bytes.ReplaceAll(body, []byte(c.Key), []byte("[key]"))
	}
	return response, body, err
}

// shortestSecret keeps a stand-in such as "none", which local servers take for a key, from altering their replies.
const shortestSecret = 12

// explain wraps no error of the network, which the evaluator would take for an outage of its own database.
func (c *client) explain(route string, response *http.Response, body []byte, err error) error {
	if err != nil {
		return fault.Invalid.Errorf("no answer from %s (%s). Any answers so far are kept", c.URL+route,
			c.quote(cmp.Or(errors.Unwrap(err), err).Error()))
	}
	var wrapped struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &wrapped)
	said := c.quote(cmp.Or(wrapped.Error.Message, string(body)))
	switch status := response.StatusCode; {
	case status/100 == 3:
		said = "no redirect is followed, so give the final address"
	case status == http.StatusUnauthorized && c.Key == "":
		said = "it needs a key"
	case status == http.StatusUnauthorized: // whose message tends to quote a part of the key
		said = "it does not accept the key"
	case status == http.StatusRequestEntityTooLarge:
		said += " (a smaller batch may help)"
	}
	err = fault.Invalid.Errorf("%s answered %d %s: %s", c.URL+route, response.StatusCode,
		http.StatusText(response.StatusCode), said)
	if response.StatusCode/100 == 4 {
		return refusal{err, string(body)}
	}
	return err
}

// quote makes a service's words fit to show.
func (c *client) quote(text string) string {
	if c.Key != "" {
		text = strings.ReplaceAll(text, c.Key, "[key]")
	}
	return prose.Printable(prose.Shorten(prose.Tidy(text), 300))
}
