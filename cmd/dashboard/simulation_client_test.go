package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// simClient reaches a server that may be killed and come back at another address.
type simClient struct {
	t       *testing.T
	base    atomic.Pointer[string] // nil while the server is down
	cutOff  atomic.Int64           // requests that got no answer
	browser http.Client
}

func newSimClient(t *testing.T) *simClient {
	c := &simClient{t: t, browser: http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 100},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	t.Cleanup(c.browser.CloseIdleConnections)
	return c
}

type simReply struct {
	status         int
	location, body string
}

// send repeats a request until it is answered, as a person presses reload. The status is 0 if it never was.
func (c *simClient) send(method, path string, body []byte, header ...string) simReply {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) &&
		c.t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
		base := c.base.Load()
		if base == nil {
			continue
		}
		reply, err := c.sendOnce(method, *base+path, body, header)
		if err != nil {
			c.cutOff.Add(1)
		} else if reply.status != http.StatusTooManyRequests {
			return reply
		}
	}
	return simReply{}
}

func (c *simClient) sendOnce(method, address string, body []byte, header []string) (simReply, error) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, address, bytes.NewReader(body))
	if err != nil {
		return simReply{}, err
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := c.browser.Do(request)
	if err != nil {
		return simReply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return simReply{response.StatusCode, response.Header.Get("Location"), string(text)}, err
}

func (c *simClient) get(path string) simReply { return c.send(http.MethodGet, path, nil) }

func (c *simClient) post(path string, fields url.Values, header ...string) simReply {
	return c.send(http.MethodPost, path, []byte(fields.Encode()),
		append(header, "Content-Type", "application/x-www-form-urlencoded")...)
}

// api sends body, which may be nil, and reads the answer into result.
func (c *simClient) api(method, path string, body, result any) error {
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body) // only maps and plain structs
	}
	reply := c.send(method, "/api/v1"+path, text, "Content-Type", "application/json")
	if reply.status/100 != 2 {
		return fmt.Errorf("%s %s: status %d: %s", method, path, reply.status, reply.body)
	}
	return json.Unmarshal([]byte(reply.body), result)
}

// find returns the text of a pattern's group in the page, or "".
func (r simReply) find(pattern *regexp.Regexp) string {
	if match := pattern.FindStringSubmatch(r.body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

func elementWithID(id string) *regexp.Regexp {
	return regexp.MustCompile(`id="` + id + `"[^>]*>([^<]*)<`)
}

func fieldNamed(name string) *regexp.Regexp {
	return regexp.MustCompile(`name="` + name + `" value="([^"]*)"`)
}

// pathIn returns a link's path, which outlives the server's address.
func pathIn(link string) string {
	_, rest, _ := strings.Cut(strings.TrimPrefix(link, "http://"), "/")
	path, _, _ := strings.Cut(rest, "?")
	return "/" + path
}
