package ratelimit

import (
	"strconv"
	"testing"
	"time"
)

func TestEachKeyHasItsOwnTurns(t *testing.T) {
	limiter, start := New(2, time.Minute), time.Unix(0, 0)
	for _, turn := range []struct {
		key         string
		after, wait time.Duration
	}{
		{"a", 0, 0}, {"a", 0, 0}, {"a", 0, time.Minute}, {"b", 0, 0},
		{"a", 45 * time.Second, 15 * time.Second}, {"a", time.Minute, 0}, {"a", time.Minute, time.Minute},
	} {
		if wait := limiter.Take(turn.key, start.Add(turn.after)).Round(time.Second); wait != turn.wait {
			t.Errorf("%+v: waits %v", turn, wait)
		}
	}
}

func TestOnlyIdleKeysAreForgotten(t *testing.T) {
	limiter, now := New(1, time.Minute), time.Unix(0, 0)
	for i := range sweepFrom - 1 {
		limiter.Take(strconv.Itoa(i), now)
	}
	now = now.Add(time.Hour)
	limiter.Take("busy", now)
	limiter.Take("new", now)
	if len(limiter.buckets) != 2 || limiter.Take("busy", now) == 0 {
		t.Errorf("%d keys are kept, and the busy one must still wait", len(limiter.buckets))
	}
}
