// Package ratelimit limits requests per client.
package ratelimit

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// sweepFrom is the fewest callers at which idle ones are forgotten.
const sweepFrom = 1024

// Limiter keeps a token bucket for each key.
type Limiter struct {
	burst int
	every time.Duration

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	sweepAt int
}

// New returns a limiter that allows a burst, and then one request in every period.
func New(burst int, every time.Duration) *Limiter {
	return &Limiter{burst: burst, every: every, buckets: map[string]*rate.Limiter{}, sweepAt: sweepFrom}
}

// Take counts a request and returns 0, or returns how long the key must wait if it is over its limit.
func (l *Limiter) Take(key string, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.buckets[key]
	if bucket == nil {
		l.sweep(now)
		bucket = rate.NewLimiter(rate.Every(l.every), l.burst)
		l.buckets[key] = bucket
	}
	if bucket.AllowN(now, 1) {
		return 0
	}
	return max(time.Duration((1-bucket.TokensAt(now))*float64(l.every)), time.Millisecond)
}

// Forget resets a key's limit.
func (l *Limiter) Forget(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.buckets, key)
}

// sweep forgets the keys whose buckets are full, which loses nothing.
func (l *Limiter) sweep(now time.Time) {
	if len(l.buckets) < l.sweepAt {
		return
	}
	maps.DeleteFunc(l.buckets, func(_ string, bucket *rate.Limiter) bool {
		return bucket.TokensAt(now) >= float64(l.burst)
	})
	l.sweepAt = max(sweepFrom, 2*len(l.buckets))
}
