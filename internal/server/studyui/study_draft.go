package studyui

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/importer"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/crowdstats"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

func (ui *Pages) studyUploadForm(c *gin.Context, problem error) error {
	return ui.Page(c, "study_form", ui.Importer.FormPage(nil, ui.TurnBack(problem)))
}

func (ui *Pages) receiveStudy(c *gin.Context) error {
	if err := ui.draftStudy(c, ""); err != nil {
		return ui.studyUploadForm(c, err)
	}
	return nil
}

// draftStudy keeps an upload as a draft if its files are tables, and leads on to their preview.
func (ui *Pages) draftStudy(c *gin.Context, studyID string) error {
	form, err := ui.Importer.Receive(c)
	if err == nil {
		var read *importer.Result
		read, err = ui.Importer.ReadStudy(c.Request.Context(), form, nil, studyID)
		if _, isQuestion := errors.AsType[*importer.Question](err); isQuestion || read.LastHasRows() {
			err = nil
		}
	}
	if err != nil {
		form.Remove()
		return err
	}
	return site.Redirect(c, "/studies/drafts/"+ui.Drafts.Add(form, uploads.DraftState{StudyID: studyID}).ID)
}

type studyDraftPage struct {
	site.Feedback
	readingForm
	Path string
	// Onto is the study that the files add judgments to, and nil for a new study.
	Onto     *studies.Study
	Details  studies.Study
	Analysis *crowdstats.Result // nil until the files read
	First    []studydata.Paraphrase
	Skipped  skippedRows
}

type skippedRows struct {
	Rows  []importer.Skip
	Pager site.Pager
}

const (
	skippedPerPage     = 50
	previewParaphrases = 10
)

// studyDraft reads the draft's files as the fields say, and shows the outcome or saves it.
func (ui *Pages) studyDraft(c *gin.Context) error {
	fields, save := uploads.DraftAnswers(c)
	ctx := c.Request.Context()
	d, err := ui.Drafts.Find(c.Param("id"))
	if err != nil {
		return err
	}
	d.Turn.Lock()
	defer d.Turn.Unlock()
	state := d.Snapshot()
	if state.Location != "" {
		if save && fields.Encode() != state.Answers {
			return fault.Conflict.Errorf("these files were saved before this change, which has not been applied: " +
				"delete what was saved, and add them again")
		}
		return site.Redirect(c, state.Location)
	}
	page := studyDraftPage{
		Path: c.Request.URL.Path, readingForm: readingForm{Fields: fields, judgmentsOnly: state.StudyID != ""},
	}
	if state.StudyID != "" {
		if page.Onto, err = ui.Crowd.Studies.Find(ctx, state.StudyID); err != nil {
			return err
		}
	}
	if page.Read, err = ui.Importer.ReadStudy(ctx, d.Form, fields, state.StudyID); err != nil {
		if page.Question, _ = errors.AsType[*importer.Question](err); page.Question == nil {
			page.Feedback = ui.TurnBack(err)
		}
		return ui.Page(c, "study_draft", page)
	}

	page.Details = uploads.StudyDetails(fields, page.Read)
	if !page.Read.Study.HasCondition(page.Details.Baseline) {
		page.Details.Baseline = crowdstats.DefaultBaseline(page.Read.Study.Conditions) // the one chosen has been renamed
	}
	if save && !uploads.WasShown(fields, page.Digest()) {
		page.Feedback = ui.TurnBack(uploads.ErrNotShown)
	} else if save {
		saved := page.Onto
		if saved == nil {
			saved, err = ui.Crowd.Studies.Import(ctx, page.Details, page.Read)
		} else {
			err = ui.Crowd.Studies.AddJudgments(ctx, saved.ID, page.Read)
		}
		if err == nil {
			d.Update(func(state *uploads.DraftState) { state.Answers = fields.Encode() })
			d.Saved("/studies/" + saved.ID)
			return site.Redirect(c, "/studies/"+saved.ID)
		}
		page.Feedback = ui.TurnBack(err)
	}
	if err := page.preview(c); err != nil {
		return err
	}
	return ui.Page(c, "study_draft", page)
}

// Digest identifies how the files were read.
func (p studyDraftPage) Digest() string {
	first := p.Read.Study.Paraphrases[:min(len(p.Read.Study.Paraphrases), previewParaphrases)]
	read, _ := json.Marshal([]any{p.Read.Files, first, p.Read.Skipped}) // all plain values
	return fmt.Sprintf("%x", sha256.Sum256(read))
}

func (p *studyDraftPage) preview(c *gin.Context) (err error) {
	paraphrases := p.Read.Study.Paraphrases
	if p.Onto == nil {
		p.First = paraphrases[:min(len(paraphrases), previewParaphrases)]
	} else {
		for _, judged := range p.Read.Judged[:min(len(p.Read.Judged), previewParaphrases)] {
			p.First = append(p.First, paraphrases[judged.Index])
		}
	}
	p.Skipped.Rows, p.Skipped.Pager = site.Paginate(c, "skipped", skippedPerPage, p.Read.Skipped)
	p.Skipped.Pager.Form = "reading"
	p.Analysis, err = crowdstats.Analyze(p.Read.Study, crowdstats.Options{Baseline: p.Details.Baseline})
	return err
}
