package analysis

import (
	"context"
	"log/slog"

	"parascope/internal/base/fault"
	"parascope/internal/evaluator"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs"
)

// ensureRanked gives a finished run that is older than ranking those figures. Its other figures need no scores,
// so a failure here leaves the run readable.
func (a *Analyst) ensureRanked(ctx context.Context, run *runs.Run) {
	if run.Summary.Ranked() {
		return
	}
	data, scored, err := View{Run: run, analyst: a}.Load(ctx)
	if err == nil {
		run.Summary = evaluator.WithRanking(run, data.Dataset, scored.Scores)
		err = a.catalog.ReplaceSummary(context.WithoutCancel(ctx), run.ID, run.Summary)
	} else {
		none := metrics.Unranked("the stored scores cannot be read")
		run.Summary = &runs.Summary{Model: run.Summary.Model.WithRanking(none), Baseline: run.Summary.Baseline.WithRanking(none)}
	}
	if err != nil {
		slog.Warn("cannot store a run's ranking figures", "run", run.ID, "error", err)
	}
}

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
	switch {
	case against == nil:
		return queries, nil
	case !v.PairsWith(*against):
		return queries, errUnpaired(v.Run, against.Run)
	case v.Run.Strangers != against.Run.Strangers:
		return queries, fault.Invalid.Errorf("the runs differ in their strangers, %d and %d for each query, so their rankings cannot be compared", v.Run.Strangers, against.Run.Strangers)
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

// Strangers finds the strangers that a search asks for.
func (v View) Strangers(ctx context.Context, search explore.StrangerSearch) (explore.StrangerPage, error) {
	data, scored, err := v.Load(ctx)
	if err != nil {
		return explore.StrangerPage{}, err
	}
	return data.Index.FindStrangers(metrics.Side{Scores: scored.Scores, Threshold: v.Threshold}, search), nil
}
