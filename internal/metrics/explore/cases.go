package explore

import (
	"net/url"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// CaseSearch chooses cases of an optional condition, which come furthest from the right verdict first.
type CaseSearch struct {
	Query
	Condition *condition.Condition
	Fault     *metrics.Metric // the one that must count them, or nil
}

// ParseCaseSearch reads outcome, q and the bounds of score and margin from a URL's parameters.
func ParseCaseSearch(c *condition.Condition, values url.Values, scale metrics.Scale) (search CaseSearch, err error) {
	search.Condition = c
	if outcome := values.Get("outcome"); outcome != "" {
		if search.Fault = metrics.Key(outcome).Metric(); !slices.Contains(c.Faults(), search.Fault) {
			return search, fault.Invalid.Errorf("%s have no outcome %q: choose one of %v, or leave it out",
				c.Name, shorten(outcome), c.Faults().Keys())
		}
	}
	filters := url.Values{}
	for _, name := range []string{"q", "score_above", "score_to", "margin_above", "margin_to"} {
		filters.Set(name, values.Get(name))
	}
	search.Query, err = ParseQuery(filters, scale)
	return search, err
}

// CasePage is a part of the cases found.
type CasePage struct {
	Rows  []report.Case `json:"cases"`
	Total int           `json:"total"`
}

// FindCases lists the cases that a search asks for.
func (ix *Index) FindCases(side metrics.Side, search CaseSearch) CasePage {
	scoreAbove, scoreTo := search.Score.bounds()
	marginAbove, marginTo := search.Margin.bounds()
	cases, matches := side.Scores.Cases[search.Condition.Name].Cases, ix.matcher(search.Search, side.Scores.Generated)
	var entries []entry
	for i, c := range cases {
		margin := side.Scores.Margin(c)
		if scoreAbove < c.Score && c.Score <= scoreTo && marginAbove < margin && margin <= marginTo &&
			(search.Fault == nil || search.Fault.Measure.Faulty(&side, c)) && matches(c.A, c.B) {
			entries = append(entries, entry{-c.Shortfall(search.Condition.Option.Expected), i})
		}
	}
	page := CasePage{Rows: []report.Case{}, Total: len(entries)}
	for _, e := range window(entries, search.Offset, search.Limit) {
		page.Rows = append(page.Rows, report.NewCase(ix.data, side.Scores, cases[e.row]))
	}
	return page
}
