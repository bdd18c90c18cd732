// Package client talks to a Parascope server's JSON API, for the commands that work against one.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics/gate"
)

// DefaultServer is where `dashboard serve` listens unless told otherwise.
const DefaultServer = "http://127.0.0.1:8080"

const (
	apiRoot = "/api/v1"
	// readTimeout bounds a request that only reads. Adding a model may rightly take much longer.
	readTimeout = time.Minute
)

// Client is a connection to one server.
type Client struct {
	// Project names the project for the models and datasets that are added. Default: the server's.
	Project string

	server string // without a final slash
	token  string
	http   *http.Client
	// outage is how long Wait puts up with a server that does not answer. A restarted server resumes its runs.
	outage time.Duration
}

// New checks a server's address, but sends nothing yet. The token, which may be empty, goes to no other server.
func New(server, token string) (*Client, error) {
	address, err := url.Parse(server)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil ||
		strings.ContainsAny(server, "?#") {
		return nil, fmt.Errorf("%q is no server's address: give one such as %s", prose.Address(server), DefaultServer)
	}
	token = strings.TrimSpace(token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token holds a space or a character that no token has: copy it again")
	}
	// Following a redirect would turn a POST into a GET, whose answer could pass for success, and could pass the token on.
	neverRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	server = strings.TrimSuffix(strings.TrimRight(server, "/"), apiRoot)
	return &Client{
		server: server, token: token, http: &http.Client{CheckRedirect: neverRedirect}, outage: time.Minute,
	}, nil
}

// isAt says whether another address names this same server, sub-path included.
func (c *Client) isAt(address string) bool {
	canonical := func(text string) string {
		parsed, _ := url.Parse(text) // New has checked it
		port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
		return parsed.Scheme + " " + strings.ToLower(parsed.Hostname()) + " " + port + " " + parsed.EscapedPath()
	}
	return canonical(c.server) == canonical(address)
}

// Problem is the server's refusal of a request.
type Problem struct {
	Type   string `json:"type"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Errors []struct {
		Message  string `json:"message"`
		Location string `json:"location"`
	} `json:"errors"`
	Question struct {
		Flag string `json:"flag"` // how to answer on the command line
	} `json:"question"`
	Gate *gate.Result `json:"gate"`
}

func (p *Problem) Error() string {
	text := cmp.Or(p.Detail, http.StatusText(p.Status))
	for _, each := range p.Errors {
		text += fmt.Sprintf("; %s: %s", each.Location, each.Message)
	}
	return strings.TrimSpace(text + " " + p.Question.Flag)
}

// errNoAnswer marks a request that the server neither granted nor refused.
var errNoAnswer = errors.New("no answer from the server")

func (c *Client) get(ctx context.Context, path string, query url.Values, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server+apiRoot+path, nil)
	if err != nil {
		return err
	}
	request.URL.RawQuery = query.Encode()
	return c.send(request, answer)
}

func (c *Client) post(ctx context.Context, path string, body, answer any) error {
	return c.sendJSON(ctx, http.MethodPost, path, body, answer)
}

func (c *Client) sendJSON(ctx context.Context, method, path string, body, answer any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.server+apiRoot+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	return c.send(request, answer)
}

func (c *Client) send(request *http.Request, answer any) error {
	request.Header.Set("Accept", "application/json")
	if query := request.URL.Query(); c.Project != "" && request.Method == http.MethodPost {
		query.Set("project", c.Project)
		request.URL.RawQuery = query.Encode()
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	// For each request, since the server may stop. As a cookie, since it may have gained accounts and need the token.
	if key, address := auth.FindLocalKey(request.URL); key != "" {
		request.URL.Host = address
		request.AddCookie(&http.Cookie{Name: key.CookieName(), Value: string(key)})
	}
	response, err := c.http.Do(request)
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s (%w): add its authority to the system's certificates", c.server, unverified)
	}
	if err != nil {
		return c.noAnswer(request, errors.Unwrap(err)) // the wrapper only repeats the address
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return c.noAnswer(request, err)
	}
	if response.StatusCode/100 == 2 && json.Unmarshal(body, answer) == nil {
		return nil
	}
	if problem := new(Problem); json.Unmarshal(body, problem) == nil && problem.Status == response.StatusCode {
		if problem.Type == fault.TypeNeedsKey {
			problem.Detail = fmt.Sprintf("%[1]s needs its key, which is in the link that it printed when it started: "+
				"give that key with --token or DASHBOARD_TOKEN, along with --server %[1]s", c.server)
		} else if problem.Status == http.StatusUnauthorized && c.token == "" {
			problem.Detail = fmt.Sprintf("%[1]s needs a token: make one at %[1]s/account, "+
				"and give it with --token or DASHBOARD_TOKEN, along with --server %[1]s", c.server)
		}
		if problem.Type == fault.TypeNoRoute {
			problem.Detail += ": check --server, with its sub-path"
		}
		return problem
	}
	switch response.StatusCode { // what a proxy says
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return c.noAnswer(request, fmt.Errorf("a proxy says %q", response.Status))
	case http.StatusRequestEntityTooLarge:
		return fmt.Errorf("a proxy before %s refused the upload as too large: raise its limit", c.server)
	}
	return fmt.Errorf("%s answered %s %s with %q, and not as Parascope does: check --server",
		c.server, request.Method, request.URL.Path, response.Status)
}

func (c *Client) noAnswer(request *http.Request, cause error) error {
	if err := request.Context().Err(); errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w at %s (%w): start it with 'dashboard serve', or give its address with --server",
		errNoAnswer, c.server, cause)
}
