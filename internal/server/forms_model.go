package server

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
)

func modelChoices(fields url.Values) intake.ModelChoices {
	return intake.ModelChoices{
		Kind: fields.Get("kind"), PositiveLabel: fields.Get("positive_label"),
		ScoreRange: fields.Get("score_range"), MaxLength: fields.Get("max_length"),
	}
}

func versionDetails(fields url.Values, folder intake.ModelFolder) (runs.NewVersion, error) {
	params, err := typedParams(fields)
	if err != nil {
		return runs.NewVersion{}, err
	}
	return runs.NewVersion{
		Name:      cmp.Or(strings.TrimSpace(fields.Get("name")), folder.Name),
		TrainedOn: strings.Join(fields["trained_on"], "+"), Source: folder.Source, Notes: fields.Get("notes"), Params: params,
		TrainedAsBefore: !fields.Has("trained_on"),
	}.Clean()
}

// typedParams reads name=value, one for each part or line.
func typedParams(fields url.Values) (map[string]string, error) {
	return runs.ParseParams(strings.Split(strings.Join(fields["param"], "\n"), "\n"))
}

// checkModelForm finds what is wrong with the form itself, before any long work.
func checkModelForm(form *upload) error {
	if err := form.checkSource(); err != nil {
		return err
	}
	if _, err := versionDetails(form.Fields, intake.ModelFolder{Name: "model"}); err != nil {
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
		name = tabular.Stem(path.Base(form.files[at]))
	}
	return intake.LocateModel(intake.ModelFolder{Dir: form.dir(), Name: name, Source: "uploaded files"})
}

// addModel tries a model, and stores it if it works.
func (s *Server) addModel(ctx context.Context, folder intake.ModelFolder, fields url.Values, choices intake.ModelChoices, tell intake.Tell) (*runs.Version, error) {
	details, err := versionDetails(fields, folder)
	if err != nil {
		return nil, err
	}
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
	dir, err := s.Catalog.FetchVersion(ctx, version)
	if err != nil {
		return nil, err
	}
	folder := intake.ModelFolder{Dir: dir, Name: version.Label(), ONNXFile: version.Options.ONNXFile}
	opened, probes, err := s.Intake.Try(ctx, folder, opts, nil)
	if err != nil {
		return nil, err
	}
	return s.Catalog.RereadVersion(ctx, id, opened, probes)
}
