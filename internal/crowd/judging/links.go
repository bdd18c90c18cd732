package judging

import (
	"context"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/base/ratelimit"
)

// Links admits invited judges by the secrets in their links, within rate limits.
type Links struct {
	panel *Panel
	// requests is by judge. deadLinks is by address, and never holds up a link that works.
	requests, deadLinks *ratelimit.Limiter
}

// NewLinks returns the links of a panel's judges.
func NewLinks(panel *Panel) *Links {
	return &Links{panel, ratelimit.New(600, 20*time.Millisecond), ratelimit.New(20, 3*time.Second)}
}

// Admit returns the judge whose secret has come from an address.
func (l *Links) Admit(ctx context.Context, secret, address string) (*Judge, error) {
	judge, err := l.panel.BySecret(ctx, secret)
	if fault.KindOf(err) == fault.NotFound {
		if wait := l.deadLinks.Take(address, time.Now()); wait > 0 {
			return nil, fault.Wait(wait, "too many links that do not work have come from your address")
		}
	}
	if err != nil {
		return nil, err
	}
	if wait := l.requests.Take(judge.ID, time.Now()); wait > 0 {
		return nil, fault.Wait(wait, "this link is being used too quickly")
	}
	return judge, nil
}
