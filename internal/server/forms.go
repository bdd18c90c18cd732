package server

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/fault"
	"parascope/internal/intake"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/tabular"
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

func modelChoices(fields url.Values) intake.ModelChoices {
	return intake.ModelChoices{
		Kind: fields.Get("kind"), PositiveLabel: fields.Get("positive_label"),
		ScoreRange: fields.Get("score_range"), MaxLength: fields.Get("max_length"),
	}
}

func versionDetails(fields url.Values, folder intake.ModelFolder) runs.NewVersion {
	return runs.NewVersion{
		Name:      cmp.Or(strings.TrimSpace(fields.Get("name")), folder.Name),
		TrainedOn: strings.Join(fields["trained_on"], "+"), Source: folder.Source,
	}
}

// checkModelForm finds what is wrong with the form itself, before any long work.
func checkModelForm(form *upload) error {
	if err := form.checkSource(); err != nil {
		return err
	}
	if _, err := versionDetails(form.Fields, intake.ModelFolder{Name: "model"}).Clean(); err != nil {
		return err
	}
	_, err := modelChoices(form.Fields).Options()
	return err
}

// modelFolder downloads or unpacks the model that a form gives. A name never stands for a path on the server.
func (s *Server) modelFolder(ctx context.Context, form *upload, tell intake.Tell) (intake.ModelFolder, error) {
	if name := form.hubName(); name != "" {
		return s.Intake.FetchModel(ctx, name, tell)
	}
	first, _, inFolder := strings.Cut(form.files[0], "/")
	inOneFolder := inFolder && !slices.ContainsFunc(form.files, func(file string) bool { return !strings.HasPrefix(file, first+"/") })
	if inOneFolder || len(form.files) == 1 {
		return s.Intake.LocalModel(ctx, form.path(first), form.scratch, tell)
	}
	// Loose files have no folder to be named after.
	name := "model"
	if at := slices.IndexFunc(form.files, func(file string) bool { return path.Ext(file) == ".onnx" }); at >= 0 {
		name = intake.Stem(path.Base(form.files[at]))
	}
	return intake.LocateModel(intake.ModelFolder{Dir: form.dir(), Name: name, Source: "uploaded files"})
}

// addModel tries a model, and stores it if it works.
func (s *Server) addModel(ctx context.Context, folder intake.ModelFolder, details runs.NewVersion, choices intake.ModelChoices, tell intake.Tell) (*runs.Version, error) {
	opts, err := choices.Options()
	if err != nil {
		return nil, err
	}
	opened, probes, err := s.Intake.Try(ctx, folder, opts, tell)
	if err != nil {
		return nil, err
	}
	return s.Catalog.CreateVersion(ctx, details, opened, probes)
}

// rereadModel tries a stored version's files in another way, and records that way if it works.
func (s *Server) rereadModel(ctx context.Context, id string, choices intake.ModelChoices) (*runs.Version, error) {
	version, err := s.Catalog.FindVersion(ctx, id)
	if err != nil {
		return nil, err
	}
	if version.Runner != runs.RunnerFiles {
		return nil, fault.Invalid.Errorf("%s has no files to read in another way", version.Label())
	}
	opts, err := choices.Options()
	if err != nil {
		return nil, err
	}
	folder := intake.ModelFolder{Dir: s.Catalog.VersionDir(version), Name: version.Label(), ONNXFile: version.Options.ONNXFile}
	opened, probes, err := s.Intake.Try(ctx, folder, opts, nil)
	if err != nil {
		return nil, err
	}
	return s.Catalog.RereadVersion(ctx, id, opened, probes)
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
	file := form.files[0]
	scores, err := evaluator.ReadExternalScores(form.path(file), tabular.Options{Name: file, Limits: s.Intake.Limits}, data)
	if err != nil {
		return nil, err
	}
	return s.Queue.SubmitScores(ctx, evaluator.ExternalRun{
		DatasetID: record.ID, Threshold: threshold, VersionID: form.Fields.Get("model"),
		NewVersion: versionDetails(form.Fields, intake.ModelFolder{Name: intake.Stem(file), Source: "scores uploaded"}),
	}, scores)
}

func (s *Server) loadDataset(ctx context.Context, id string) (*runs.Dataset, *dataset.Dataset, error) {
	record, err := s.Catalog.FindDataset(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	data, err := s.Catalog.LoadDataset(record)
	return record, data, err
}

func parseThreshold(text string) (float64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return metrics.DefaultThreshold, nil
	}
	threshold, err := tabular.ParseNumber(text)
	if err != nil {
		return 0, fault.Invalid.Errorf("%q is no threshold: give a number from 0 to 1, such as 0.5", text)
	}
	return threshold, nil
}

func nonEmpty(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return strings.TrimSpace(value) == "" })
}
