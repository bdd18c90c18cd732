package evaluator

import (
	"cmp"
	"context"
	"slices"

	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// shareOut fits a plan to the workers that can take its run.
func (q *Queue) shareOut(
	ctx context.Context, run *runs.Run, live *session, shards []scorer.Shard,
) ([]scorer.Shard, error) {
	workers, err := q.Workers(ctx)
	if err != nil {
		return nil, err
	}
	takers := fleet(workers).takers(run)
	if takers < 2 {
		return shards, nil
	}
	return taper(ctx, live.engine, live.sentences, shards, takers*shardsAtOnce)
}

// taper cuts up the last shards, and puts the smallest pieces last, so that all workers end together. The scorer does
// the cutting, since it knows which inputs belong together, and the first shards of any plan are small.
func taper(
	ctx context.Context, engine scorer.Scorer, sentences []string, shards []scorer.Shard, last int,
) ([]scorer.Shard, error) {
	kept := min(max(len(shards)-last, earlyShards-1), len(shards))
	tapered := slices.Clone(shards[:kept])
	for _, shard := range shards[kept:] {
		pieces, err := engine.Plan(ctx, sentences, shard.Inputs)
		if err != nil {
			return nil, err
		}
		tapered = append(tapered, pieces.Shards...)
	}
	slices.SortStableFunc(tapered[kept:], func(a, b scorer.Shard) int { return cmp.Compare(b.Work, a.Work) })
	return tapered, nil
}
