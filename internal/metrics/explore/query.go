package explore

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

const (
	// defaultLimit is the number of rows for a query that sets no limit.
	defaultLimit = 50
	// maxSearchWords bounds the work that one search can ask for.
	maxSearchWords = 200
)

// Query chooses and orders rows. The zero value asks for the first pairs of the file.
type Query struct {
	Outcome string // a value of Outcomes
	Label   string // a value of Labels, or empty for any
	// Search holds words that must all occur in the pair, whole or within longer ones.
	Search string
	// Slices are KEY=VALUE. A row must be in one of those given for each key.
	Slices        []string
	Score, Margin Range
	Sort          string
	Offset, Limit int
}

// Range is (above, to], with an infinite bound where it is open. The zero value holds everything.
type Range struct{ above, to float64 }

func (r Range) bounds() (above, to float64) {
	if r == (Range{}) {
		return math.Inf(-1), math.Inf(1)
	}
	return r.above, r.to
}

// Choice is an entry of a menu.
type Choice struct {
	Value          string `json:"value"`
	Name           string `json:"name"`
	NeedsSecondRun bool   `json:"needs_second_run"`
}

// The choices for outcome, sort and label. The first outcome and the first sort are the defaults.
var (
	Outcomes = outcomeChoices()
	Sorts    = []Choice{
		{"worst", "Worst first", false},
		{"file", "File order", false},
		{"-score", "Highest score", false},
		{"score", "Lowest score", false},
		{"-flip", "Largest difference between the orders", false},
		{"-gap", "Furthest above the identical pair", false},
		{"gap", "Furthest below the identical pair", false},
		{"-length", "Longest", false},
		{"length", "Shortest", false},
		{"-change", "Largest change of score", true},
	}
	Labels = []Choice{
		{string(metrics.Paraphrases), "Paraphrase", false},
		{string(metrics.NonParaphrases), "Non-paraphrase", false},
		{string(metrics.UnlabelledOnes), "Unlabelled", false},
	}
)

var (
	sortKeys    = []string{"worst", "file", "score", "flip", "gap", "length", "change"}
	labelValues = map[metrics.SeriesKey]metrics.Label{
		metrics.Paraphrases: metrics.Paraphrase, metrics.NonParaphrases: metrics.NotParaphrase,
		metrics.UnlabelledOnes: metrics.Unlabelled,
	}
)

func outcomeChoices() []Choice {
	var choices []Choice
	for _, o := range outcomes {
		choices = append(choices, o.Choice)
	}
	return choices
}

// ParseQuery reads a query from a URL's parameters. It ignores empty ones and those that it does not know.
func ParseQuery(values url.Values, scale metrics.Scale) (Query, error) {
	q := Query{
		Outcome: cmp.Or(strings.TrimSpace(values.Get("outcome")), Outcomes[0].Value),
		Label:   strings.TrimSpace(values.Get("label")),
		Search:  prose.Tidy(values.Get("q")),
		Sort:    cmp.Or(strings.TrimSpace(values.Get("sort")), Sorts[0].Value),
	}
	for _, filter := range values["slice"] {
		if filter != "" && !slices.Contains(q.Slices, filter) {
			q.Slices = append(q.Slices, filter)
		}
	}
	var err error
	if q.Score, err = parseRange(values, "score", scale.OrUnit()); err != nil {
		return Query{}, err
	}
	width := scale.OrUnit().Width()
	q.Margin, err = parseRange(values, "margin", metrics.Scale{Low: -width, High: width})
	return q, cmp.Or(err, q.validate())
}

// parseRange follows a histogram's first bin: a range that starts at the lowest possible value holds that value too.
func parseRange(values url.Values, name string, scale metrics.Scale) (Range, error) {
	bounds := [2]float64{math.Inf(-1), math.Inf(1)}
	for i, parameter := range []string{name + "_above", name + "_to"} {
		text := strings.TrimSpace(values.Get(parameter))
		if text == "" {
			continue
		}
		if bounds[i] = number(text); math.IsNaN(bounds[i]) || bounds[i] < scale.Low || bounds[i] > scale.High {
			return Range{}, fault.Invalid.Errorf("the %s bound of the %s cannot be %q: give a number from %g to %g, such as 0.5",
				[]string{"lower", "upper"}[i], name, shorten(text), scale.Low, scale.High)
		}
	}
	r := Range{bounds[0], bounds[1]}
	if r.above == scale.Low {
		r.above = math.Inf(-1)
	}
	if r.above >= r.to {
		return r, fault.Invalid.Errorf("no %s is above %g and at most %g: make the lower bound less than the upper one",
			name, r.above, r.to)
	}
	return r, nil
}

func (q Query) validate() error {
	if q.outcome() == nil {
		return fault.Invalid.Errorf("there is no outcome %q: choose %s", shorten(q.Outcome), prose.Or(valuesOf(Outcomes)))
	}
	if q.Label != "" && !slices.Contains(valuesOf(Labels), q.Label) {
		return fault.Invalid.Errorf("there is no label %q: choose %s", shorten(q.Label), prose.Or(valuesOf(Labels)))
	}
	if key, _ := q.sortKey(); !slices.Contains(sortKeys, key) {
		return fault.Invalid.Errorf("there is no sort %q: choose %s, with a leading - for descending",
			shorten(q.Sort), prose.Or(sortKeys))
	}
	if words := len(strings.Fields(q.Search)); words > maxSearchWords {
		return fault.Invalid.Errorf("the search has %d words: give at most %d", words, maxSearchWords)
	}
	for _, filter := range q.Slices {
		if !strings.Contains(filter, "=") {
			return fault.Invalid.Errorf("the slice %q has no value: write KEY=VALUE, such as %q",
				shorten(filter), lengthKey+"="+lengthBands[1].name)
		}
	}
	return nil
}

// outcome returns nil for an unknown one.
func (q Query) outcome() *outcome {
	for i := range outcomes {
		if outcomes[i].Value == cmp.Or(q.Outcome, outcomes[0].Value) {
			return &outcomes[i]
		}
	}
	return nil
}

func (q Query) sortKey() (key string, descending bool) {
	return strings.CutPrefix(cmp.Or(q.Sort, sortKeys[0]), "-")
}

func valuesOf(choices []Choice) []string {
	var values []string
	for _, choice := range choices {
		values = append(values, choice.Value)
	}
	return values
}
