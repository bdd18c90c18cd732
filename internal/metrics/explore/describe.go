package explore

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

var labelPhrases = map[metrics.SeriesKey]string{
	metrics.Paraphrases: "labelled paraphrases", metrics.NonParaphrases: "labelled non-paraphrases",
	metrics.UnlabelledOnes: "without a label",
}

// Describe says which rows the query asks for, as a heading.
func (q Query) Describe() string {
	o := cmp.Or(q.outcome(), &outcomes[0])
	var phrases []string
	if phrase, known := labelPhrases[metrics.SeriesKey(q.Label)]; known {
		phrases = append(phrases, phrase)
	}
	phrases = append(phrases, describeSlices(q.Slices)...)
	if o.unit == perSentence && len(phrases) > 0 {
		phrases[0] = "from pairs " + phrases[0]
	}
	if bounds := q.Score.describe(); bounds != "" {
		phrases = append(phrases, "scoring "+bounds)
	}
	if bounds := q.Margin.describe(); bounds != "" {
		phrases = append(phrases, "with a margin "+bounds)
	}
	if words := strings.Fields(q.Search); len(words) > 0 {
		phrases = append(phrases, `holding "`+shorten(strings.Join(words, " "))+`"`)
	}
	switch {
	case o != &outcomes[0]:
		return strings.Join(append([]string{o.subject}, phrases...), ", ")
	case len(phrases) == 0:
		return o.Name
	}
	return o.subject + " " + strings.Join(phrases, ", ")
}

// describeSlices gives a phrase for each key, in the order of first mention.
func describeSlices(filters []string) []string {
	var keys, phrases []string
	values := map[string][]string{}
	for _, filter := range filters {
		key, value, _ := strings.Cut(filter, "=")
		if values[key] == nil {
			keys = append(keys, key)
		}
		values[key] = append(values[key], value)
	}
	for _, key := range keys {
		phrases = append(phrases, describeSlice(key, prose.Or(values[key])))
	}
	return phrases
}

// describeSlice returns words that can follow "pairs".
func describeSlice(key, value string) string {
	switch key {
	case lengthKey:
		return "of " + value
	case overlapKey:
		return "with " + value + " of their words in common"
	case partKey:
		return "from " + value
	}
	return "whose " + strings.TrimPrefix(key, columnPrefix) + " is " + value
}

func (r Range) describe() string {
	var phrases []string
	above, to := r.bounds()
	if !math.IsInf(above, 0) {
		phrases = append(phrases, fmt.Sprintf("above %g", above))
	}
	if !math.IsInf(to, 0) {
		phrases = append(phrases, fmt.Sprintf("up to %g", to))
	}
	return prose.And(phrases)
}
