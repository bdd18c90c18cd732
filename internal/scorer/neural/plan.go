package neural

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"parascope/internal/model"
	"parascope/internal/scorer"
)

// Shards are sized from these assumed speeds, in floating-point operations a second. A wrong guess changes how often
// progress is stored, and no score.
const (
	coreSpeed     = 80e9
	coreInt8Speed = 200e9
	cudaSpeed     = 8e12
	cudaHalfSpeed = 60e12
	shardSeconds  = 3
	// firstShards are each half the size of the next, so that progress shows early.
	firstShards = 3
	// maxShardVectors bounds the sequences that a shard sends, and the embeddings that the child holds for it.
	maxShardVectors     = 20_000
	maxHalfShardVectors = 60_000
	// workUnit is the operations in one unit of Shard.Work.
	workUnit = 100_000
)

func (n *loadedModel) Plan(ctx context.Context, sentences []string, inputs []scorer.Input) (scorer.Plan, error) {
	if err := scorer.CheckInputs(sentences, inputs); err != nil {
		return scorer.Plan{}, err
	}
	tokens, err := n.tokenize(ctx, sentences, inputs)
	if err != nil {
		return scorer.Plan{}, err
	}
	var plan scorer.Plan
	if n.model.Description.Kind == model.BiEncoder {
		plan = n.planByGroup(tokens, inputs)
	} else {
		plan, err = n.planByLength(ctx, tokens, inputs)
	}
	for _, in := range plan.Truncated {
		if n.model.Text.Hides(tokens[in.A], tokens[in.B]) {
			plan.Hidden = append(plan.Hidden, in)
		}
	}
	return plan, err
}

// pace returns the assumed speed, and the most sequences in a shard.
func (n *loadedModel) pace() (speed float64, vectors int64) {
	switch {
	case n.info.Precision == scorer.PrecisionInt8:
		return coreInt8Speed * float64(n.info.Threads), maxShardVectors
	case n.info.Device != scorer.DeviceCUDA:
		return coreSpeed * float64(n.info.Threads), maxShardVectors
	case n.info.Precision == scorer.PrecisionFP16:
		return cudaHalfSpeed, maxHalfShardVectors
	}
	return cudaSpeed, maxShardVectors
}

func (n *loadedModel) budget(shard int) int64 {
	speed, _ := n.pace()
	return int64(speed*shardSeconds/workUnit) >> max(firstShards-shard, 0)
}

// work is the cost of one sequence.
func (n *loadedModel) work(tokens int) int64 {
	_, vectors := n.pace()
	return max(n.model.Operations(tokens)/workUnit, n.budget(firstShards)/vectors, 1)
}

func (n *loadedModel) planByGroup(tokens []model.Sentence, inputs []scorer.Input) scorer.Plan {
	var plan scorer.Plan
	for _, in := range inputs {
		_, cutA := n.model.Text.SingleLength(tokens[in.A])
		if _, cutB := n.model.Text.SingleLength(tokens[in.B]); cutA || cutB {
			plan.Truncated = append(plan.Truncated, in)
		}
	}
	const usualKeyBytes = 100
	plan.Shards = scorer.ShardByGroup(len(tokens), inputs, scorer.Costs{
		Sentence: func(i int32) int64 {
			length, _ := n.model.Text.SingleLength(tokens[i])
			return n.work(length)
		},
		Input:  max(n.work(0)/10, 1),
		Budget: n.budget,
		Cached: embeddingCacheBytes / cachedBytes(usualKeyBytes, n.width),
	})
	return plan
}

func (n *loadedModel) planByLength(
	ctx context.Context, tokens []model.Sentence, inputs []scorer.Input,
) (scorer.Plan, error) {
	// Inputs with equal sequences have equal ranks. The reverse need not hold: it only keeps two more together.
	type ranked struct {
		scorer.Input
		length, checksum uint32
		truncated        bool
	}
	order, orders := make([]ranked, len(inputs)), int64(1)
	if n.model.Description.BothOrders != "" {
		orders = 2
	}
	err := forEach(ctx, len(inputs), n.info.Threads, func(i int) {
		a, b := tokens[inputs[i].A], tokens[inputs[i].B]
		e := n.model.Text.Pair(a, b)
		if orders == 2 { // a pair and its reverse need the same two sequences, so they rank alike
			if back := n.model.Text.Pair(b, a); slices.Compare(back.IDs, e.IDs) < 0 {
				e = back
			}
		}
		order[i] = ranked{inputs[i], uint32(len(e.IDs)), crc32.ChecksumIEEE([]byte(sequence(e).key())), e.Truncated}
	})
	if err != nil {
		return scorer.Plan{}, err
	}
	var plan scorer.Plan
	for _, r := range order {
		if r.truncated {
			plan.Truncated = append(plan.Truncated, r.Input)
		}
	}
	compare := func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.length, b.length), cmp.Compare(a.checksum, b.checksum))
	}
	slices.SortFunc(order, compare)

	var shard scorer.Shard
	for i, r := range order {
		if i == 0 || compare(r, order[i-1]) != 0 {
			if shard.Work >= n.budget(len(plan.Shards)) {
				plan.Shards, shard = append(plan.Shards, shard), scorer.Shard{}
			}
			shard.Work += orders * n.work(int(r.length))
		}
		shard.Inputs = append(shard.Inputs, r.Input)
	}
	if len(shard.Inputs) > 0 {
		plan.Shards = append(plan.Shards, shard)
	}
	return plan, nil
}
