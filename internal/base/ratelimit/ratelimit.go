// Package ratelimit slows down each of many callers on its own.
package ratelimit

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// sweepFrom is the fewest callers at which idle ones are forgotten.
const sweepFrom = 1024

// Limiter gives each key a burst of turns, which come back one at a time.
type Limiter struct {
	burst int
	every time.Duration

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	sweepAt int
}

// New returns a limiter that allows a burst, and then one turn in every period.
func New(burst int, every time.Duration) *Limiter {
	return &Limiter{burst: burst, every: every, buckets: map[string]*rate.Limiter{}, sweepAt: sweepFrom}
}

// Take uses one of the key's turns and returns 0. If it has none, it returns how long the next one takes.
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

// Forget gives a key all its turns back.
func (l *Limiter) Forget(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.buckets, key)
}

// sweep forgets the keys that have all their turns back, which loses nothing.
func (l *Limiter) sweep(now time.Time) {
	if len(l.buckets) < l.sweepAt {
		return
	}
	maps.DeleteFunc(l.buckets, func(_ string, bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= float64(l.burst) })
	l.sweepAt = max(sweepFrom, 2*len(l.buckets))
}
