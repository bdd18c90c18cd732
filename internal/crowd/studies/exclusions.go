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
	return c.Change(ctx, id, change.apply)
}

func (e Exclusions) apply(tx Tx) error {
	study, err := tx.Study()
	if err != nil {
		return err
	}
	excluded := slices.DeleteFunc(append(study.ExcludedWorkers, e.Exclude...), func(worker string) bool {
		return e.IncludeAll || slices.Contains(e.Include, worker)
	})
	return tx.Update(Update{ExcludedWorkers: &excluded})
}
