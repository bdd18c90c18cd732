package runui

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/dataset"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

func (ui *Pages) showDatasetForm(c *gin.Context) error { return ui.datasetForm(c, nil, nil) }

func (ui *Pages) datasetForm(c *gin.Context, fields url.Values, problem error) error {
	return ui.Page(c, "dataset_form", ui.Importer.FormPage(fields, ui.TurnBack(problem)))
}

// receiveDataset keeps an upload as a draft, which the user previews before saving it.
func (ui *Pages) receiveDataset(c *gin.Context) error {
	form, err := ui.Importer.Receive(c)
	if err == nil {
		err = form.CheckSource()
	}
	var file intake.DatasetFile
	if err == nil && form.HubName() == "" {
		file, err = ui.Importer.ReadableFile(c.Request.Context(), form, nil)
	}
	if err != nil {
		form.Remove()
		return ui.datasetForm(c, form.Fields, err)
	}
	d := ui.Drafts.Add(form, uploads.DraftState{File: file})
	if form.HubName() != "" {
		d.Work(func(ctx context.Context, tell intake.Tell) error {
			file, err := ui.Importer.ReadableFile(ctx, form, tell)
			d.Update(func(state *uploads.DraftState) { state.File = file })
			return err
		})
	}
	return site.Redirect(c, "/datasets/drafts/"+d.ID)
}

type datasetDraftPage struct {
	site.Feedback
	Path     string
	File     intake.DatasetFile
	Fields   url.Values
	Question *dataset.Question
	Preview  *preview // nil until the file reads
	Details  runs.DatasetDetails
	Twins    []runs.Dataset // those that hold the same pairs already
	Columns  []string       // all of the file's
	Chosen   [3]string      // the two sentences and the label
}

// Positives returns the labels that the user has marked as meaning a paraphrase.
func (p datasetDraftPage) Positives() []string { return site.NonEmpty(p.Fields["positive"]) }

// IsPositive says whether the user has marked a label as meaning a paraphrase.
func (p datasetDraftPage) IsPositive(label string) bool {
	return slices.Contains(p.Fields["positive"], label)
}

// datasetDraft reads the draft's file as the fields say, and shows the outcome or saves it.
func (ui *Pages) datasetDraft(c *gin.Context, d *uploads.Draft, state uploads.DraftState) error {
	fields, save := uploads.DraftAnswers(c)
	if state.Err != nil {
		return ui.datasetForm(c, d.Form.Fields, state.Err)
	}

	page := datasetDraftPage{Path: c.Request.URL.Path, File: state.File, Fields: fields}
	data, err := page.read(ui.Importer.Intake)
	if err == nil {
		page.Preview, page.Details = newPreview(c, data), uploads.DatasetDetails(fields, state.File, data)
		page.Twins, err = ui.Catalog.FindDatasetsByHash(c.Request.Context(), data.Hash())
	}
	if err == nil && save {
		var record *runs.Dataset
		if record, err = ui.Catalog.CreateDataset(c.Request.Context(), page.Details, state.File.Source, data); err == nil {
			d.Saved("/datasets/" + record.ID)
			return site.Redirect(c, "/datasets/"+record.ID)
		}
	}
	if page.Question == nil {
		page.Feedback = ui.TurnBack(err)
	}
	return ui.Page(c, "dataset_draft", page)
}

// read reads the file, and notes the columns and any question for the form.
func (p *datasetDraftPage) read(in *intake.Intake) (*dataset.Dataset, error) {
	// Answers about labels hold only for the column that they were given for.
	if columns := p.Fields["columns"]; len(columns) == 3 && p.Fields.Has("labels_of") &&
		p.Fields.Get("labels_of") != columns[2] {
		p.Fields.Del("positive")
		p.Fields.Del("positive_from")
	}
	opts, err := uploads.DatasetOptions(p.Fields)
	if err != nil {
		return nil, err
	}
	data, err := in.ReadDataset(p.File, opts)
	if question, ok := errors.AsType[*dataset.Question](err); ok {
		p.Question, p.Columns = question, question.Columns
		copy(p.Chosen[:], question.Suggested)
		copy(p.Chosen[:], p.Fields["columns"])
	} else if err == nil {
		p.Columns, p.Chosen = data.Layout.Columns, [3]string{data.Layout.Sentence1, data.Layout.Sentence2, data.Layout.Label}
	}
	return data, err
}
