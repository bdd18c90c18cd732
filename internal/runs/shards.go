package runs

import (
	"context"
	"encoding/binary"
	"fmt"

	"parascope/internal/scorer"
)

// Each input and each score packs into this many little-endian bytes.
const packedSize = 8

type storedShard struct {
	RunID  string `gorm:"primaryKey"`
	Number int    `gorm:"primaryKey;autoIncrement:false"`
	Work   int64
	Inputs []byte
	Scores []byte // nil until scored
}

func (storedShard) TableName() string { return "shards" }

// FindShard returns the inputs of one shard.
func (c *Catalog) FindShard(ctx context.Context, runID string, number int) (scorer.Shard, error) {
	var shard storedShard
	err := c.read(ctx).Take(&shard, "run_id = ? AND number = ?", runID, number).Error
	return scorer.Shard{Inputs: unpackInputs(shard.Inputs), Work: shard.Work}, err
}

// EachScoredShard calls use with the inputs and scores of each shard that a run has scored.
func (c *Catalog) EachScoredShard(ctx context.Context, runID string, use func([]scorer.Input, []float64) error) error {
	rows, err := c.read(ctx).Model(&storedShard{}).Select("inputs", "scores").
		Where("run_id = ? AND scores IS NOT NULL", runID).Order("number").Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var inputs, scores []byte
		if err := rows.Scan(&inputs, &scores); err != nil {
			return err
		}
		if len(inputs) != len(scores) {
			return fmt.Errorf("a stored shard of run %s is damaged: %d bytes of inputs, %d of scores",
				runID, len(inputs), len(scores))
		}
		unpacked := make([]float64, len(scores)/packedSize)
		_, _ = binary.Decode(scores, binary.LittleEndian, unpacked) // which cannot run short
		if err := use(unpackInputs(inputs), unpacked); err != nil {
			return err
		}
	}
	return rows.Err()
}

func packInputs(inputs []scorer.Input) []byte {
	packed := make([]byte, 0, packedSize*len(inputs))
	for _, input := range inputs {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(input.A))
		packed = binary.LittleEndian.AppendUint32(packed, uint32(input.B))
	}
	return packed
}

func unpackInputs(packed []byte) []scorer.Input {
	inputs := make([]scorer.Input, len(packed)/packedSize)
	for i := range inputs {
		both := binary.LittleEndian.Uint64(packed[packedSize*i:])
		inputs[i] = scorer.Input{A: int32(both), B: int32(both >> 32)}
	}
	return inputs
}
