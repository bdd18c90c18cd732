package runs

import (
	"cmp"
	"context"
	"time"

	"gorm.io/gorm/clause"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics/threshold"
	"parascope/internal/store"
)

// VersionUpdate edits what a user says of a version. Nil fields stay as they are.
type VersionUpdate struct {
	TrainedOn       *string            `json:"trained_on,omitempty"`
	Notes           *string            `json:"notes,omitempty"`
	Params          *map[string]string `json:"params,omitempty"`
	Baseline        *bool              `json:"baseline,omitempty"`
	Shipped         *bool              `json:"shipped,omitempty" doc:"Marking a version as shipped also makes it the baseline"`
	Threshold       *KeptThreshold     `json:"threshold,omitempty"`
	ForgetThreshold bool               `json:"forget_threshold,omitempty"`
	Development     *string            `json:"development,omitempty" doc:"The id of the dataset on which each version of the model gets its threshold, or empty for none"`
	Target          *string            `json:"target,omitempty" doc:"What each version's threshold must promise, such as precision >= 95%, or empty for the best accuracy"`
	Rules           *[]string          `json:"rules,omitempty" doc:"What a gate checks when it is given no rule. All versions of the model share them"`
	RulesRevision   *int               `json:"rules_revision,omitempty" doc:"The revision that the new rules start from. If it is not the latest, the answer is 409"`

	promised threshold.Target
}

// Promising records a target that the update's threshold has been found to keep. No request can claim one.
func (u VersionUpdate) Promising(target threshold.Target) VersionUpdate {
	u.promised = target
	return u
}

// Shipment says when a version was marked as shipped.
type Shipment struct {
	At time.Time `json:"at"`
	By string    `json:"by,omitempty"`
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
		update.mark(version, auth.Actor(ctx))
		err = cmp.Or(
			edit(&version.TrainedOn, update.TrainedOn, cleanFamilies),
			edit(&version.Notes, update.Notes, cleanNotes),
			edit(&version.Params, update.Params, cleanParams),
			update.setThreshold(version),
			update.setDevelopment(tx, &version.Model),
		)
		if err == nil && update.Rules != nil {
			err = tx.keepRules(&version.Model, *update.Rules, update.RulesRevision)
		}
		if err != nil {
			return err
		}
		if err := tx.Save(&version.Model).Error; err != nil {
			return err
		}
		return tx.Omit(clause.Associations).Save(version).Error
	})
}

func (u VersionUpdate) mark(version *Version, actor string) {
	if u.Shipped != nil {
		if version.Shipped = nil; *u.Shipped {
			version.Shipped = &Shipment{store.Now(), actor}
		}
	}
	switch baseline := cmp.Or(u.Baseline, u.Shipped); {
	case baseline == nil:
	case *baseline:
		version.Model.BaselineID = &version.ID
	case version.IsBaseline():
		version.Model.BaselineID = nil
	}
}

func (u VersionUpdate) setThreshold(version *Version) (err error) {
	if u.ForgetThreshold {
		version.Threshold = nil
	}
	if u.Threshold == nil {
		return nil
	}
	kept := *u.Threshold
	kept.Target = u.promised
	kept.ChosenOn = prose.Tidy(kept.ChosenOn)
	err = checkText("dataset's name", kept.ChosenOn, MaxNameLength+len(" v123456789"))
	version.Threshold = &kept
	return cmp.Or(err, checkText("hash", kept.ChosenHash, MaxNameLength), CheckThreshold(version.Scorer(), kept.Value))
}

func (u VersionUpdate) setDevelopment(tx Tx, model *Model) (err error) {
	if u.Target != nil {
		if model.Target, err = threshold.ParseTarget(*u.Target); err != nil {
			return err
		}
	}
	if u.Development == nil {
		return nil
	}
	if model.DevelopmentID = nil; *u.Development == "" {
		return nil
	}
	record, err := tx.findDataset(*u.Development)
	if err != nil {
		return err
	}
	if !record.HasBothLabels() {
		return fault.Invalid.Errorf("a threshold cannot be fitted on “%s”, since that needs pairs of both labels",
			record.Label())
	}
	model.DevelopmentID = &record.ID
	return nil
}
