package uploads

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/tabular"
	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
)

// ModelChoices reads the fields that say how to read a model.
func ModelChoices(fields url.Values) intake.ModelChoices {
	return intake.ModelChoices{}.With(fields)
}

// ModelFields is the reverse, for the options that were chosen.
func ModelFields(opts model.Options) url.Values {
	fields := url.Values{
		"kind": {string(opts.Kind)}, "positive_label": {opts.PositiveLabel},
		"prompt": {opts.Prompt}, "prompt_name": {opts.PromptName}, "both_orders": {opts.BothOrders},
	}
	if opts.MaxLength > 0 {
		fields.Set("max_length", strconv.Itoa(opts.MaxLength))
	}
	if opts.ScoreRange != nil {
		fields.Set("score_range", fmt.Sprintf("%g,%g", opts.ScoreRange[0], opts.ScoreRange[1]))
	}
	return fields
}

func versionDetails(fields url.Values, folder intake.ModelFolder) (runs.NewVersion, error) {
	params, err := TypedParams(fields)
	if err != nil {
		return runs.NewVersion{}, err
	}
	return runs.NewVersion{
		Name:      cmp.Or(strings.TrimSpace(fields.Get("name")), folder.Name),
		TrainedOn: strings.Join(fields["trained_on"], "+"), Source: folder.Source, Notes: fields.Get("notes"), Params: params,
		TrainedAsBefore: !fields.Has("trained_on"),
	}.Clean()
}

// TypedParams reads name=value, one for each part or line.
func TypedParams(fields url.Values) (map[string]string, error) {
	return runs.ParseParams(strings.Split(strings.Join(fields["param"], "\n"), "\n"))
}

// CheckModelForm finds what is wrong with the form itself, before any long work.
func CheckModelForm(form *Form) error {
	if err := form.CheckSource(); err != nil {
		return err
	}
	if _, err := versionDetails(form.Fields, intake.ModelFolder{Name: "model"}); err != nil {
		return err
	}
	_, err := ModelChoices(form.Fields).Options()
	return err
}

// ModelFolder downloads or unpacks the model that a form gives. A name never stands for a path on the server.
func (im *Importer) ModelFolder(ctx context.Context, form *Form, tell intake.Tell) (intake.ModelFolder, error) {
	if name := form.HubName(); name != "" {
		return im.Intake.FetchModel(ctx, name, tell)
	}
	first, _, inFolder := strings.Cut(form.Files[0], "/")
	inOneFolder := inFolder &&
		!slices.ContainsFunc(form.Files, func(file string) bool { return !strings.HasPrefix(file, first+"/") })
	if inOneFolder || len(form.Files) == 1 {
		return im.Intake.LocalModel(ctx, form.Path(first), form.scratch, tell)
	}
	// Loose files have no folder to be named after.
	name := "model"
	if at := slices.IndexFunc(form.Files, func(file string) bool { return path.Ext(file) == ".onnx" }); at >= 0 {
		name = tabular.Stem(path.Base(form.Files[at]))
	}
	return intake.LocateModel(intake.ModelFolder{Dir: form.dir(), Name: name, Source: "uploaded files"})
}

// AddModel tries a model, and stores it if it works.
func (im *Importer) AddModel(
	ctx context.Context, folder intake.ModelFolder, fields url.Values, choices intake.ModelChoices, tell intake.Tell,
) (*runs.Version, error) {
	details, err := versionDetails(fields, folder)
	if err != nil {
		return nil, err
	}
	opts, err := choices.Options()
	if err != nil {
		return nil, err
	}
	opened, probes, err := im.Intake.Try(ctx, folder, opts, tell)
	if err != nil {
		return nil, err
	}
	return im.Catalog.CreateVersion(ctx, details, opened, probes)
}

// RereadModel tries a stored version's files in another way, and records that way if it works.
func (im *Importer) RereadModel(ctx context.Context, id string, choices intake.ModelChoices) (*runs.Version, error) {
	version, err := im.Catalog.FindVersion(ctx, id)
	if err != nil {
		return nil, err
	}
	if !version.Scorer().HasWeights {
		return nil, fault.Invalid.Errorf("%s has no files to read in another way", version.Label())
	}
	opts, err := choices.Options()
	if err != nil {
		return nil, err
	}
	dir, err := im.Catalog.FetchVersion(ctx, version)
	if err != nil {
		return nil, err
	}
	folder := intake.ModelFolder{Dir: dir, Name: version.Label(), ONNXFile: version.Options.ONNXFile}
	opened, probes, err := im.Intake.Try(ctx, folder, opts, nil)
	if err != nil {
		return nil, err
	}
	return im.Catalog.RereadVersion(ctx, id, opened, probes)
}
