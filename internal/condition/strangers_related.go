package condition

import "parascope/internal/dataset"

// circles groups the sentences that chains of paraphrases link. One row that calls a pair a paraphrase is enough.
type circles struct {
	root    []int32 // the first sentence of each sentence's circle
	members []int32 // every sentence, circle by circle
	starts  []int32 // the circle of root r is members[starts[r]:starts[r+1]]
}

func newCircles(data *dataset.Dataset) circles {
	count := len(data.Sentences)
	c := circles{members: make([]int32, count), starts: make([]int32, count+2)}
	c.root = data.FirstLinked(func(pair dataset.Pair) bool { return pair.Label == dataset.Paraphrase })
	for _, root := range c.root {
		c.starts[root+2]++
	}
	for i := range count {
		c.starts[i+2] += c.starts[i+1]
	}
	for sentence, root := range c.root {
		c.members[c.starts[root+1]] = int32(sentence)
		c.starts[root+1]++
	}
	return c
}

// span says where a sentence's circle lies in members.
func (c circles) span(sentence int32) (from, size int32) {
	root := c.root[sentence]
	return c.starts[root], c.starts[root+1] - c.starts[root]
}

// partners has a linked list of each sentence's partners. Link 0 ends a list.
type partners struct {
	last  []int32
	links []link
}

type link struct{ sentence, previous int32 }

func newPartners(data *dataset.Dataset) partners {
	p := partners{last: make([]int32, len(data.Sentences)), links: make([]link, 1, 1+2*len(data.Pairs))}
	add := func(query, partner int32) {
		p.links = append(p.links, link{partner, p.last[query]})
		p.last[query] = int32(len(p.links) - 1)
	}
	for _, pair := range data.Pairs {
		add(pair.A, pair.B)
		add(pair.B, pair.A)
	}
	return p
}
