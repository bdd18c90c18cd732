package server

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/runs/intake"
)

// This file reads the forms that the pages and the API share. Their fields are named as the flags are.

// hubName returns the Hugging Face name that a form gives in place of files.
func (u *upload) hubName() string { return strings.TrimSpace(u.Fields.Get("source")) }

// checkSource requires files or a name on the hub, and not both.
func (u *upload) checkSource() error {
	switch {
	case len(u.files) == 0 && u.hubName() == "":
		return fault.Invalid.Errorf("choose a file to upload, or give a name on Hugging Face")
	case len(u.files) > 0 && u.hubName() != "":
		return fault.Invalid.Errorf("both a file and a name on Hugging Face were given: keep one")
	}
	return nil
}

func (u *upload) onlyFile() (intake.DatasetFile, error) {
	if len(u.files) != 1 {
		return intake.DatasetFile{}, fault.Invalid.Errorf("send one file, not %d; datasets can be concatenated once they are added", len(u.files))
	}
	return intake.DatasetFile{Path: u.path(u.files[0]), Name: u.files[0], Source: u.files[0]}, nil
}

func (s *Server) datasetFile(ctx context.Context, form *upload, tell intake.Tell) (intake.DatasetFile, error) {
	if name := form.hubName(); name != "" {
		return s.Intake.FetchDataset(ctx, name, tell)
	}
	return form.onlyFile()
}

func datasetOptions(fields url.Values) (dataset.Options, error) {
	opts := dataset.Options{
		Columns: nonEmpty(fields["columns"]), Positive: nonEmpty(fields["positive"]),
		Sheet: fields.Get("sheet"), Encoding: fields.Get("encoding"),
	}
	if text := strings.TrimSpace(fields.Get("positive_from")); text != "" {
		cut, err := tabular.ParseNumber(text)
		if err != nil {
			return opts, fault.Invalid.Errorf("%q is no number: give the lowest score that means a paraphrase", text)
		}
		opts.PositiveFrom = &cut
	}
	return opts, nil
}

// datasetDetails fills in the name and the family where the form leaves them empty.
func datasetDetails(fields url.Values, file intake.DatasetFile, data *dataset.Dataset) runs.DatasetDetails {
	return runs.DatasetDetails{
		Name:   cmp.Or(strings.TrimSpace(fields.Get("name")), file.SuggestName()),
		Family: cmp.Or(strings.TrimSpace(fields.Get("family")), dataset.SuggestFamily(file.Name, data)),
	}
}

// addScores stores an uploaded table of scores as a run.
func (s *Server) addScores(ctx context.Context, datasetID string, form *upload) (*runs.Run, error) {
	record, data, err := s.loadDataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	if len(form.files) != 1 {
		return nil, fault.Invalid.Errorf("choose one file of scores")
	}
	threshold, err := parseThreshold(form.Fields.Get("threshold"))
	if err != nil {
		return nil, err
	}
	strangers, err := parseStrangers(form.Fields.Get("strangers"))
	if err != nil {
		return nil, err
	}
	file := form.files[0]
	details, err := versionDetails(form.Fields, intake.ModelFolder{Name: tabular.Stem(file), Source: "scores uploaded"})
	if err != nil {
		return nil, err
	}
	scores, err := evaluator.ReadScoresWithStrangers(form.path(file), tabular.Options{Name: file, Limits: s.Intake.Limits}, data.Dataset, strangers)
	if err != nil {
		return nil, err
	}
	request := evaluator.ExternalRun{DatasetID: record.ID, Threshold: threshold, VersionID: form.Fields.Get("model"), NewVersion: details}
	return s.Queue.SubmitScores(ctx, request, scores)
}

func (s *Server) loadDataset(ctx context.Context, id string) (*runs.Dataset, *analysis.Data, error) {
	record, err := s.Catalog.FindDataset(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	data, err := s.analyst.Data(record)
	return record, data, err
}

// parseThreshold gives nil for an empty field.
func parseThreshold(text string) (*float64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	threshold, err := tabular.ParseNumber(text)
	if err != nil {
		return nil, fault.Invalid.Errorf("%q is no threshold: give a number from 0 to 1, such as 0.5", text)
	}
	return &threshold, runs.CheckThreshold(threshold)
}

func nonEmpty(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return strings.TrimSpace(value) == "" })
}

// postedFields reads a form without files.
func postedFields(c *gin.Context) (url.Values, error) {
	if err := c.Request.ParseForm(); err != nil {
		return nil, fault.Invalid.Errorf("the form cannot be read: %w", err)
	}
	return c.Request.PostForm, nil
}
