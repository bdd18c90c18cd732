package server

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/dataset"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
)

// uploadPage is a form that takes files.
type uploadPage struct {
	feedback
	Fields    url.Values
	MaxUpload int64
}

func (s *Server) uploadPage(fields url.Values, problem error) uploadPage {
	return uploadPage{s.turnBack(problem), fields, s.MaxUpload}
}

func (s *Server) showDatasetForm(c *gin.Context) error { return s.datasetForm(c, nil, nil) }

func (s *Server) datasetForm(c *gin.Context, fields url.Values, problem error) error {
	page := s.uploadPage(fields, problem)
	return s.form(c, "dataset_form", page, page.feedback)
}

// receiveDataset keeps an upload as a draft, which the user previews before saving it.
func (s *Server) receiveDataset(c *gin.Context) error {
	form, err := s.receive(c)
	if err == nil {
		err = form.checkSource()
	}
	var file intake.DatasetFile
	if err == nil && form.hubName() == "" {
		file, err = s.readableFile(c.Request.Context(), form, nil)
	}
	if err != nil {
		form.remove()
		return s.datasetForm(c, form.Fields, err)
	}
	d := s.drafts.add(form, draftState{File: file})
	if form.hubName() != "" {
		d.work(func(ctx context.Context, tell intake.Tell) error {
			file, err := s.readableFile(ctx, form, tell)
			d.update(func(state *draftState) { state.File = file })
			return err
		})
	}
	return redirect(c, "/datasets/drafts/"+d.ID)
}

// readableFile returns the form's file if it is a dataset, or could be once a question is answered.
func (s *Server) readableFile(ctx context.Context, form *upload, tell intake.Tell) (intake.DatasetFile, error) {
	file, err := s.datasetFile(ctx, form, tell)
	if err == nil {
		_, err = s.Intake.ReadDataset(file, dataset.Options{})
	}
	if _, isQuestion := errors.AsType[*dataset.Question](err); isQuestion {
		return file, nil
	}
	return file, err
}

type datasetDraftPage struct {
	feedback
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
func (p datasetDraftPage) Positives() []string { return nonEmpty(p.Fields["positive"]) }

// IsPositive says whether the user has marked a label as meaning a paraphrase.
func (p datasetDraftPage) IsPositive(label string) bool {
	return slices.Contains(p.Fields["positive"], label)
}

func (s *Server) showDatasetDraft(c *gin.Context) error {
	return s.datasetDraft(c, c.Request.URL.Query(), false)
}

func (s *Server) saveDatasetDraft(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	return s.datasetDraft(c, fields, true)
}

// datasetDraft reads the draft's file as the fields say, and shows the outcome or saves it.
func (s *Server) datasetDraft(c *gin.Context, fields url.Values, save bool) error {
	d, err := s.drafts.find(c.Param("id"))
	if err != nil {
		return err
	}
	state := d.snapshot()
	switch {
	case state.Location != "":
		return redirect(c, state.Location)
	case state.Working:
		return s.page(c, "working", workingPage{"Adding a dataset", c.Request.URL.Path, state.Step})
	case state.Err != nil:
		return s.datasetForm(c, d.form.Fields, state.Err)
	}

	page := datasetDraftPage{Path: c.Request.URL.Path, File: state.File, Fields: fields}
	data, err := page.read(s.Intake)
	if err == nil {
		page.Preview, page.Details = newPreview(c, data), datasetDetails(fields, state.File, data)
		page.Twins, err = s.Catalog.FindDatasetsByHash(c.Request.Context(), data.Hash())
	}
	if err == nil && save {
		var record *runs.Dataset
		if record, err = s.Catalog.CreateDataset(c.Request.Context(), page.Details, state.File.Source, data); err == nil {
			d.saved("/datasets/" + record.ID)
			return redirect(c, "/datasets/"+record.ID)
		}
	}
	if page.Question == nil {
		page.feedback = s.turnBack(err)
	}
	return s.form(c, "dataset_draft", page, page.feedback)
}

// read reads the file, and notes the columns and any question for the form.
func (p *datasetDraftPage) read(in *intake.Intake) (*dataset.Dataset, error) {
	// Answers about labels hold only for the column that they were given for.
	if columns := p.Fields["columns"]; len(columns) == 3 && p.Fields.Has("labels_of") && p.Fields.Get("labels_of") != columns[2] {
		p.Fields.Del("positive")
		p.Fields.Del("positive_from")
	}
	opts, err := datasetOptions(p.Fields)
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
