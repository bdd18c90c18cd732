package runs

import (
	"context"

	"gorm.io/gorm"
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
	return c.write(ctx, func(tx *gorm.DB) error {
		version, err := find[Version](tx.Preload("Model"), "model version", id)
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

func (u VersionUpdate) apply(version *Version) (err error) {
	if u.TrainedOn != nil {
		if version.TrainedOn, err = CleanFamilies(*u.TrainedOn); err != nil {
			return err
		}
	}
	if u.Notes != nil {
		if version.Notes, err = cleanNotes(*u.Notes); err != nil {
			return err
		}
	}
	if u.Params != nil {
		if version.Params, err = cleanParams(*u.Params); err != nil {
			return err
		}
	}
	if u.Rules != nil {
		if version.Model.Rules, err = CleanRules(*u.Rules); err != nil {
			return err
		}
	}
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
	if u.Threshold == nil {
		return nil
	}
	version.Threshold = &KeptThreshold{Value: u.Threshold.Value}
	if version.Threshold.ChosenOn, err = cleanOptional("dataset's name", u.Threshold.ChosenOn); err != nil {
		return err
	}
	return CheckThreshold(u.Threshold.Value)
}
