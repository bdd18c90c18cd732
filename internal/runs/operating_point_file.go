package runs

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/base/stats"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model/provenance"
)

// OperatingPointFile is what a program in production needs to give the verdicts that were tested.
type OperatingPointFile struct {
	Model     string  `json:"model"`
	ModelHash string  `json:"model_hash,omitempty"`
	Score     string  `json:"score,omitempty" doc:"How the model's output becomes a score"`
	Rule      string  `json:"rule"`
	Threshold float64 `json:"threshold"`
	threshold.Origin
	Confidence float64             `json:"confidence,omitempty" doc:"With which the target is promised"`
	Caveat     string              `json:"caveat,omitempty"`
	MaxLength  int                 `json:"max_length,omitempty"`
	Options    *provenance.Options `json:"options,omitempty"`
}

// NewOperatingPointFile fails where there is no threshold.
func NewOperatingPointFile(
	name string, point threshold.Point, about report.Provenance,
) (*OperatingPointFile, error) {
	if !point.Exists() {
		return nil, fault.Conflict.Errorf("%s has no threshold to export. %s", name, point.Caveat(""))
	}
	file := &OperatingPointFile{
		Model: name, ModelHash: about.ModelHash, Threshold: point.Value, Origin: point.Origin, Caveat: point.Caveat(""),
		Rule: "a pair is a paraphrase if its score is greater than the threshold",
	}
	if point.Source == threshold.ThesePairs {
		file.ChosenHash = about.DatasetHash
	}
	if point.Target != "" {
		file.Confidence = 1 - stats.Alpha
	}
	if about.Model != nil {
		file.Score, file.MaxLength, file.Options = about.Model.ScoreRule, about.Model.MaxLength, &about.Options
	}
	return file, nil
}

// ExportOperatingPoint describes a version's working threshold.
func (c *Catalog) ExportOperatingPoint(ctx context.Context, version *Version) (*OperatingPointFile, error) {
	point, err := c.WorkingPoint(ctx, version)
	if err != nil {
		return nil, err
	}
	about := report.Provenance{ModelHash: version.Hash, Options: version.Options}
	if version.Scorer().HasWeights {
		about.Model = &version.Description
	}
	return NewOperatingPointFile(version.Label(), point, about)
}
