package runs

import (
	"cmp"
	"context"

	"gorm.io/gorm/clause"

	"parascope/internal/base/fault"
)

// VersionUpdate edits what a user says of a version. Nil fields stay as they are.
type VersionUpdate struct {
	TrainedOn       *string            `json:"trained_on,omitempty"`
	Notes           *string            `json:"notes,omitempty"`
	Params          *map[string]string `json:"params,omitempty"`
	Baseline        *bool              `json:"baseline,omitempty"`
	Threshold       *KeptThreshold     `json:"threshold,omitempty"`
	ForgetThreshold bool               `json:"forget_threshold,omitempty"`
	Rules           *[]string          `json:"rules,omitempty" doc:"What a gate checks when it is given no rule. All versions of the model share them"`
}

// UpdateVersion edits a version.
func (c *Catalog) UpdateVersion(ctx context.Context, id string, update VersionUpdate) error {
	return c.Change(ctx, func(tx Tx) error {
		version, err := tx.FindVersion(id)
		if err != nil {
			return err
		}
		if version.Scorer().BuiltIn {
			return fault.Invalid.Errorf("bag of words is the built-in baseline, so it stays as it is")
		}
		if err := update.apply(version); err != nil {
			return err
		}
		if err := tx.Save(&version.Model).Error; err != nil {
			return err
		}
		return tx.Omit(clause.Associations).Save(version).Error
	})
}

func (u VersionUpdate) apply(version *Version) error {
	err := cmp.Or(
		edit(&version.TrainedOn, u.TrainedOn, cleanFamilies),
		edit(&version.Notes, u.Notes, cleanNotes),
		edit(&version.Params, u.Params, cleanParams),
		edit(&version.Model.Rules, u.Rules, CleanRules),
	)
	switch {
	case u.Baseline == nil:
	case *u.Baseline:
		version.Model.BaselineID = &version.ID
	case version.IsBaseline():
		version.Model.BaselineID = nil
	}
	if u.ForgetThreshold {
		version.Threshold = nil
	}
	if err != nil || u.Threshold == nil {
		return err
	}
	chosenOn, err := cleanOptional("dataset's name", u.Threshold.ChosenOn)
	version.Threshold = &KeptThreshold{u.Threshold.Value, chosenOn}
	return cmp.Or(err, CheckThreshold(u.Threshold.Value))
}
