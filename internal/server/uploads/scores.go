package uploads

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/server/site"
)

// AddScores stores an uploaded table of scores as a run.
func (im *Importer) AddScores(ctx context.Context, datasetID string, form *Form) (*runs.Run, error) {
	record, data, err := im.Analyst.Dataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	if len(form.Files) != 1 {
		return nil, fault.Invalid.Errorf("choose one file of scores")
	}
	settings, err := site.ParseSettings(form.Fields)
	if err != nil {
		return nil, err
	}
	file := form.Files[0]
	details, err := versionDetails(form.Fields, intake.ModelFolder{Name: tabular.Stem(file), Source: "scores uploaded"})
	if err != nil {
		return nil, err
	}
	return im.Queue.SubmitScores(ctx, evaluator.Upload{
		File:      scorer.Source{Location: form.Path(file), Table: tabular.Options{Name: file, Limits: im.Intake.Limits}},
		DatasetID: record.ID, Settings: settings,
		VersionID: form.Fields.Get("model"), NewVersion: details,
	}, data.Dataset)
}
