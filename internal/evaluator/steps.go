package evaluator

import (
	"context"
	"fmt"
	"time"

	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/model"
	"parascope/internal/report"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// shardsAhead is how many jobs a run keeps queued or working: enough that no worker waits,
// and so few that runs take turns.
const shardsAhead = shardsAtOnce + 1

// open loads a run's dataset and model, once for all the jobs of its session.
func (q *Queue) open(ctx context.Context, run *runs.Run, live *session) error {
	live.opening.Do(func() {
		if live.data, live.openErr = q.catalog.LoadDataset(&run.Dataset); live.openErr != nil {
			return
		}
		began := time.Now()
		var opened *model.Model
		if opened, live.openErr = openVersion(q.catalog, &run.Version); live.openErr != nil {
			return
		}
		live.engine, live.openErr = q.start(ctx, opened, q.configFor(run))
		live.loadSeconds = time.Since(began).Seconds()
	})
	return live.openErr
}

// openVersion returns a version's model, or nil for bag of words.
func openVersion(catalog *runs.Catalog, version *runs.Version) (*model.Model, error) {
	if version.Runner == runs.RunnerBagOfWords {
		return nil, nil
	}
	return model.Open(catalog.VersionDir(version), version.Options)
}

// plan cuts a run into shards, unless an earlier attempt that scored alike did, and queues the first of those without scores.
func (q *Queue) plan(ctx context.Context, job planJob, run *runs.Run, live *session) error {
	if err := q.open(ctx, run, live); err != nil {
		return err
	}
	began, info := time.Now(), live.engine.Info()
	key := scoringKey(&run.Version, info)
	var fresh *runPlan
	if run.ScoringKey != key {
		var err error
		if fresh, err = q.makePlan(ctx, run, key, live); err != nil {
			return err
		}
	}

	return q.advance(ctx, job.attempt, func(tx runs.Tx, run *runs.Run) error {
		if fresh != nil {
			if err := fresh.store(tx, run); err != nil {
				return err
			}
			run.ScoreSeconds = time.Since(began).Seconds()
		}
		run.Scoring, run.ScoringKey, run.LoadSeconds = info, key, live.loadSeconds
		run.Resumed, run.ResumedAt = run.Done, new(store.Now())
		return q.queueNext(ctx, tx, job.attempt, run, shardsAhead)
	})
}

// score scores one shard, and stores its scores with the run's progress and the next job in one transaction.
func (q *Queue) score(ctx context.Context, job shardJob, run *runs.Run, live *session) error {
	if err := q.open(ctx, run, live); err != nil {
		return err
	}
	shard, err := q.catalog.FindShard(ctx, run.ID, job.Shard)
	if err != nil {
		return err
	}
	began := store.Now()
	scores, err := live.engine.Score(ctx, live.data.Sentences, shard.Inputs)
	if err != nil {
		return err
	}
	return q.advance(ctx, job.attempt, func(tx runs.Tx, run *runs.Run) error {
		if stored, err := tx.StoreScores(run, job.Shard, shard, scores); err != nil || !stored {
			return err
		}
		// Shards overlap, so the time before the last one was stored is counted already.
		if run.ProgressAt != nil && run.ProgressAt.After(began) {
			began = *run.ProgressAt
		}
		run.ProgressAt = new(store.Now())
		run.ScoreSeconds += run.ProgressAt.Sub(began).Seconds()
		return q.queueNext(ctx, tx, job.attempt, run, 1)
	})
}

// queueNext queues up to n more shards, or the report once all are scored.
func (q *Queue) queueNext(ctx context.Context, tx runs.Tx, owner attempt, run *runs.Run, n int) error {
	if run.Done == run.Total {
		_, err := q.jobs.InsertTx(ctx, tx.SQL(), finishJob{owner}, nil)
		return err
	}
	numbers, err := tx.TakeUnscoredShards(run, n)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		if _, err := q.jobs.InsertTx(ctx, tx.SQL(), shardJob{owner, number}, nil); err != nil {
			return err
		}
	}
	return nil
}

// finish builds the report from the stored scores.
func (q *Queue) finish(ctx context.Context, job finishJob, run *runs.Run, live *session) error {
	if err := q.open(ctx, run, live); err != nil {
		return err
	}
	scores, err := StoredScores(ctx, q.catalog, run, live.data)
	if err != nil {
		return err
	}
	source := report.Source{
		Data: live.data, Scores: scores, Threshold: run.Threshold, Truncated: run.Truncation,
		BagOfWords: run.Version.Runner == runs.RunnerBagOfWords,
		Provenance: report.Provenance{
			ModelHash: run.Version.Hash, Options: run.Version.Options, Info: run.Scoring, Inputs: run.Total.Inputs, ReusedInputs: run.ReusedInputs,
			Timings: report.Timings{LoadSeconds: run.LoadSeconds, ScoreSeconds: run.ScoreSeconds},
		},
	}
	if run.Version.Runner == runs.RunnerFiles {
		source.Provenance.Model = &run.Version.Description
	}
	result := report.Build(source)
	if err := q.advance(ctx, job.attempt, func(tx runs.Tx, run *runs.Run) error { return tx.Complete(run, result) }); err != nil {
		return err
	}
	q.sessions.end(job.attempt)
	return nil
}

// StoredScores reads back all the scores of a run whose shards are scored.
func StoredScores(ctx context.Context, catalog *runs.Catalog, run *runs.Run, data *dataset.Dataset) (metrics.Scores, error) {
	wanted := newConditions(data, run.Strangers)
	if err := catalog.EachScoredShard(ctx, run.ID, wanted.record); err != nil {
		return metrics.Scores{}, fmt.Errorf("reading the stored scores: %w", err)
	}
	return wanted.byPair()
}
