package explore

import (
	"net/url"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
)

func TestBadQueriesNameTheWordAndTheChoices(t *testing.T) {
	for query, want := range map[string]string{
		"outcome=flips":                   `no outcome "flips": choose all, right, wrong,`,
		"label=yes":                       `no label "yes": choose paraphrase, non_paraphrase or unlabelled`,
		"sort=--score":                    `no sort "--score": choose worst, file, score, flip, gap, length or change`,
		"slice=length":                    `"length" has no value: write KEY=VALUE`,
		"score_above=high":                `the lower bound of the score cannot be "high": give a number from 0 to 1`,
		"score_to=70":                     `the upper bound of the score cannot be "70"`,
		"margin_to=NaN":                   `the upper bound of the margin cannot be "NaN": give a number from -1 to 1`,
		"score_above=0.7&score_to=0.2":    "make the lower bound less than the upper one",
		"q=" + strings.Repeat("w+", 1000): "1000 words: give at most 200",
	} {
		values, _ := url.ParseQuery(query)
		_, err := ParseQuery(values, metrics.UnitScale)
		if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", query, err, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for query, want := range map[string]string{
		"page=3&outcome=&label=&q=&slice=&sort=&score_to=": "All pairs",
		"outcome=reverse_flips&slice=length=10 to 19 words&q=rice": `Pairs whose verdict flips, of 10 to 19 words, ` +
			`holding "rice"`,
		"slice=part=a.csv&slice=column:topic=food&slice=part=b.csv": "Pairs from a.csv or b.csv, whose topic is food",
		"outcome=both_orders&label=paraphrase&margin_above=0": "Pairs in both orders, labelled paraphrases, " +
			"with a margin above 0",
		"score_above=0.5&score_to=0.55": "Pairs scoring above 0.5 and up to 0.55",
		"outcome=identical&slice=overlap=100%25&score_above=0&score_to=0.05": "Sentences paired with themselves, " +
			"from pairs with 100% of their words in common, scoring up to 0.05",
	} {
		if got := parse(t, query).Describe(); got != want {
			t.Errorf("%s:\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestEveryMenuEntryParsesAndSaysWhetherItNeedsASecondRun(t *testing.T) {
	data := withColumn(t, "topic", 2, func(int) string { return "food" })
	ix, side := NewIndex(data), scoreWith(data, 0.5, func() float64 { return 1 })
	for parameter, choices := range map[string][]Choice{"outcome": Outcomes, "sort": Sorts, "label": Labels} {
		for _, choice := range choices {
			if _, err := ix.Find(side, nil, parse(t, parameter+"="+choice.Value)); (err != nil) != choice.NeedsSecondRun {
				t.Errorf("%+v without a second run: %v", choice, err)
			}
		}
	}
}
