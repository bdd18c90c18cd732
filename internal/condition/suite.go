package condition

import (
	"maps"
	"slices"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// Suite is all that one run asks of a model.
type Suite struct {
	Data      *dataset.Dataset
	Choice    Choice
	Generated Generated
	// OriginalOnly leaves out all but the original order, which is all that fitting a threshold needs.
	OriginalOnly bool
	// Struck holds the text of the cases that are left out of its lists, though they were scored.
	Struck map[[2]string]bool
}

func (s Suite) places(c *Condition) bool { return c == original || c.Place != nil && !s.OriginalOnly }

// Generated is the cases of the conditions that are not Repeatable. It is stored with its run, so that a generator
// may improve without changing what an earlier run means.
type Generated struct {
	Sentences []string              `json:"sentences"` // numbered after the dataset's
	Inputs    map[string][][2]int32 `json:"inputs"`    // by condition
	Lists     map[string]List       `json:"lists,omitempty"`
	Search    *Found                `json:"search,omitempty"`
}

// List is the cases of one behavioural test.
type List struct {
	Inputs  [][2]int32 `json:"inputs,omitempty"`
	Accept  []bool     `json:"accept,omitempty"`
	WhyNone string     `json:"why_none,omitempty"`
}

func (l *List) add(a, b int32, accept bool) {
	l.Inputs, l.Accept = append(l.Inputs, [2]int32{a, b}), append(l.Accept, accept)
}

// Generates says whether a run with this choice has anything to store.
func (choice Choice) Generates() bool {
	return slices.ContainsFunc(choice.List(), func(c Chosen) bool { return !c.Option.Repeatable })
}

// NewSuite generates the cases of a new run. The choice must pass its Check.
func NewSuite(data *dataset.Dataset, choice Choice) Suite { return Own{}.NewSuite(data, choice) }

// NewSuite does the same with a team's own tests, which count only if the choice has the built-in ones.
func (own Own) NewSuite(data *dataset.Dataset, choice Choice) Suite {
	text, inputs, lists := &Text{Dataset: data}, map[string][][2]int32{}, map[string]List{}
	var found *Found
	if k := choice[search.Name]; k > 0 {
		found = newSearch(text, k, own.Corpus)
	}
	for _, c := range choice.List() {
		if c.Lists != nil {
			maps.Copy(lists, c.Lists(text, c.Amount, own))
		} else if !c.Option.Repeatable && c.Condition != search {
			for a, b := range c.Inputs(text, c.Amount) {
				inputs[c.Name] = append(inputs[c.Name], [2]int32{a, b})
			}
		}
	}
	return Suite{Data: data, Choice: choice, Generated: Generated{text.generated, inputs, lists, found}}
}

// Sentences returns all that its inputs name.
func (s Suite) Sentences() []string {
	own, generated := s.Data.Sentences, s.Generated.Sentences
	if all := own[:min(cap(own), len(own)+len(generated))]; slices.Equal(all[len(own):], generated) {
		return slices.Clip(all)
	}
	return slices.Concat(own, generated)
}

// JoinSentences puts the generated sentences behind the dataset's, so that Sentences need not copy those. Nobody else
// may be using the dataset.
func (s Suite) JoinSentences() {
	s.Data.Sentences = append(s.Data.Sentences, s.Generated.Sentences...)[:len(s.Data.Sentences)]
}

// Unscored returns its pairs and cases, with every score at 0.
func (s Suite) Unscored() metrics.Scores { return s.strike(s.unscored(s.cases())) }

// strike leaves out the struck cases. A chain or a pinned pair is no generated case, and so stays.
func (s Suite) strike(scores metrics.Scores) metrics.Scores {
	if len(s.Struck) == 0 {
		return scores
	}
	sentences := s.Sentences()
	scores.Cases = maps.Clone(scores.Cases)
	for name := range s.Generated.Lists {
		if name == string(metrics.Intransitive) || name == string(metrics.TestPinned) {
			continue
		}
		whole := scores.Cases[name]
		kept := metrics.CaseList{WhyNone: whole.WhyNone}
		for at, c := range whole.Cases {
			if !s.Struck[[2]string{sentences[c.A], sentences[c.B]}] {
				kept.Cases, kept.Accept = append(kept.Cases, c), append(kept.Accept, whole.Accept[at])
			}
		}
		scores.Cases[name] = kept
	}
	return scores
}

func (s Suite) unscored(cases map[string]metrics.CaseList) metrics.Scores {
	scores := metrics.Scores{
		Pairs: make([]metrics.Pair, len(s.Data.Pairs)), Identical: make([]float64, len(s.Data.Sentences)),
		Cases: cases, Generated: s.Generated.Sentences,
	}
	for i, pair := range s.Data.Pairs {
		scores.Pairs[i] = metrics.Pair{A: pair.A, B: pair.B, Label: metrics.Label(pair.Label), Lone: pair.IsLone()}
	}
	return scores
}

func (s Suite) cases() map[string]metrics.CaseList {
	lists := map[string]metrics.CaseList{}
	for _, c := range s.Choice.List() {
		if c.Condition == search {
			lists[c.Name] = s.Generated.Search.cases(len(s.Data.Sentences), c.Amount)
			continue
		}
		stored := s.Generated.Inputs[c.Name]
		inputs, most := each(len(stored), func(i int) (a, b int32) { return stored[i][0], stored[i][1] }), len(stored)
		if c.Option.Repeatable {
			inputs, most = c.Inputs(&Text{Dataset: s.Data}, c.Amount), c.countCases(c.Amount, len(s.Data.Sentences))
		}
		cases := make([]metrics.Case, 0, most)
		for a, b := range inputs {
			cases = append(cases, metrics.Case{A: a, B: b})
		}
		lists[c.Name] = metrics.CaseList{Amount: c.Amount, Cases: cases}
	}
	for name, list := range s.Generated.Lists {
		cases := make([]metrics.Case, len(list.Inputs))
		for i, input := range list.Inputs {
			cases[i] = metrics.Case{A: input[0], B: input[1]}
		}
		lists[name] = metrics.CaseList{Cases: cases, Accept: list.Accept, WhyNone: list.WhyNone}
	}
	return lists
}
