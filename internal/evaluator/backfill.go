package evaluator

import (
	"context"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// WithRanking returns the summary of a finished run that is older than ranking, with those figures added.
func WithRanking(run *runs.Run, data *dataset.Dataset, scores metrics.Scores) *runs.Summary {
	own := metrics.SummarizeRanking(scores, run.Threshold)
	baseline := own // which has no figure that depends on the threshold, since such a run has no strangers
	if run.Version.Runner != runs.RunnerBagOfWords {
		baseline = metrics.SummarizeRanking(report.BaselineScores(data), metrics.DefaultThreshold)
	}
	return &runs.Summary{Model: run.Summary.Model.WithRanking(own), Baseline: run.Summary.Baseline.WithRanking(baseline)}
}

// rankOlderRuns gives them their ranking figures one by one, so that lists can sort and search by those.
func (q *Queue) rankOlderRuns(ctx context.Context) {
	ids, err := q.catalog.FindUnrankedRuns(ctx)
	if err != nil && ctx.Err() == nil {
		q.log.Warn("cannot list the runs without ranking figures", "error", err)
	}
	for _, id := range ids {
		err := q.guard(func() error { return q.rankRun(ctx, id) })
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			q.log.Warn("cannot work out a run's ranking figures", "run", id, "error", err)
		}
	}
}

func (q *Queue) rankRun(ctx context.Context, id string) error {
	run, err := q.catalog.FindRun(ctx, id)
	if err != nil || run.Summary.Ranked() {
		return err
	}
	data, err := q.catalog.LoadDataset(&run.Dataset)
	if err != nil {
		return err
	}
	scores, err := StoredScores(ctx, q.catalog, run, data)
	if err != nil {
		return err
	}
	return q.catalog.ReplaceSummary(ctx, id, WithRanking(run, data, scores))
}
