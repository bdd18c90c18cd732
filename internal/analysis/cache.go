package analysis

import (
	"slices"
	"sync"
)

// cachedPairs bounds each cache by the pairs that it holds. The entry used last always stays, whatever its size.
const cachedPairs = 3_000_000

// cache keeps things that never change and are slow to load. Callers that ask at once share one load.
type cache[Value any] struct {
	mu      sync.Mutex
	entries []*entry[Value] // the last used is last
}

type entry[Value any] struct {
	id    string
	pairs int
	value func() (Value, error)
}

func (c *cache[Value]) get(id string, pairs int, load func() (Value, error)) (Value, error) {
	found := c.use(id, pairs, load)
	value, err := found.value()
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.entries = slices.DeleteFunc(c.entries, func(e *entry[Value]) bool { return e == found })
	}
	return value, err
}

func (c *cache[Value]) use(id string, pairs int, load func() (Value, error)) *entry[Value] {
	const leastWeight = cachedPairs / 200 // which bounds the number of entries too
	c.mu.Lock()
	defer c.mu.Unlock()
	found := &entry[Value]{id, max(pairs, leastWeight), sync.OnceValues(load)}
	if at := slices.IndexFunc(c.entries, func(e *entry[Value]) bool { return e.id == id }); at >= 0 {
		found = c.entries[at]
		c.entries = slices.Delete(c.entries, at, at+1)
	}
	held := found.pairs
	for at, e := range slices.Backward(c.entries) {
		if held += e.pairs; held > cachedPairs {
			c.entries = slices.Delete(c.entries, 0, at+1)
			break
		}
	}
	c.entries = append(c.entries, found)
	return found
}
