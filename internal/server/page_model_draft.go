package server

import (
	"context"
	"errors"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/model"
	"parascope/internal/runs"
	"parascope/internal/runs/intake"
)

type modelFormPage struct {
	uploadPage
	Datasets []runs.Dataset // for their families
}

func (s *Server) showModelForm(c *gin.Context) error {
	return s.modelForm(c, c.Request.URL.Query(), nil)
}

func (s *Server) modelForm(c *gin.Context, fields url.Values, problem error) (err error) {
	page := modelFormPage{uploadPage: s.uploadPage(fields, problem)}
	if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	return s.form(c, "model_form", page, page.feedback)
}

// receiveModel starts to add a model in the background, and sends the user to watch.
func (s *Server) receiveModel(c *gin.Context) error {
	form, err := s.receive(c)
	if err == nil {
		err = checkModelForm(form)
	}
	if err != nil {
		form.remove()
		return s.modelForm(c, form.Fields, err)
	}
	d := s.drafts.add(form, draftState{Choices: modelChoices(form.Fields)}).by(c.Request.Context())
	d.work(func(ctx context.Context, tell intake.Tell) error {
		folder, err := s.modelFolder(ctx, form, tell)
		if err == nil {
			d.update(func(state *draftState) { state.Folder = folder })
			err = s.saveModelDraft(ctx, d, tell)
		}
		if err != nil && d.snapshot().Question == nil {
			form.remove()
		}
		return err
	})
	return redirect(c, "/models/drafts/"+d.ID)
}

func (s *Server) saveModelDraft(ctx context.Context, d *draft, tell intake.Tell) error {
	state := d.snapshot()
	version, err := s.addModel(ctx, state.Folder, d.form.Fields, state.Choices, tell)
	if question, ok := errors.AsType[*model.Question](err); ok {
		d.update(func(state *draftState) { state.Question = question })
	} else if err == nil {
		location := "/models/" + version.ID
		if version.Existing {
			location += "?uploaded=again"
		} else {
			s.recordLater(ctx, "Add a model version", subject{version.Label(), location})
		}
		d.saved(location)
	}
	return err
}

type modelDraftPage struct {
	feedback
	draftState
	Path string
}

func (s *Server) showModelDraft(c *gin.Context) error {
	d, err := s.drafts.find(c.Param("id"))
	if err != nil {
		return err
	}
	state := d.snapshot()
	switch {
	case state.Location != "":
		return redirect(c, state.Location)
	case state.Working:
		return s.page(c, "working", workingPage{"Adding a model", c.Request.URL.Path, state.Step})
	case state.Question == nil:
		return s.modelForm(c, d.form.Fields, state.Err)
	}
	// The files stay while a question is open, so that a wrong answer costs no second upload.
	page := modelDraftPage{draftState: state, Path: c.Request.URL.Path}
	if !errors.Is(state.Err, state.Question) {
		page.feedback = s.turnBack(state.Err)
	}
	return s.page(c, "model_question", page)
}

func (s *Server) answerModelDraft(c *gin.Context) error {
	d, err := s.drafts.find(c.Param("id"))
	if err != nil {
		return err
	}
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	if d.snapshot().Question != nil {
		d.work(func(ctx context.Context, tell intake.Tell) error {
			d.update(func(state *draftState) { state.Choices = modelChoices(fields) })
			return s.saveModelDraft(ctx, d, tell)
		})
	}
	return redirect(c, c.Request.URL.Path)
}
