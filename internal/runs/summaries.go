package runs

import (
	"context"
	"maps"
	"slices"
)

// maxSummaries bounds the cache at some tens of megabytes.
const maxSummaries = 10_000

// addSummaries gives each finished run its summary, which is shared and so must not be changed.
// It leaves out a run that has been deleted meanwhile.
func (c *Catalog) addSummaries(ctx context.Context, all []Run) ([]Run, error) {
	missing := map[string]*Run{}
	for i := range all {
		if run := &all[i]; run.Status == Done {
			if run.Summary, _ = c.summaries.GetIfPresent(run.ID); run.Summary == nil {
				missing[run.ID] = run
			}
		}
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(missing)), 500) {
		var stored []Run
		if err := c.read(ctx).Select("id", "summary").Find(&stored, "id IN ?", ids).Error; err != nil {
			return nil, err
		}
		for _, run := range stored {
			missing[run.ID].Summary = run.Summary
			c.summaries.Set(run.ID, run.Summary)
		}
	}
	return slices.DeleteFunc(all, func(run Run) bool { return run.Status == Done && run.Summary == nil }), nil
}
