package judging

import (
	"context"
	"time"

	"parascope/internal/base/fault"
)

// Admit returns the judge whose secret has come from an address, within the rate limits.
func (p *Panel) Admit(ctx context.Context, secret, address string) (*Judge, error) {
	judge, err := p.BySecret(ctx, secret)
	if fault.KindOf(err) == fault.NotFound {
		if wait := p.deadLinks.Take(address, time.Now()); wait > 0 {
			return nil, fault.Wait(wait, "too many links that do not work have come from your address")
		}
	}
	if err != nil {
		return nil, err
	}
	if wait := p.requests.Take(judge.ID, time.Now()); wait > 0 {
		return nil, fault.Wait(wait, "this link is being used too quickly")
	}
	return judge, nil
}
