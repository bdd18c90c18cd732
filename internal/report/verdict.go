package report

import (
	"strings"

	"parascope/internal/metrics"
)

// Verdict says in a sentence how one run compares with another.
func Verdict(name, baseName string, tests *metrics.Comparison) string {
	by := map[metrics.Verdict][]string{}
	for _, key := range metrics.Keys {
		if difference := tests.Differences[key]; difference != nil {
			by[difference.Verdict] = append(by[difference.Verdict], RowOf(key).inSentence())
		}
	}
	better, worse := by[metrics.Better], by[metrics.Worse]
	switch {
	case len(better) > 0 && len(worse) > 0:
		return name + " is better than " + baseName + " on " + joinWords(better) + ", but worse on " + joinWords(worse) + "."
	case len(better) > 0:
		return name + " is better than " + baseName + " on " + joinWords(better) + "."
	case len(worse) > 0:
		return name + " is worse than " + baseName + " on " + joinWords(worse) + "."
	}
	return "There is no clear difference between " + name + " and " + baseName + "."
}

func (r Row) inSentence() string {
	if r.Key == metrics.F1 || r.Key == metrics.AUC {
		return r.Name
	}
	return strings.ToLower(r.Name)
}

func joinWords(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
