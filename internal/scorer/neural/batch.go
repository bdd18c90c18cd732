package neural

import (
	"cmp"
	"slices"

	"parascope/internal/model"
)

const (
	// cpuBatchTokens is enough to keep a core's matrix products efficient, and few enough to stay in its cache.
	cpuBatchTokens = 700
	// paddedBatchTokens counts padding too. At 512 tokens an input, BERT-base's attention then takes under 1 GB.
	// A batch in fp16 holds twice as many.
	paddedBatchTokens = 16384
)

// batching is the rule by which sequences share a call.
type batching struct {
	tokens      int  // the most in a batch, unless one sequence has more
	rows        int  // the most sequences, or 0 for no limit
	mixLengths  bool // whether shorter sequences may be padded
	fixedLength int  // to which every sequence is padded, or 0
}

// split sorts the sequences into batches of their indexes, the longest first, so that the last to finish is short.
// A small request is cut finer, so that each worker has a part.
func (b batching) split(sequences []sequence, workers int) [][]int {
	length := func(i int) int { return max(len(sequences[i].IDs), b.fixedLength, 1) }
	order := make([]int, len(sequences))
	total := 0
	for i := range order {
		order[i] = i
		total += length(i)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(length(j), length(i)) })
	tokens := min(b.tokens, (total+workers-1)/workers)

	var batches [][]int
	for len(order) > 0 {
		longest := length(order[0])
		rows := cmp.Or(b.rows, max(tokens/longest, 1))
		fitting := len(order)
		if !b.mixLengths {
			fitting, _ = slices.BinarySearchFunc(order, longest-1, func(i, shorter int) int {
				return cmp.Compare(shorter, length(i))
			})
		}
		// Even parts, because a last batch of one or two rows is slow for its size.
		parts := (fitting + rows - 1) / rows
		rows = (fitting + parts - 1) / parts
		batches, order = append(batches, order[:rows]), order[rows:]
	}
	return batches
}

// layOut returns the values and the shape of one input of the graph.
func layOut(g *model.Graph, role model.Role, batch []sequence, rows, length int) ([]int32, []int64) {
	var values []int32
	switch role {
	case model.Columns:
		for i := range length {
			values = append(values, int32(i))
		}
	case model.Lengths, model.Spans:
		values = convert(batch, func(seq sequence) int32 { return int32(len(seq.IDs)) })
		if role == model.Spans {
			for i := range 2 * (rows + 1) {
				values = append(values, int32(i%(rows+1)*length))
			}
		}
	default:
		return fill(g, role, batch, rows, length), []int64{int64(rows), int64(length)}
	}
	return values, []int64{int64(len(values))}
}

// fill lays out an input with a value for each token. Rows beyond the batch, which a fixed batch size calls for,
// repeat the first.
func fill(g *model.Graph, role model.Role, batch []sequence, rows, length int) []int32 {
	values := make([]int32, rows*length)
	for r := range rows {
		seq, row := batch[0], values[r*length:(r+1)*length]
		if r < len(batch) {
			seq = batch[r]
		}
		switch role {
		case model.TokenIDs:
			for i := copy(row, seq.IDs); i < length; i++ {
				row[i] = g.PadID
			}
		case model.TokenTypes:
			copy(row, seq.TypeIDs)
		case model.Mask:
			for i := range seq.IDs {
				row[i] = 1
			}
		case model.Positions:
			copy(row, seq.positions(g.FirstPosition))
		}
	}
	return values
}

// positions counts the tokens from first, as model.Graph.FirstPosition describes.
func (s sequence) positions(first int32) []int32 {
	next, padding := first, first-1
	return convert(s.IDs, func(id int32) int32 {
		if id == padding {
			return padding
		}
		next++
		return next - 1
	})
}
