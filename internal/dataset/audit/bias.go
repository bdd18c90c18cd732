package audit

import (
	"math"

	"parascope/internal/base/stats"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

const (
	// biasAlpha is strict, since every dataset gets these tests without anyone having a suspicion.
	biasAlpha = 0.01
	// leastLead is how far from one half an AUC must lie to matter. On a large set, far less is significant.
	leastLead = 0.05
	// priorWeight is the number of average pairs added to each cell of the learnt table.
	priorWeight = 2
)

// The verdicts on selection bias.
const (
	Biased    = "biased"
	Slight    = "slight"
	NotFound  = "not_found"
	Undefined = "undefined"
)

// Bias says how well the labels can be told from the way the pairs were selected.
type Bias struct {
	Verdict string `json:"verdict" enum:"biased,slight,not_found,undefined"`
	// Strongest is the key of the signal that the verdict rests on, and empty if there is no verdict.
	Strongest string `json:"strongest"`
	// Pairs are the labelled pairs of two different sentences.
	Pairs   int      `json:"pairs"`
	Signals []Signal `json:"signals"`
}

// Signal is a number that each pair has, whatever its text says, with its power to tell the label.
type Signal struct {
	Key        string `json:"key"`
	Name       string `json:"name"`
	Definition string `json:"definition"`
	// AUC is above one half where paraphrases have the higher numbers, and below where they have the lower.
	AUC       *metrics.Figure `json:"auc"`
	Undefined string          `json:"undefined,omitempty"`
	P         *float64        `json:"p_holm"`
	Verdict   string          `json:"verdict" enum:"biased,slight,not_found,undefined"`
	// Paraphrases is their share at each size of the number.
	Paraphrases []Band `json:"paraphrases"`
}

// count is a signal that is a plain count.
type count struct {
	key, name, phrase, definition string
	of                            func(a *Audit, row int) int32
}

var counts = []count{
	{"frequency1", "Frequency of sentence 1", "how often the first sentence occurs",
		"The pairs that it is in, in either position", firstFrequency},
	{"frequency2", "Frequency of sentence 2", "how often the second sentence occurs",
		"The pairs that it is in, in either position", secondFrequency},
	{"lower_frequency", "Frequency of the rarer sentence", "how often the rarer sentence occurs",
		"The lower of the two frequencies", func(a *Audit, row int) int32 {
			return min(firstFrequency(a, row), secondFrequency(a, row))
		}},
	{"higher_frequency", "Frequency of the commoner sentence", "how often the commoner sentence occurs",
		"The higher of the two frequencies", func(a *Audit, row int) int32 {
			return max(firstFrequency(a, row), secondFrequency(a, row))
		}},
	{"shared_partners", "Shared partners", "how many partners the two sentences share",
		"The other sentences that are paired with both", sharedPartners},
}

var together = count{
	key: "together", name: "All together", phrase: "how often the sentences occur and how many partners they share",
	definition: "Both frequencies and the shared partners, learnt from half of the pairs and tested on the rest",
}

func firstFrequency(a *Audit, row int) int32  { return a.frequency[a.data.Pairs[row].A] }
func secondFrequency(a *Audit, row int) int32 { return a.frequency[a.data.Pairs[row].B] }
func sharedPartners(a *Audit, row int) int32  { return a.links().of(row).sharedPartners }

// measuredRows lists the rows that selection bias is measured on. A sentence with itself is no selected pair.
func (a *Audit) measuredRows() []int {
	return a.rowsWhere(func(_ int, pair dataset.Pair) bool { return pair.Label != dataset.Unlabelled && pair.A != pair.B })
}

func (a *Audit) isParaphrase(row int) bool { return a.data.Pairs[row].Label == dataset.Paraphrase }

func (a *Audit) bias() Bias {
	rows := a.measuredRows()
	bias, copies := Bias{Pairs: len(rows)}, a.copies(rows)
	for _, c := range counts {
		var byBand bandTally
		signal := a.measure(c, rows, copies, func(row int) float64 {
			value := c.of(a, row)
			byBand[bandOf(value)].add(a.isParaphrase(row))
			return float64(value)
		})
		signal.Paraphrases = byBand.bands()
		bias.Signals = append(bias.Signals, signal)
	}
	tested, learnt := a.learnTable(rows)
	combined := a.measure(together, tested, a.copies(tested), learnt)
	if combined.AUC == nil && bias.Signals[0].AUC != nil {
		combined.Undefined = "there are too few pairs of each label to learn from half of them"
	}
	bias.Signals = append(bias.Signals, combined)
	bias.decide()
	return bias
}

// copies is the mean number of times that a row's pair is listed. Copies are no new evidence, so they
// multiply the variance by this much.
func (a *Audit) copies(rows []int) float64 {
	g := a.links()
	listed, sum := make([]int32, len(g.all)), 0
	for _, row := range rows {
		sum += 2*int(listed[g.ofRow[row]]) + 1 // which makes a sum of squares
		listed[g.ofRow[row]]++
	}
	return float64(sum) / float64(max(1, len(rows)))
}

func (a *Audit) measure(c count, rows []int, copies float64, value func(row int) float64) Signal {
	signal := Signal{Key: c.key, Name: c.name, Definition: c.definition, Verdict: Undefined, Paraphrases: []Band{}}
	var byLabel [2][]float64
	for _, row := range rows {
		label := a.data.Pairs[row].Label
		byLabel[label] = append(byLabel[label], value(row))
	}
	switch {
	case len(rows) == 0:
		signal.Undefined = "no pair of two different sentences is labelled"
	case len(byLabel[0]) == 0 || len(byLabel[1]) == 0:
		signal.Undefined = "all labelled pairs of two different sentences have the same label"
	default:
		signal.AUC, signal.P = testAUC(byLabel[dataset.Paraphrase], byLabel[dataset.NotParaphrase], copies)
	}
	return signal
}

// learnTable deals the distinct pairs of each label alternately into two halves. From the first it learns the share of
// paraphrases for each combination of bands, and it returns the rows of the second with a way to score them.
func (a *Audit) learnTable(rows []int) (tested []int, score func(row int) float64) {
	var (
		g       = a.links()
		table   [len(bandStarts)][len(bandStarts)]bandTally
		overall tally
		dealt   [2]int
		halfOf  = make([]int8, len(g.all)) // 1 or 2, once dealt
	)
	cell := func(row int) *tally {
		return &table[bandOf(firstFrequency(a, row))][bandOf(secondFrequency(a, row))][bandOf(sharedPartners(a, row))]
	}
	for _, row := range rows {
		half := &halfOf[g.ofRow[row]]
		if label := a.data.Pairs[row].Label; *half == 0 {
			*half = int8(1 + dealt[label]%2)
			dealt[label]++
		}
		if *half == 2 {
			tested = append(tested, row)
			continue
		}
		cell(row).add(a.isParaphrase(row))
		overall.add(a.isParaphrase(row))
	}
	return tested, func(row int) float64 {
		// One division of whole numbers, so that equal shares tie exactly.
		t := cell(row)
		return float64(t.hits*overall.cases+priorWeight*overall.hits) / float64((t.cases+priorWeight)*overall.cases)
	}
}

// lead is how far the signal gets past chance. A count that runs against the label tells it just as well,
// but a learnt table that does has learnt nothing.
func (s Signal) lead() float64 {
	if s.Key == together.key {
		return s.AUC.Value - 0.5
	}
	return math.Abs(s.AUC.Value - 0.5)
}

func (b *Bias) decide() {
	var (
		measured []*Signal
		ps       []float64
	)
	for i := range b.Signals {
		if signal := &b.Signals[i]; signal.AUC != nil {
			measured, ps = append(measured, signal), append(ps, *signal.P)
		}
	}
	b.Verdict = Undefined
	best := math.Inf(-1)
	for i, p := range stats.Holm(ps) {
		signal, rank := measured[i], measured[i].lead()
		signal.P, signal.Verdict = &p, NotFound
		if p < biasAlpha && rank > 0 {
			if signal.Verdict = Slight; rank >= leastLead {
				signal.Verdict = Biased
			}
			rank++ // a clear lead comes before any unclear one
		}
		if rank > best {
			best, b.Verdict, b.Strongest = rank, signal.Verdict, signal.Key
		}
	}
}
