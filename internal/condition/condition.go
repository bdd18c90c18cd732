// Package condition says what a run asks of a model. Each condition is one file here: the inputs that it needs,
// where their scores go, and its metrics. It knows nothing of SQL, HTTP or files.
package condition

import (
	"iter"
	"slices"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// Condition is one way of putting a dataset to a model.
type Condition struct {
	// Name is a plural noun in lower case. An optional condition's flag, form field, tab and API route all have it.
	Name string
	// Inputs yields the ordered pairs of sentences to score. With an Option, it gets the amount that was asked for, and
	// keeps the pairs of one first sentence together. It is nil where a condition only reads the scores of others.
	Inputs func(text *Text, amount int) iter.Seq2[int32, int32]
	// Lists stands in for Inputs where an optional condition has many lists of cases, each case with its own right
	// verdict. Its amount is then for each list, and not for each sentence.
	Lists func(text *Text, amount int, own Own) map[string]List
	// Place files the score of its i-th input.
	// A condition has either this, and is part of every run, or an Option.
	Place func(scores *metrics.Scores, i int, score float64)
	// Option makes it one that a run may ask for. Its scores become a metrics.CaseList under its name.
	Option  *Option
	Metrics metrics.List
}

// Option describes a condition that a run asks for by an amount: so many cases for each sentence, and 0 for none.
type Option struct {
	// Noun names a case's second sentence. About says what the cases are, and Caveat how far to trust them.
	Noun, About, Caveat string
	// Help is that of its flag, with the amount as `K`, and Hint that of its field in a form.
	Help, Hint string
	// Usual is the amount that pages offer.
	Usual int
	// Most, if set, bounds the amount.
	Most int
	// ByDefault gives it in its usual amount to a run that costs nothing but time, unless that asks for 0.
	ByDefault bool
	// Expected is the right verdict on its cases, or Unlabelled where only the dataset can say.
	Expected metrics.Label
	// Repeatable promises that Inputs generates no text and will give the same pairs in every later release,
	// so that they need not be stored with each run.
	Repeatable bool
}

// The order of these is that of the tables. Any other condition follows them, by a call of Register in its own file.
var registered = registerMetrics(original, reversed, identical, ranking, strangers, search, tests)

// Register adds a condition with its metrics. Call it from an init function.
func Register(c *Condition) { registered = append(registered, registerMetrics(c)...) }

func registerMetrics(conditions ...*Condition) []*Condition {
	for _, c := range conditions {
		for _, metric := range c.Metrics {
			if c.Option != nil {
				metric.Option = c.Name
			}
		}
		metrics.Register(c.Metrics...)
	}
	return conditions
}

// Optional lists the conditions that a run may ask for.
func Optional() []*Condition {
	return slices.DeleteFunc(slices.Clone(registered), func(c *Condition) bool { return c.Option == nil })
}

// PerSentence lists those of them that are asked for by an amount for each sentence.
func PerSentence() []*Condition {
	return slices.DeleteFunc(Optional(), func(c *Condition) bool { return c.Lists != nil })
}

// Judged lists those of them whose cases all have one right verdict.
func Judged() []*Condition {
	return slices.DeleteFunc(PerSentence(), func(c *Condition) bool { return c.Option.Expected == metrics.Unlabelled })
}

// Named returns the optional condition of this name, or nil.
func Named(name string) *Condition {
	for _, c := range Optional() {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Faults lists the metrics that count its cases.
func (c *Condition) Faults() metrics.List {
	return c.Metrics.Where(func(m *metrics.Metric) bool { return m.Measure.Faulty != nil })
}

// Text is the sentences that inputs can name: a dataset's, and after them those that conditions generate.
type Text struct {
	*dataset.Dataset
	generated []string
	numbers   map[string]int32 // of those
	find      func(string) int32
}

// Add returns the number of a generated sentence. Equal text gets one number, and so one score.
func (t *Text) Add(sentence string) int32 {
	if t.numbers == nil {
		t.numbers, t.find = map[string]int32{}, dataset.Finder(t.Sentences)
	}
	if own := t.find(sentence); own >= 0 {
		return own
	}
	if _, known := t.numbers[sentence]; !known {
		t.numbers[sentence] = int32(len(t.Sentences) + len(t.generated))
		t.generated = append(t.generated, sentence)
	}
	return t.numbers[sentence]
}

// each yields count inputs, by their place.
func each(count int, input func(i int) (a, b int32)) iter.Seq2[int32, int32] {
	return func(yield func(a, b int32) bool) {
		for i := range count {
			if !yield(input(i)) {
				return
			}
		}
	}
}
