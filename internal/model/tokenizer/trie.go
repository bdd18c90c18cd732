package tokenizer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// trie maps tokens to ids, and finds those that a text starts with.
// Nodes are numbered breadth first, so a node's children are adjacent and cost nine bytes each.
type trie struct {
	labels     []byte  // the byte that leads to each node
	firstChild []int32 // node n has the children firstChild[n] up to firstChild[n+1]
	ids        []int32 // the token that ends at each node, or none
	tokens     int
}

const (
	none     int32 = -1 // no id, or no node
	trieRoot int32 = 0
)

type entry struct {
	token string
	id    int32
}

// newTrie reorders entries. A token that is listed twice keeps its larger id.
func newTrie(entries []entry) *trie {
	slices.SortFunc(entries, func(a, b entry) int {
		if order := strings.Compare(a.token, b.token); order != 0 {
			return order
		}
		return cmp.Compare(a.id, b.id)
	})
	nodes, previous := 1, ""
	for _, e := range entries {
		nodes += len(e.token) - commonPrefix(previous, e.token)
		previous = e.token
	}
	t := &trie{labels: make([]byte, 1, nodes), firstChild: make([]int32, 0, nodes+1), ids: make([]int32, 0, nodes)}

	level, next := [][]entry{entries}, [][]entry(nil)
	for depth := 0; len(level) > 0; depth++ {
		for _, below := range level {
			next = t.addNode(next, below, depth)
		}
		level, next = next, level[:0]
	}
	t.firstChild = append(t.firstChild, int32(nodes))
	return t
}

// addNode adds the node for entries that share their first depth bytes, and queues its children.
func (t *trie) addNode(queue [][]entry, below []entry, depth int) [][]entry {
	id := none
	for len(below) > 0 && len(below[0].token) == depth {
		id, below = below[0].id, below[1:]
	}
	if id != none {
		t.tokens++
	}
	t.ids, t.firstChild = append(t.ids, id), append(t.firstChild, int32(len(t.labels)))
	for len(below) > 0 {
		label, n := below[0].token[depth], 1
		for n < len(below) && below[n].token[depth] == label {
			n++
		}
		t.labels, queue, below = append(t.labels, label), append(queue, below[:n]), below[n:]
	}
	return queue
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (t *trie) child(node int32, label byte) int32 {
	first := t.firstChild[node]
	if i := bytes.IndexByte(t.labels[first:t.firstChild[node+1]], label); i >= 0 {
		return first + int32(i)
	}
	return none
}

// walk returns the node that text leads to, or none.
func (t *trie) walk(node int32, text string) int32 {
	for i := 0; i < len(text) && node != none; i++ {
		node = t.child(node, text[i])
	}
	return node
}

// id returns the id of the token that the parts spell, or none.
func (t *trie) id(parts ...string) int32 {
	node := trieRoot
	for _, part := range parts {
		node = t.walk(node, part)
	}
	if node == none {
		return none
	}
	return t.ids[node]
}

// longest returns the longest token that continues from node with the start of text. Its length is 0 if there is none.
func (t *trie) longest(node int32, text string) (id int32, length int) {
	for i := 0; i < len(text) && node != none; i++ {
		if node = t.child(node, text[i]); node != none && t.ids[node] != none {
			id, length = t.ids[node], i+1
		}
	}
	return id, length
}
