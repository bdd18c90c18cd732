package evaluator

import (
	"context"

	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// finish builds the report from the stored scores.
func (q *Queue) finish(ctx context.Context, job finishJob, run *runs.Run, live *session) error {
	if err := q.loadData(ctx, run, live); err != nil {
		return unfitError{error: err}
	}
	scores, err := q.catalog.Scores(ctx, run, live.suite.Data)
	if err != nil {
		return err
	}
	source := report.Source{
		Data: live.suite.Data, Scores: scores, Threshold: run.Threshold, Truncated: run.Truncation,
		BagOfWords: run.Version.Scorer().BuiltIn,
		Provenance: report.Provenance{
			ModelHash: run.Version.Hash, Options: run.Version.Options, Info: run.Scoring, Inputs: run.Total.Inputs,
			ReusedInputs: run.ReusedInputs,
			Timings:      report.Timings{LoadSeconds: run.LoadSeconds, ScoreSeconds: run.ScoreSeconds},
		},
	}
	if run.Version.Scorer().HasWeights {
		source.Provenance.Model = &run.Version.Description
	}
	err = recheckInFP32(ctx, &source, func() (scorer.Scorer, error) {
		live.unload()
		config := q.configFor(run) // so on the same device
		config.Precision, config.Engine = scorer.PrecisionFP32, q.scoring.Engine
		return q.start(ctx, &run.Version, config)
	})
	if err != nil {
		return err
	}
	result := report.Build(source)
	err = q.advance(ctx, job.attempt, func(tx runs.Tx, run *runs.Run) error { return tx.Complete(run, result) })
	if err == nil {
		q.sessions.end(job.attempt, errStale)
	}
	return err
}
