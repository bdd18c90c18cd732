package lru

import (
	"cmp"
	"errors"
	"sync"
	"testing"
	"time"
)

func TestTheLeastRecentlyUsedGo(t *testing.T) {
	// A capital weighs 4, H more than the cache holds, and any other letter 1. An ! fails, and - forgets a.
	for _, c := range []struct{ name, asked, loaded string }{
		{"by number", "abcadab", "abcdb"},
		{"by weight", "ABACAB", "ABCB"},
		{"a huge one stays alone", "aHHa", "aHa"},
		{"a failure is not kept", "!!", "!!"},
		{"forgotten", "ab-ab", "aba"},
	} {
		cache, loaded := New[rune, rune](3, 8), ""
		for _, key := range c.asked {
			if key == '-' {
				cache.Forget(func(key rune) bool { return key == 'a' })
				continue
			}
			weight := cmp.Or(map[rune]int{'A': 4, 'B': 4, 'C': 4, 'H': 9}[key], 1)
			value, err := cache.Get(key, weight, func() (rune, error) {
				if loaded += string(key); key == '!' {
					return key, errors.New("failed")
				}
				return key, nil
			})
			if value != key || (err != nil) != (key == '!') {
				t.Errorf("%s: %c gave %c, %v", c.name, key, value, err)
			}
		}
		if loaded != c.loaded {
			t.Errorf("%s: loaded %s, want %s", c.name, loaded, c.loaded)
		}
	}
}

func TestCallersShareOneLoad(t *testing.T) {
	cache, loads := New[string, int](1, 1), 0
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			value, _ := cache.Get("key", 1, func() (int, error) {
				time.Sleep(10 * time.Millisecond) // for the others to arrive
				loads++
				return loads, nil
			})
			if value != 1 {
				t.Errorf("a caller got the result of load %d", value)
			}
		})
	}
	callers.Wait()
}
