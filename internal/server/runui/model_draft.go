package runui

import (
	"context"
	"errors"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/model"
	"parascope/internal/runs/intake"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

func (ui *Pages) modelForm(c *gin.Context, fields url.Values, problem error) error {
	page, err := ui.newForm(c, fields, problem)
	if err != nil {
		return err
	}
	return ui.Page(c, "model_form", page)
}

// receiveModel starts to add a model in the background, and sends the user to watch.
func (ui *Pages) receiveModel(c *gin.Context) error {
	form, err := ui.Importer.Receive(c)
	if err == nil {
		err = uploads.CheckModelForm(form)
	}
	if err != nil {
		form.Remove()
		return ui.modelForm(c, form.Fields, err)
	}
	d := ui.Drafts.Add(form, uploads.DraftState{Choices: uploads.ModelChoices(form.Fields)}).By(c.Request.Context())
	d.Work(func(ctx context.Context, tell intake.Tell) error {
		folder, err := ui.Importer.ModelFolder(ctx, form, tell)
		if err == nil {
			d.Update(func(state *uploads.DraftState) { state.Folder = folder })
			err = ui.saveModelDraft(ctx, d, tell)
		}
		if err != nil && d.Snapshot().Question == nil {
			form.Remove()
		}
		return err
	})
	return site.Redirect(c, "/models/drafts/"+d.ID)
}

func (ui *Pages) saveModelDraft(ctx context.Context, d *uploads.Draft, tell intake.Tell) error {
	state := d.Snapshot()
	version, err := ui.Importer.AddModel(ctx, state.Folder, d.Form.Fields, state.Choices, tell)
	if question, ok := errors.AsType[*model.Question](err); ok {
		d.Update(func(state *uploads.DraftState) { state.Question = question })
	} else if err == nil {
		location := "/models/" + version.ID
		if version.Existing {
			location += "?uploaded=again"
		} else {
			ui.LogChange(ctx, "Add a model version", version.Label(), location)
		}
		d.Saved(location)
	}
	return err
}

type modelDraftPage struct {
	site.Feedback
	uploads.DraftState
	Path string
}

func (ui *Pages) showModelDraft(c *gin.Context, d *uploads.Draft, state uploads.DraftState) error {
	if state.Question == nil {
		return ui.modelForm(c, d.Form.Fields, state.Err)
	}
	// The files stay while a question is open, so that a wrong answer costs no second upload.
	page := modelDraftPage{DraftState: state, Path: c.Request.URL.Path}
	if !errors.Is(state.Err, state.Question) {
		page.Feedback = ui.TurnBack(state.Err)
	}
	return ui.Page(c, "model_question", page)
}

func (ui *Pages) answerModelDraft(c *gin.Context) error {
	d, err := ui.Drafts.Find(c.Param("id"))
	if err != nil {
		return err
	}
	fields := c.Request.PostForm
	if d.Snapshot().Question != nil {
		d.Work(func(ctx context.Context, tell intake.Tell) error {
			d.Update(func(state *uploads.DraftState) { state.Choices = state.Choices.With(fields) })
			return ui.saveModelDraft(ctx, d, tell)
		})
	}
	return site.Redirect(c, c.Request.URL.Path)
}
