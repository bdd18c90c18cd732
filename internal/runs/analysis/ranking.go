package analysis

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
)

// Queries is a run's queries, ready to be searched, and perhaps those of a run to set against them.
type Queries struct {
	index   *explore.Index
	own     explore.Ranked
	against *explore.Ranked
}

// Queries loads them. Against, if not nil, is a run with the same pairs and strangers.
func (v View) Queries(ctx context.Context, against *View) (Queries, error) {
	data, scored, err := v.Load(ctx)
	if err != nil {
		return Queries{}, err
	}
	queries := Queries{index: data.Index, own: explore.Ranked{Scores: scored.Scores, Ranking: scored.ranking()}}
	if against == nil {
		return queries, nil
	}
	switch ours, theirs := v.Run.Conditions[metrics.Strangers], against.Run.Conditions[metrics.Strangers]; {
	case !v.PairsWith(*against):
		return queries, errUnpaired(v.Run, against.Run)
	case ours != theirs:
		return queries, fault.Invalid.Errorf("%s, so their rankings cannot be compared",
			metrics.DifferentAmounts(metrics.Strangers, ours, theirs))
	}
	other, err := against.Queries(ctx, nil)
	queries.against = &other.own
	return queries, err
}

// Find lists the queries that a search asks for, worst first.
func (q Queries) Find(search explore.QuerySearch) explore.QueryPage {
	return q.index.FindQueries(q.own, q.against, search)
}

// Candidates describes one query.
func (q Queries) Candidates(number, offset, limit int) (explore.QueryDetail, error) {
	return q.index.Candidates(q.own, q.against, number, offset, limit)
}
