package report

import (
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// Verdict says in a sentence how one run compares with another in Tables 1 to 4.
func Verdict(name, baseName string, tests *metrics.Comparison) string {
	return verdictOn(metrics.Keys, name, baseName, tests, "")
}

// RankingVerdict does the same for the ranking figures.
func RankingVerdict(name, baseName string, tests *metrics.Comparison) string {
	if tests.Differences[metrics.SelfFirst] == nil {
		return name + " and " + baseName + " are not compared on ranking, since " + tests.Undefined[metrics.SelfFirst] + "."
	}
	where := " in ranking"
	if tests.Differences[metrics.MRR] == nil {
		where = " on self first, and no query qualifies for the other ranking figures"
	}
	return verdictOn(metrics.RankingKeys, name, baseName, tests, where)
}

func verdictOn(keys []metrics.Key, name, baseName string, tests *metrics.Comparison, whereUnclear string) string {
	by := map[metrics.Verdict][]string{}
	for _, key := range keys {
		if difference := tests.Differences[key]; difference != nil {
			by[difference.Verdict] = append(by[difference.Verdict], RowOf(key).InSentence())
		}
	}
	better, worse := by[metrics.Better], by[metrics.Worse]
	switch {
	case len(better) > 0 && len(worse) > 0:
		return name + " is better than " + baseName + " on " + JoinWords(better) + ", but worse on " + JoinWords(worse) + "."
	case len(better) > 0:
		return name + " is better than " + baseName + " on " + JoinWords(better) + "."
	case len(worse) > 0:
		return name + " is worse than " + baseName + " on " + JoinWords(worse) + "."
	}
	return "There is no clear difference between " + name + " and " + baseName + whereUnclear + "."
}

// InSentence gives the figure's name as it is written inside a sentence.
func (r Row) InSentence() string {
	switch r.Key {
	case metrics.F1, metrics.AUC, metrics.MRR, metrics.MAP, metrics.NDCG, metrics.PrecisionAt1:
		return r.Name
	}
	return strings.ToLower(r.Name)
}

// JoinWords lists one or more words as a sentence would.
func JoinWords(words []string) string { return prose.And(words) }
