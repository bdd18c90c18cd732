package audit

import (
	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// Overlap is what a dataset shares with another. Sentences are shared when their text is the same to the letter.
type Overlap struct {
	// Pairs are the rows whose two sentences are a pair in the other dataset too, in either order.
	Pairs metrics.Figure `json:"pairs"`
	// Contradicted are those of them to which the other dataset gives the opposite label.
	Contradicted int            `json:"contradicted"`
	Sentences    metrics.Figure `json:"sentences"`
	// Touched are the rows with at least one shared sentence.
	Touched metrics.Figure `json:"pairs_with_shared_sentence"`
}

// Any says whether anything is shared.
func (o Overlap) Any() bool { return o.Sentences.Value > 0 }

// Match lines a dataset up with another.
type Match struct {
	Overlap
	own, other *Audit
	// indexInOther is each sentence's index in the other dataset, or -1.
	indexInOther []int32
}

// Against finds what the dataset shares with another.
func (a *Audit) Against(other *Audit) *Match {
	index := make(map[string]int32, len(a.data.Sentences))
	m := &Match{own: a, other: other, indexInOther: make([]int32, len(a.data.Sentences))}
	for s, text := range a.data.Sentences {
		index[text], m.indexInOther[s] = int32(s), -1
	}
	var sentences, pairs, touched int
	for s, text := range other.data.Sentences {
		if own, shared := index[text]; shared {
			m.indexInOther[own] = int32(s)
			sentences++
		}
	}
	for _, pair := range a.data.Pairs {
		touched += countIf(m.touches(pair))
		pairs += countIf(m.linkInOther(pair) != nil)
		m.Contradicted += countIf(m.contradicts(pair))
	}
	rows := len(a.data.Pairs)
	m.Pairs, m.Touched = exactShare(pairs, rows), exactShare(touched, rows)
	m.Sentences = exactShare(sentences, len(a.data.Sentences))
	return m
}

// exactShare is a share that is counted in full, and so has no interval.
func exactShare(count, total int) metrics.Figure {
	return metrics.Figure{Value: float64(count) / float64(max(1, total)), Count: &count, Total: total}
}

func (m *Match) touches(pair dataset.Pair) bool {
	return m.indexInOther[pair.A] >= 0 || m.indexInOther[pair.B] >= 0
}

func (m *Match) linkInOther(pair dataset.Pair) *link {
	a, b := m.indexInOther[pair.A], m.indexInOther[pair.B]
	if a < 0 || b < 0 {
		return nil
	}
	g := m.other.links()
	if at, shared := g.index[linkKey(a, b)]; shared {
		return &g.all[at]
	}
	return nil
}

func (m *Match) contradicts(pair dataset.Pair) bool {
	there := m.linkInOther(pair)
	return there != nil && pair.Label != dataset.Unlabelled && there.labels[1-pair.Label]
}

// frequencyInOther counts a sentence's pairs with other sentences in the other dataset.
func (m *Match) frequencyInOther(sentence int32) int32 {
	if m.indexInOther[sentence] < 0 {
		return 0
	}
	return m.other.frequency[m.indexInOther[sentence]]
}
