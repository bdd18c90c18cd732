// Package audit finds what a dataset gives away without its text being read, and what it repeats, contradicts or
// shares with another, as docs/method.md defines them. It knows nothing of SQL, HTTP or files.
package audit

import (
	"cmp"
	"slices"
	"sync"

	"parascope/internal/dataset"
)

// mostListed is how many of the most repeated sentences a report names for each position.
const mostListed = 10

// Audit answers questions about one dataset. It is safe for concurrent use.
type Audit struct {
	data *dataset.Dataset
	// frequency counts, for each sentence, the pairs in which it stands beside another sentence.
	frequency []int32
	links     func() *links
	report    func() *Report
}

// Report is the audit of one dataset.
type Report struct {
	Dataset    dataset.Counts `json:"dataset"`
	Findings   []Finding      `json:"findings"`
	Bias       Bias           `json:"selection_bias"`
	Repeats    []Repeats      `json:"repeats"`
	Duplicates Duplicates     `json:"duplicates"`
	Conflicts  Conflicts      `json:"conflicts"`
}

// Repeats describes the sentences that stand in one position more than once.
type Repeats struct {
	Position  int `json:"position"`  // 1 or 2
	Sentences int `json:"sentences"` // distinct ones in this position
	Repeated  int `json:"repeated"`
	// Pairs have a repeated sentence in this position.
	Pairs int        `json:"pairs"`
	Most  []Repeated `json:"most"`
}

// Repeated is a sentence with its pairs in one position.
type Repeated struct {
	Sentence       int    `json:"sentence"` // its number in order of first use, from 1
	Text           string `json:"text"`
	Pairs          int    `json:"pairs"`
	Paraphrases    int    `json:"paraphrases"`
	NonParaphrases int    `json:"non_paraphrases"`
	OtherPosition  int    `json:"in_other_position"`
}

// Duplicates counts the rows that have the two sentences of an earlier row.
type Duplicates struct {
	SameOrder int `json:"same_order"`
	// Reversed rows have them only in the other order.
	Reversed int `json:"reversed"`
	// SelfPairs are rows of a sentence with itself, whether repeated or not.
	SelfPairs int `json:"self_pairs"`
}

// Conflicts counts the distinct pairs that are listed with both labels, in either order.
type Conflicts struct {
	Pairs int `json:"pairs"`
	Rows  int `json:"rows"`
}

// New prepares the audit of a dataset, which must not change afterwards. The work is done when first asked for.
func New(data *dataset.Dataset) *Audit {
	a := &Audit{data: data, frequency: make([]int32, len(data.Sentences))}
	for _, pair := range data.Pairs {
		if pair.A != pair.B {
			a.frequency[pair.A]++
			a.frequency[pair.B]++
		}
	}
	a.links = sync.OnceValue(func() *links { return newLinks(data) })
	a.report = sync.OnceValue(a.buildReport)
	return a
}

// Report returns the audit. Callers share the result, and must not change it.
func (a *Audit) Report() *Report { return a.report() }

func (a *Audit) buildReport() *Report {
	r := &Report{Dataset: a.data.Counts(), Bias: a.bias(), Repeats: a.repeats()}
	for _, link := range a.links().all {
		rows, orders := int(link.forward+link.backward), countIf(link.forward > 0)+countIf(link.backward > 0)
		r.Duplicates.SameOrder += rows - orders
		r.Duplicates.Reversed += orders - 1
		r.Duplicates.SelfPairs += rows * countIf(link.low == link.high)
		if link.conflicting() {
			r.Conflicts.Pairs++
			r.Conflicts.Rows += rows
		}
	}
	r.Findings = r.findings()
	return r
}

func (a *Audit) repeats() []Repeats {
	counts := [2][]int32{make([]int32, len(a.data.Sentences)), make([]int32, len(a.data.Sentences))}
	for _, pair := range a.data.Pairs {
		counts[0][pair.A]++
		counts[1][pair.B]++
	}
	return []Repeats{a.repeatsAt(0, counts), a.repeatsAt(1, counts)}
}

func (a *Audit) repeatsAt(side int, counts [2][]int32) Repeats {
	found, own := Repeats{Position: side + 1, Most: []Repeated{}}, counts[side]
	var repeated []int32
	for sentence, count := range own {
		found.Sentences += countIf(count > 0)
		if count > 1 {
			repeated, found.Pairs = append(repeated, int32(sentence)), found.Pairs+int(count)
		}
	}
	found.Repeated = len(repeated)
	slices.SortFunc(repeated, func(x, y int32) int { return cmp.Or(cmp.Compare(own[y], own[x]), cmp.Compare(x, y)) })
	repeated = repeated[:min(len(repeated), mostListed)]
	for _, s := range repeated {
		found.Most = append(found.Most,
			Repeated{Sentence: int(s) + 1, Text: a.data.Sentences[s], Pairs: int(own[s]), OtherPosition: int(counts[1-side][s])})
	}
	for _, pair := range a.data.Pairs {
		if at := slices.Index(repeated, sentenceAt(pair, side)); at >= 0 {
			found.Most[at].Paraphrases += countIf(pair.Label == dataset.Paraphrase)
			found.Most[at].NonParaphrases += countIf(pair.Label == dataset.NotParaphrase)
		}
	}
	return found
}

func sentenceAt(pair dataset.Pair, side int) int32 { return [2]int32{pair.A, pair.B}[side] }

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
