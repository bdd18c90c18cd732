package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
)

// UnlabelledMatches lists the pairs that a finished run's search found and no label speaks of, the highest score first.
// Each comes once, in either order. A run without a search has none.
func (a *Analyst) UnlabelledMatches(ctx context.Context, runID string) ([]report.Match, error) {
	view, err := a.View(ctx, runID, nil)
	if err != nil || view.Run.Conditions[metrics.Search] == 0 {
		return nil, err
	}
	loaded, err := view.Load(ctx)
	if err != nil {
		return nil, err
	}
	known := metrics.NewKnowledge(loaded.Scores)
	cases := report.DistinctMatches(loaded.Scores, func(c metrics.Case) bool {
		return known.Label(c) == metrics.Unlabelled
	})
	matches := make([]report.Match, len(cases))
	for i, c := range cases {
		matches[i] = report.NewMatch(loaded.Dataset, loaded.Scores, c, metrics.Unlabelled)
	}
	return matches, nil
}

// AnswerKind is a choice of queries, by what their search found.
type AnswerKind struct {
	Value, Name string
	holds       metrics.AnswerTest
}

// AnswerKinds has all queries, and then those behind each figure of search.
var AnswerKinds = []AnswerKind{
	{"", "All queries", func(metrics.Answer, float64) bool { return true }},
	{string(metrics.SearchAnswered), "Answered", metrics.Answer.IsAnswered},
	{string(metrics.SearchWrong), "Wrong answers", func(a metrics.Answer, threshold float64) bool {
		return a.IsAnswered(threshold) && a.Label == metrics.NotParaphrase
	}},
	{string(metrics.SearchWrongAtMost), "Wrong or unlabelled answers", func(a metrics.Answer, threshold float64) bool {
		return a.IsAnswered(threshold) && a.Label != metrics.Paraphrase
	}},
	{string(metrics.SearchTop), "Paraphrase not first", func(a metrics.Answer, _ float64) bool {
		return a.Known && !a.First
	}},
	{string(metrics.SearchRecall), "Paraphrase not found", func(a metrics.Answer, _ float64) bool {
		return a.Known && !a.Found
	}},
}

// AnswerSearch chooses queries of a run's search.
type AnswerSearch struct {
	Outcome string `query:"outcome" doc:"A figure of search, for the queries behind it: those that lower search_recall or search_top, or that the others count"`
	To      int    `query:"to" doc:"The number of the sentence that must be the best match"`
	Words   string `query:"q" doc:"Words that must all occur in the query or its best match"`
	Scores  string `query:"scores" doc:"bow, for the baseline's in place of the run's own"`
}

// AnswerPage is a part of the queries found, the highest score first.
type AnswerPage struct {
	Rows  []AnswerRow `json:"queries"`
	Total int         `json:"total"`
}

// AnswerRow is a query's best match, and its further ones.
type AnswerRow struct {
	report.Match
	Others []report.Match `json:"others"`
}

// FindAnswers lists queries with their matches. Without a threshold, every best match is an answer.
func (v View) FindAnswers(ctx context.Context, s AnswerSearch, offset, limit int) (AnswerPage, error) {
	page := AnswerPage{Rows: []AnswerRow{}}
	kind := slices.IndexFunc(AnswerKinds, func(kind AnswerKind) bool { return kind.Value == s.Outcome })
	if kind < 0 {
		return page, fault.Invalid.Errorf("%.40q is no figure of search: choose from %s", s.Outcome,
			metrics.In(metrics.SearchTable))
	}
	if s.Scores != "" && s.Scores != runs.BagOfWordsID {
		return page, fault.Invalid.Errorf("%.40q names no scores that search has: give bow, or nothing", s.Scores)
	}
	if s.Scores != "" {
		v.scores, v.Point = s.Scores, threshold.OwnRule()
	}
	loaded, err := v.Load(ctx)
	if err != nil {
		return page, err
	}
	cut, words := math.Inf(-1), strings.Fields(strings.ToLower(s.Words))
	if v.Point.Exists() {
		cut = v.Point.Value
	}
	found := slices.DeleteFunc(loaded.Scores.Answers(), func(a metrics.Answer) bool {
		return !AnswerKinds[kind].holds(a, cut) || s.To != 0 && int(a.B)+1 != s.To ||
			slices.ContainsFunc(words, func(word string) bool {
				row := report.NewCase(loaded.Dataset, loaded.Scores, a.Case)
				return !strings.Contains(strings.ToLower(row.Query+" "+row.Text), word)
			})
	})
	slices.SortFunc(found, func(a, b metrics.Answer) int { return cmp.Or(cmp.Compare(b.Score, a.Score), int(a.A-b.A)) })
	page.Total, found = len(found), found[min(offset, len(found)):]

	known, all := metrics.NewKnowledge(loaded.Scores), loaded.Scores.Cases[metrics.Search].Cases
	for _, answer := range found[:min(limit, len(found))] {
		k := len(all) / len(loaded.Sentences)
		var matches []report.Match
		for _, c := range all[int(answer.A)*k:][:k] {
			matches = append(matches, report.NewMatch(loaded.Dataset, loaded.Scores, c, known.Label(c)))
		}
		slices.SortStableFunc(matches, func(a, b report.Match) int { return cmp.Compare(b.Score, a.Score) })
		page.Rows = append(page.Rows, AnswerRow{matches[0], matches[1:]})
	}
	return page, nil
}
