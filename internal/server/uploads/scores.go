package uploads

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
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
	threshold, err := site.ParseThreshold(form.Fields.Get("threshold"))
	if err != nil {
		return nil, err
	}
	strangers, err := site.ParseStrangers(form.Fields.Get("strangers"))
	if err != nil {
		return nil, err
	}
	file := form.Files[0]
	details, err := versionDetails(form.Fields, intake.ModelFolder{Name: tabular.Stem(file), Source: "scores uploaded"})
	if err != nil {
		return nil, err
	}
	scores, err := evaluator.ReadScoresWithStrangers(form.Path(file), tabular.Options{Name: file, Limits: im.Intake.Limits}, data.Dataset, strangers)
	if err != nil {
		return nil, err
	}
	request := evaluator.ExternalRun{DatasetID: record.ID, Threshold: threshold, VersionID: form.Fields.Get("model"), NewVersion: details}
	return im.Queue.SubmitScores(ctx, request, scores)
}
