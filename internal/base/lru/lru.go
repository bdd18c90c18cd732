// Package lru keeps in memory the things that were last asked for, where they never change and are slow to load.
// It does not use otter, which has one bound only, and would load an entry heavier than that at every request.
package lru

import (
	"slices"
	"sync"
)

// Cache bounds both the number of its entries and their weight. The entry used last always stays, whatever it weighs.
type Cache[Key comparable, Value any] struct {
	mostEntries, mostWeight int

	mu      sync.Mutex
	entries []*entry[Key, Value] // the last used is last
}

type entry[Key, Value any] struct {
	key    Key
	weight int
	value  func() (Value, error)
}

// New returns an empty cache.
func New[Key comparable, Value any](mostEntries, mostWeight int) *Cache[Key, Value] {
	return &Cache[Key, Value]{mostEntries: mostEntries, mostWeight: mostWeight}
}

// Get returns the key's value, which it loads if it must. A failure is not kept.
// Callers that ask at once share one load, so it should not end with the request that began it.
func (c *Cache[Key, Value]) Get(key Key, weight int, load func() (Value, error)) (Value, error) {
	found := c.use(&entry[Key, Value]{key, weight, sync.OnceValues(load)})
	value, err := found.value()
	if err != nil {
		c.drop(func(e *entry[Key, Value]) bool { return e == found })
	}
	return value, err
}

// Forget drops the entries whose keys match, those being loaded too.
func (c *Cache[Key, Value]) Forget(matches func(Key) bool) {
	c.drop(func(e *entry[Key, Value]) bool { return matches(e.key) })
}

func (c *Cache[Key, Value]) drop(matches func(*entry[Key, Value]) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = slices.DeleteFunc(c.entries, matches)
}

// use puts an entry last, or in its place the one that has its key already.
func (c *Cache[Key, Value]) use(wanted *entry[Key, Value]) *entry[Key, Value] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.entries, func(e *entry[Key, Value]) bool { return e.key == wanted.key }); at >= 0 {
		wanted = c.entries[at]
		c.entries = slices.Delete(c.entries, at, at+1)
	}
	entries, weight := 1, wanted.weight
	for at, e := range slices.Backward(c.entries) {
		if entries, weight = entries+1, weight+e.weight; entries > c.mostEntries || weight > c.mostWeight {
			c.entries = slices.Delete(c.entries, 0, at+1)
			break
		}
	}
	c.entries = append(c.entries, wanted)
	return wanted
}
