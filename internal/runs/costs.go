package runs

import "context"

// FindTimed returns the ids of a few finished runs that scored the same pairs in the same way as this one, which may
// be among them. Those that reused least come first, and then those with the fewest optional inputs.
func (c *Catalog) FindTimed(ctx context.Context, run *Run) (ids []string, err error) {
	err = c.read(ctx).Model(&Run{}).Where(`status = ? AND total_inputs > reused_inputs
		AND scoring_key = (SELECT scoring_key FROM runs WHERE id = ?)
		AND dataset_id IN (SELECT id FROM datasets WHERE hash = ?)`, Done, run.ID, run.Dataset.Hash).
		Order("reused_inputs, total_inputs, created_at").Limit(5).Pluck("id", &ids).Error
	return ids, err
}
