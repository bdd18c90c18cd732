package runs

import (
	"context"
	"slices"
	"sync"
)

// maxSummaries bounds the cache at some tens of megabytes.
const maxSummaries = 10_000

// summaries keeps decoded summaries, since decoding them is most of the cost of a list. They never change.
type summaries struct {
	mu    sync.Mutex
	byRun map[string]*Summary
}

// addSummaries gives each finished run its summary, which is shared and so must not be changed.
// It leaves out a run that has been deleted meanwhile.
func (c *Catalog) addSummaries(ctx context.Context, all []Run) ([]Run, error) {
	missing := c.summaries.fill(all, nil)
	for ids := range slices.Chunk(missing, 500) {
		var stored []Run
		if err := c.read(ctx).Select("id", "summary").Find(&stored, "id IN ?", ids).Error; err != nil {
			return nil, err
		}
		c.summaries.fill(all, stored)
	}
	return slices.DeleteFunc(all, func(run Run) bool { return run.Status == Done && run.Summary == nil }), nil
}

// fill caches the summaries of loaded, hands out those that it has, and returns the ids of the runs still without one.
func (s *summaries) fill(all, loaded []Run) (missing []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byRun == nil || len(s.byRun) > maxSummaries {
		s.byRun = map[string]*Summary{}
	}
	for _, run := range loaded {
		s.byRun[run.ID] = run.Summary
	}
	for i := range all {
		if run := &all[i]; run.Status == Done && run.Summary == nil {
			if run.Summary = s.byRun[run.ID]; run.Summary == nil {
				missing = append(missing, run.ID)
			}
		}
	}
	return missing
}
