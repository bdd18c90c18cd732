package analysis

import (
	"context"
	"net/url"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs"
)

// ExampleSearch is a request for a run's pairs, from a page or from the API.
type ExampleSearch struct {
	View    View
	Against *View
	Query   explore.Query
}

// ParseExampleSearch reads a search from a URL's parameters.
func (a *Analyst) ParseExampleSearch(
	ctx context.Context, view View, values url.Values,
) (search ExampleSearch, err error) {
	switch scores := values.Get("scores"); scores {
	case "":
		search.View = view
	case runs.BagOfWordsID:
		search.View = view.Baseline()
	case "averaged":
		search.View = view.Averaged()
	default:
		return search, fault.Invalid.Errorf("%q cannot follow scores=: leave it out, or give bow or averaged", scores)
	}
	if id := values.Get("against"); id != "" {
		other, err := a.View(ctx, id, nil)
		if err != nil {
			return search, err
		}
		search.Against = &other
	}
	search.Query, err = explore.ParseQuery(values)
	return search, err
}

// Find returns a page of the pairs.
func (e ExampleSearch) Find(ctx context.Context, offset, limit int) (explore.Page, error) {
	e.Query.Offset, e.Query.Limit = offset, limit
	return e.View.Examples(ctx, e.Query, e.Against)
}

// rankedView reads whose scores a request is for. The means of both orders have no strangers, so they are not offered.
func rankedView(view View, values url.Values) (View, error) {
	switch scores := values.Get("scores"); scores {
	case "":
		return view, nil
	case runs.BagOfWordsID:
		return view.Baseline(), nil
	default:
		return view, fault.Invalid.Errorf("%.40q cannot follow scores=: leave it out, or give bow", scores)
	}
}

// LoadQueries also returns the run that a request sets them against, or nil.
func (a *Analyst) LoadQueries(
	ctx context.Context, view View, values url.Values,
) (queries Queries, against *View, err error) {
	if view, err = rankedView(view, values); err != nil {
		return queries, nil, err
	}
	if id := values.Get("against"); id != "" {
		against = new(View)
		if *against, err = a.View(ctx, id, nil); err != nil {
			return queries, nil, err
		}
	}
	queries, err = view.Queries(ctx, against)
	return queries, against, err
}

// FindCases returns a page of the cases that a URL's parameters ask for.
func FindCases(
	ctx context.Context, view View, of *condition.Condition, values url.Values, offset, limit int,
) (page explore.CasePage, err error) {
	search, err := explore.ParseCaseSearch(of, values)
	if err != nil {
		return page, err
	}
	if view, err = rankedView(view, values); err != nil {
		return page, err
	}
	search.Offset, search.Limit = offset, limit
	data, scored, err := view.Load(ctx)
	if err != nil {
		return page, err
	}
	return data.Index.FindCases(metrics.Side{Scores: scored.Scores, Threshold: view.Threshold}, search), nil
}
