package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"parascope/internal/condition"
	"parascope/internal/metrics/threshold"
	"parascope/internal/store"
)

// Settings returns what a user would choose to repeat the run.
func (r Run) Settings() Settings {
	settings := Settings{
		Fit: r.Origin.Forced, Precision: r.Precision, Device: r.Device, Conditions: condition.Choice{}, Lookup: r.Lookup,
	}
	for _, c := range condition.Optional() {
		settings.Conditions[c.Name] = 0 // or else it may get its default
	}
	if maps.Copy(settings.Conditions, r.Conditions); r.Origin.IsTrial() && !r.Origin.Forced {
		settings.Threshold = &r.Threshold
	}
	return settings
}

// FindRunsToMove returns the runs that a version of a dataset lacks: for each model version, its finished runs on the
// latest earlier version that has any, one for each choice of settings. Archived runs do not count.
func (c *Catalog) FindRunsToMove(ctx context.Context, to *Dataset) (lacking []Run, err error) {
	all, _, err := c.FindRuns(ctx, RunFilter{SeriesID: to.SeriesID, Statuses: []Status{Queued, Running, Done}})
	kind := func(run Run) string {
		if run.Version.Scorer().ScoredElsewhere { // which may lose conditions on the way
			run.Conditions = nil
		}
		return fmt.Sprint(run.VersionID, run.Conditions, run.Lookup, run.Reduced(), " ", run.AskedThreshold())
	}
	present, from := map[string]bool{}, map[string]int{}
	for _, run := range all {
		if run.DatasetID == to.ID {
			present[kind(run)] = true
		} else if run.Dataset.Number < to.Number && run.Status == Done {
			from[run.VersionID] = max(from[run.VersionID], run.Dataset.Number)
		}
	}
	for _, run := range all {
		if run.Status == Done && run.Dataset.Number == from[run.VersionID] && !present[kind(run)] {
			present[kind(run)], lacking = true, append(lacking, run)
		}
	}
	slices.Reverse(lacking) // so that the newest is the newest again
	return lacking, err
}

// relate marks a threshold that was chosen on another version of the dataset with this hash. That version may have been
// deleted, so its name counts too.
func (tx Tx) relate(point *threshold.Point, hash string) error {
	if point == nil || point.ChosenHash == "" || point.ChosenHash == hash {
		return nil
	}
	name := point.ChosenOn
	if parts := numberedName.FindStringSubmatch(name); parts != nil {
		name = parts[1]
	}
	count, err := store.Count(tx.Model(&Dataset{}).Where(`hash = ? AND last_number > 1
		AND (name IN (?, ?) OR series_id IN (SELECT series_id FROM datasets WHERE hash = ?))`,
		hash, name, point.ChosenOn, point.ChosenHash))
	point.OnOtherVersion = count > 0
	return err
}

// OperatingPointFor is OperatingPoint as it bears on a run's dataset.
func (c *Catalog) OperatingPointFor(ctx context.Context, run *Run) (*threshold.Point, error) {
	point, err := c.OperatingPoint(ctx, &run.Version)
	if err != nil {
		return nil, err
	}
	return point, c.read(ctx).relate(point, run.Dataset.Hash)
}

// inherit gives a new version what is recorded under the hash of the one before it: the cases that were struck out and,
// unless it may have removed the cause, the warnings of a deleted training set.
func (n *newDataset) inherit(tx Tx) error {
	err := tx.Exec(`INSERT INTO struck_cases (dataset_hash, id, sentence1, sentence2, created_by, created_at)
		SELECT ?, id, sentence1, sentence2, created_by, created_at FROM struck_cases WHERE dataset_hash = ?
		ON CONFLICT DO NOTHING`, n.Hash, n.follows.Hash)
	if err != nil || n.Revision.Removed > 0 {
		return err
	}
	return tx.Exec(`INSERT INTO leaks (version_id, dataset_hash, finding)
		SELECT version_id, ?, finding FROM leaks WHERE dataset_hash = ? ON CONFLICT DO NOTHING`, n.Hash, n.follows.Hash)
}
