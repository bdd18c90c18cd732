package uploads

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"net/url"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/server/site"
)

func (im *Importer) datasetFile(ctx context.Context, form *Form, tell intake.Tell) (intake.DatasetFile, error) {
	if name := form.HubName(); name != "" {
		return im.Intake.FetchDataset(ctx, name, tell)
	}
	return form.onlyFile()
}

// DatasetOptions reads the fields that say how to read a dataset's file.
func DatasetOptions(fields url.Values) (dataset.Options, error) {
	opts := dataset.Options{
		Columns: site.NonEmpty(fields["columns"]), Positive: site.NonEmpty(fields["positive"]),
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

// DatasetDetails fills in the name and the family where the form leaves them empty.
func DatasetDetails(fields url.Values, file intake.DatasetFile, data *dataset.Dataset) runs.DatasetDetails {
	return runs.DatasetDetails{
		Name:   cmp.Or(strings.TrimSpace(fields.Get("name")), file.SuggestName()),
		Family: cmp.Or(strings.TrimSpace(fields.Get("family")), dataset.SuggestFamily(file.Name, data)),
	}
}

// splitList reads a list given in one part as its flag would be read.
func splitList(parts []string) []string {
	if len(parts) == 1 {
		if items, err := csv.NewReader(strings.NewReader(parts[0])).Read(); err == nil {
			return items
		}
	}
	return parts
}

// ReadableFile returns the form's file if it is a dataset, or could be once a question is answered.
func (im *Importer) ReadableFile(ctx context.Context, form *Form, tell intake.Tell) (intake.DatasetFile, error) {
	file, err := im.datasetFile(ctx, form, tell)
	if err == nil {
		_, err = im.Intake.ReadDataset(file, dataset.Options{})
	}
	if _, isQuestion := errors.AsType[*dataset.Question](err); isQuestion {
		return file, nil
	}
	return file, err
}

// AddDataset stores the dataset that a form gives, without a preview. If the same pairs are stored already, and the
// form gives no name or family, it returns that dataset, marked as existing.
func (im *Importer) AddDataset(ctx context.Context, form *Form) (*runs.Dataset, *dataset.Dataset, error) {
	if err := form.CheckSource(); err != nil {
		return nil, nil, err
	}
	opts, err := DatasetOptions(form.Fields)
	if err != nil {
		return nil, nil, err
	}
	opts.Columns, opts.Positive = splitList(opts.Columns), splitList(opts.Positive)
	file, err := im.datasetFile(ctx, form, nil)
	if err != nil {
		return nil, nil, err
	}
	data, err := im.Intake.ReadDataset(file, opts)
	if err != nil {
		return nil, nil, err
	}
	twins, err := im.Catalog.FindDatasetsByHash(ctx, data.Hash())
	if err != nil {
		return nil, nil, err
	}
	if len(twins) > 0 && form.Fields.Get("name")+form.Fields.Get("family") == "" {
		twins[0].Existing = true
		return &twins[0], data, nil
	}
	record, err := im.Catalog.CreateDataset(ctx, DatasetDetails(form.Fields, file, data), file.Source, data)
	return record, data, err
}
