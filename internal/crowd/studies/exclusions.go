package studies

import (
	"context"
	"slices"
)

// Exclusions is a change to the workers that a study leaves out. Including wins over excluding.
type Exclusions struct {
	Exclude, Include []string
	IncludeAll       bool
}

// ChangeExclusions changes the list inside one transaction, so that two people's changes both hold.
func (c *Catalog) ChangeExclusions(ctx context.Context, id string, change Exclusions) error {
	return c.Change(ctx, id, func(tx Tx) error {
		study, err := tx.Study()
		if err != nil {
			return err
		}
		excluded := slices.DeleteFunc(append(study.ExcludedWorkers, change.Exclude...), func(worker string) bool {
			return change.IncludeAll || slices.Contains(change.Include, worker)
		})
		return tx.Update(Update{ExcludedWorkers: &excluded})
	})
}
