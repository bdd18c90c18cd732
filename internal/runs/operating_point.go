package runs

import (
	"context"
	"fmt"
	"math"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model/provenance"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// KeptThreshold is the threshold that a user chose for a version.
type KeptThreshold struct {
	Value      float64          `json:"value"`
	ChosenOn   string           `json:"chosen_on,omitempty" doc:"The name of the dataset on which it was chosen"`
	ChosenHash string           `json:"chosen_on_hash,omitempty" doc:"That dataset's hash. Default: found by the name"`
	Target     threshold.Target `json:"target,omitempty" readOnly:"true" doc:"What it was found to promise there"`
}

// CheckThreshold refuses a threshold that no score of this kind of scorer could be compared with.
func CheckThreshold(kind *scorer.Kind, value float64) error {
	if !(math.Abs(value) <= scorer.MaxScore) {
		return fault.Invalid.Errorf("the threshold is %g: give a number on the scale of the scores", value)
	}
	if kind.AnyScale {
		return nil
	}
	return threshold.At(value).CheckScale(metrics.UnitScale)
}

// Traits says what the version's scores mean.
func (v Version) Traits() provenance.Traits {
	return v.Scorer().TraitsOf(&scorer.Model{Description: &v.Description, Options: v.Options})
}

// Point is the run's threshold, with its origin.
func (r Run) Point() threshold.Point { return threshold.Point{Value: r.Threshold, Origin: r.Origin} }

// AskedThreshold is what a form must say to repeat the run's threshold: nothing, unless a user chose it for this run.
func (r Run) AskedThreshold() string { return r.Point().Asked() }

// keptPoint returns nil if the version has no kept threshold.
func (tx Tx) keptPoint(version *Version) (*threshold.Point, error) {
	kept := version.Threshold
	if kept == nil {
		return nil, nil
	}
	point := threshold.At(kept.Value)
	point.Target = kept.Target
	if point.Kept, point.ChosenOn, point.ChosenHash = true, kept.ChosenOn, kept.ChosenHash; kept.ChosenHash != "" {
		return &point, nil
	}
	record, err := tx.findDatasetNamed(kept.ChosenOn)
	if record != nil {
		point.ChosenHash = record.Hash
	}
	return &point, err
}

// firstPoint gives a new run its threshold, where that needs no scores. Otherwise the point has no source yet.
func (tx Tx) firstPoint(version *Version, settings Settings) (threshold.Point, error) {
	pending := threshold.Point{Value: metrics.DefaultThreshold, Origin: threshold.Origin{Forced: settings.Fit}}
	if settings.Threshold != nil {
		return threshold.At(*settings.Threshold), CheckThreshold(version.Scorer(), *settings.Threshold)
	}
	switch kept, err := tx.keptPoint(version); {
	case err != nil || settings.Fit:
		return pending, err
	case kept != nil:
		return *kept, nil
	case version.Traits().OwnRule && version.Model.DevelopmentID == nil && version.Model.Target == "":
		return threshold.OwnRule(), nil
	}
	return pending, nil
}

// OperatingPoint returns the threshold that a version has whatever it is tested on: its kept one, or else the one that
// is fitted on its model's development set. It is nil where it has neither.
func (c *Catalog) OperatingPoint(ctx context.Context, version *Version) (*threshold.Point, error) {
	if kept, err := c.read(ctx).keptPoint(version); kept != nil || err != nil {
		return kept, err
	}
	return c.developmentPoint(ctx, version, "", metrics.Scores{})
}

// developmentPoint takes the scores of a dataset with this hash, in case that is the development set itself.
func (c *Catalog) developmentPoint(
	ctx context.Context, version *Version, hash string, scores metrics.Scores,
) (*threshold.Point, error) {
	if version.Model.DevelopmentID == nil {
		return nil, nil
	}
	record, err := c.FindDataset(ctx, *version.Model.DevelopmentID)
	if err != nil {
		return nil, err
	}
	fit := func(scores metrics.Scores) *threshold.Point {
		point, err := threshold.OnDevelopment(scores.Pairs, version.Model.Target, record.Label(), record.Hash)
		if err != nil {
			point = threshold.Refused(err)
		}
		return &point
	}
	if hash == record.Hash {
		return fit(scores), nil
	}
	run, err := store.Take[Run](c.read(ctx).onPairs(version.ID, record.Hash).Where("status = ?", Done).
		Order(reducedInSQL+", created_at DESC"), nil)
	if run == nil {
		return new(threshold.Refused(fmt.Errorf("%s has no finished run on its development set, “%s”",
			version.Label(), record.Label()))), err
	}
	key := fmt.Sprint(run.ID, version.Model.Target, record.Label())
	if point, known := c.points.GetIfPresent(key); known {
		return &point, nil
	}
	data, err := c.LoadDataset(record)
	if err == nil {
		scores, err = c.Scores(ctx, run, data)
	}
	if err != nil {
		return nil, err
	}
	point := fit(scores)
	c.points.Set(key, *point)
	return point, nil
}

func (tx Tx) onPairs(versionID, hash string) *gorm.DB {
	return tx.Model(&Run{}).
		Where("version_id = ? AND dataset_id IN (SELECT id FROM datasets WHERE hash = ?)", versionID, hash)
}

// DecideThreshold finds the threshold for a version's scores on the dataset with this hash. fit passes over a kept
// threshold and the scorer's own rule. Where a target cannot be promised, there is none, and the point says why.
func (c *Catalog) DecideThreshold(
	ctx context.Context, version *Version, hash string, scores metrics.Scores, fit bool,
) (_ threshold.Point, err error) {
	plan := threshold.Plan{Target: version.Model.Target, Fit: fit, OwnRule: version.Traits().OwnRule}
	if !fit {
		plan.Settled, err = c.read(ctx).keptPoint(version)
	}
	if plan.Settled == nil && err == nil {
		plan.Settled, err = c.developmentPoint(ctx, version, hash, scores)
	}
	if err == nil {
		err = c.read(ctx).relate(plan.Settled, hash)
	}
	point, refusal := plan.Decide(scores)
	if refusal != nil {
		point = threshold.Refused(refusal)
	}
	return point, err
}

// WorkingPoint is the threshold for sentences that are in no dataset. Failing an operating point or a rule of the
// version's own, it is that of its newest run which is no trial.
func (c *Catalog) WorkingPoint(ctx context.Context, version *Version) (threshold.Point, error) {
	none := threshold.Point{Value: metrics.DefaultThreshold, Origin: threshold.Origin{Source: threshold.None}}
	switch point, err := c.OperatingPoint(ctx, version); {
	case point != nil:
		return *point, err
	case err != nil:
		return none, err
	case version.Traits().OwnRule && version.Model.Target == "":
		return threshold.OwnRule(), nil
	}
	fitted, err := store.Take[Run](c.read(ctx).Preload("Dataset").Omit("summary").Order("created_at DESC").
		Where("version_id = ? AND threshold_origin LIKE ?", version.ID, `%"threshold_source":"these-pairs"%`), nil)
	if fitted == nil {
		return none, err
	}
	point := fitted.Point()
	point.Source, point.ChosenOn, point.ChosenHash = threshold.Development, fitted.Dataset.Label(), fitted.Dataset.Hash
	return point, nil
}

// NeedsDevelopmentRun returns the id of the development set on which a version must be run before a run with these
// settings has a threshold, or nothing.
func (tx Tx) NeedsDevelopmentRun(version *Version, settings Settings) (string, error) {
	if version.Model.DevelopmentID == nil || settings.Threshold != nil || version.Threshold != nil && !settings.Fit {
		return "", nil
	}
	record, err := tx.findDataset(*version.Model.DevelopmentID)
	if err != nil {
		return "", err
	}
	count, err := store.Count(tx.onPairs(version.ID, record.Hash).Where("status IN ?", []Status{Queued, Running, Done}))
	if err != nil || count > 0 {
		return "", err
	}
	return record.ID, nil
}

// LacksDevelopmentRun says whether a version's threshold waits for such a run.
func (c *Catalog) LacksDevelopmentRun(ctx context.Context, version *Version) (bool, error) {
	id, err := c.read(ctx).NeedsDevelopmentRun(version, Settings{})
	return id != "", err
}

// AwaitingThreshold returns the ids of the queued runs whose threshold will come from a run that is under way.
func (tx Tx) AwaitingThreshold() (ids []string, err error) {
	return ids, tx.Raw(`SELECT runs.id FROM models
		JOIN datasets development ON development.id = models.development_id
		JOIN versions ON versions.model_id = models.id
		JOIN runs ON runs.version_id = versions.id AND runs.status = ? AND runs.threshold_origin NOT LIKE '%threshold_source%'
		JOIN datasets own ON own.id = runs.dataset_id AND own.hash <> development.hash
		JOIN runs supplier ON supplier.version_id = versions.id AND supplier.status IN (?, ?)
		JOIN datasets theirs ON theirs.id = supplier.dataset_id AND theirs.hash = development.hash`,
		Queued, Queued, Running).Scan(&ids).Error
}
