package auth

import (
	"net/netip"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/base/ratelimit"
	"parascope/internal/store"
)

// attempts slows the guessing of passwords. One address gets too few tries at a name to use up the name's own,
// so it cannot lock the owner out.
type attempts struct {
	byAddress, byBoth, byName *ratelimit.Limiter
}

func newAttempts() attempts {
	return attempts{
		byAddress: ratelimit.New(60, 2*time.Second),
		byBoth:    ratelimit.New(5, time.Minute),
		byName:    ratelimit.New(30, 10*time.Second),
	}
}

func (a attempts) take(address, name string, now time.Time) error {
	wait := a.byAddress.Take(networkOf(address), now)
	if wait == 0 {
		wait = a.byBoth.Take(bothKey(address, name), now)
	}
	if wait == 0 {
		wait = a.byName.Take(store.HashSecret(nameKey(name)), now)
	}
	return refusal(wait)
}

// CountAttempt is for a way of signing in that has no password, but that makes the server ask another.
func (k *Keeper) CountAttempt(address string) error {
	return refusal(k.attempts.byAddress.Take(networkOf(address), k.now()))
}

func refusal(wait time.Duration) error {
	if wait == 0 {
		return nil
	}
	return fault.Wait(wait, "there were too many attempts")
}

// forgive is for an attempt that had the right password.
func (a attempts) forgive(address, name string) { a.byBoth.Forget(bothKey(address, name)) }

func bothKey(address, name string) string {
	return networkOf(address) + store.HashSecret(nameKey(name))
}

// networkOf counts an IPv6 network as one address, since a single machine can use all of it.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}
