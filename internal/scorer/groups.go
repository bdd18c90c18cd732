package scorer

// Costs says what scoring takes when each sentence is turned into a vector once.
type Costs struct {
	Sentence func(index int32) int64 // paid at a sentence's first use
	Input    int64
	Budget   func(shard int) int64 // the work at which a shard is full
	Cached   int                   // how many of the latest vectors are kept for later shards
}

// ShardByGroup keeps inputs that share sentences, even through other inputs, in one shard, so that each sentence is
// turned into a vector once. Only a group that overflows a shard by half is split, between neighbours.
func ShardByGroup(sentences int, inputs []Input, cost Costs) []Shard {
	partners := newAdjacency(sentences, inputs)
	ordered := make([]Input, 0, len(inputs))
	var shards []Shard
	var start, made, madeBeforeShard int
	var work int64
	cutAt := func(limit int64) {
		if work >= limit && len(ordered) > start {
			shards = append(shards, Shard{Inputs: ordered[start:len(ordered):len(ordered)], Work: max(work, 1)})
			start, work, madeBeforeShard = len(ordered), 0, made
		}
	}

	queued := make([]bool, sentences)
	madeAt := make([]int, sentences) // the count of vectors made, up to this sentence's; 0 before its first use
	makeVector := func(sentence int32) {
		made++
		madeAt[sentence] = made
		work += cost.Sentence(sentence)
	}
	var queue []int32
	for _, first := range inputs {
		if queued[first.A] {
			continue
		}
		queued[first.A] = true
		queue = append(queue[:0], first.A)
		// Breadth first, so that a split group's inputs lie near the other uses of their sentences.
		for next := 0; next < len(queue); next++ {
			sentence := queue[next]
			makeVector(sentence)
			for _, i := range partners.of(sentence) {
				partner := inputs[i].A + inputs[i].B - sentence
				if madeAt[partner] > 0 {
					if madeAt[partner] <= madeBeforeShard-cost.Cached {
						makeVector(partner)
					}
					ordered = append(ordered, inputs[i])
					work += cost.Input
				} else if !queued[partner] {
					queued[partner] = true
					queue = append(queue, partner)
				}
			}
			cutAt(cost.Budget(len(shards)) * 3 / 2)
		}
		cutAt(cost.Budget(len(shards)))
	}
	cutAt(0)
	return shards
}

// adjacency lists, for each sentence, the positions of the inputs that name it.
type adjacency struct{ starts, inputs []int32 }

func newAdjacency(sentences int, inputs []Input) adjacency {
	eachUse := func(visit func(sentence, input int32)) {
		for i := len(inputs) - 1; i >= 0; i-- {
			visit(inputs[i].A, int32(i))
			if inputs[i].B != inputs[i].A {
				visit(inputs[i].B, int32(i))
			}
		}
	}
	starts := make([]int32, sentences+1)
	eachUse(func(sentence, _ int32) { starts[sentence]++ })
	for s := range sentences {
		starts[s+1] += starts[s]
	}
	uses := make([]int32, starts[sentences])
	eachUse(func(sentence, input int32) {
		starts[sentence]--
		uses[starts[sentence]] = input
	})
	return adjacency{starts, uses}
}

func (a adjacency) of(sentence int32) []int32 {
	return a.inputs[a.starts[sentence]:a.starts[sentence+1]]
}
