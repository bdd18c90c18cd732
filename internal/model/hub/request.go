package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxAttempts = 5
	// A machine without a network should hear so at once, not after the whole back-off.
	maxConnectAttempts = 2
	longestPause       = time.Minute
	// longestWindow is twice the five minutes over which the hub counts requests.
	longestWindow = 10 * time.Minute
)

var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 5 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
	TLSHandshakeTimeout: defaultTimeout,
	IdleConnTimeout:     30 * time.Second,
	MaxIdleConnsPerHost: parallelDownloads,
}

// RoundTrip adds the token hop by hop, because net/http would forward it to subdomains such as the hub's CDN.
func (r *repository) RoundTrip(req *http.Request) (*http.Response, error) {
	if r.Token != "" && req.URL.Scheme == r.hub.Scheme && req.URL.Host == r.hub.Host {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+r.Token)
	}
	return transport.RoundTrip(req)
}

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	response *http.Response // if there was one, for its Retry-After and RateLimit
}

func (e *transientError) Unwrap() error { return e.error }

// networkError marks a failed request or read as worth another attempt.
func networkError(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	} else if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // The address may be a signed one, which does not belong in a log.
	}
	return &transientError{error: err}
}

// get returns a successful response, whose body the caller closes. file names what is asked for, in errors.
func (r *repository) get(ctx context.Context, address, file string, header http.Header) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, header)
	req.Header.Set("User-Agent", "parascope")
	resp, err := (&http.Client{Transport: r}).Do(req)
	if err != nil {
		return nil, networkError(ctx, err)
	}
	status := resp.StatusCode
	if status == http.StatusOK || status == http.StatusPartialContent {
		return resp, nil
	}
	resp.Body.Close()
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout {
		return nil, &transientError{fmt.Errorf("%s answered %s", resp.Request.URL.Host, resp.Status), resp}
	}
	return nil, r.refusal(resp, file)
}

// retry calls try until it succeeds, fails for good, or fails attempts times in a row without advancing.
// The loop is ours because retryablehttp's cannot time each attempt's silence, or start its count again on progress.
func (r *repository) retry(ctx context.Context, attempts int, try func() (advanced bool, err error)) error {
	for failures := 1; ; failures++ {
		advanced, err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		transient, ok := errors.AsType[*transientError](err)
		if !ok {
			return err
		}
		if advanced {
			failures = 1
		}
		if failures >= attempts || (failures >= maxConnectAttempts && cannotConnect(err)) {
			return err
		}
		shortestPause := cmp.Or(r.RetryDelay, defaultRetryDelay)
		pause := retryablehttp.DefaultBackoff(shortestPause, longestPause, failures-1, transient.response)
		pause = min(max(pause, shortestPause), longestPause) // Retry-After may name any time
		if reset, limited := rateLimitReset(transient.response); limited {
			pause = max(reset, shortestPause)
			r.meter.wait(pause)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// noRequestsLeft matches a RateLimit header such as "api";r=0;t=55, where t is the seconds until the count restarts.
var noRequestsLeft = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d{1,9})`)

func rateLimitReset(resp *http.Response) (pause time.Duration, limited bool) {
	if resp == nil || resp.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	match := noRequestsLeft.FindStringSubmatch(resp.Header.Get("RateLimit"))
	if match == nil {
		return 0, false
	}
	seconds, _ := strconv.Atoi(match[1])
	return min(time.Duration(seconds+1)*time.Second, longestWindow), true // t is rounded down
}

func cannotConnect(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}
