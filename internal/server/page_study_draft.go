package server

import (
	"errors"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd"
	"parascope/internal/crowd/crowdfile"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
)

func (s *Server) studyUploadForm(c *gin.Context, problem error) error {
	page := s.uploadPage(nil, problem)
	return s.form(c, "study_form", page, page.feedback)
}

func (s *Server) receiveStudy(c *gin.Context) error {
	if err := s.draftStudy(c, ""); err != nil {
		return s.studyUploadForm(c, err)
	}
	return nil
}

// draftStudy keeps an upload as a draft if its files are tables, and leads on to their preview.
func (s *Server) draftStudy(c *gin.Context, studyID string) error {
	form, err := s.receive(c)
	if err == nil {
		var read *crowdfile.Result
		read, err = s.readStudy(c.Request.Context(), form, nil, studyID)
		_, isQuestion := errors.AsType[*crowdfile.Question](err)
		// Whatever else is wrong with files that opened, other columns may mend it.
		if isQuestion || (len(read.Files) > 0 && read.Files[len(read.Files)-1].Rows > 0 && read.Files[len(read.Files)-1].Choices != nil) {
			err = nil
		}
	}
	if err != nil {
		form.remove()
		return err
	}
	return redirect(c, "/studies/drafts/"+s.drafts.add(form, draftState{StudyID: studyID}).ID)
}

type studyDraftPage struct {
	feedback
	readingForm
	Path string
	// Onto is the study that the files add judgments to, and nil for a new study.
	Onto     *studies.Study
	Details  studies.Study
	Analysis *crowdstats.Result // nil until the files read
	First    []crowd.Paraphrase
	Skipped  skippedRows
}

type skippedRows struct {
	Rows  []crowdfile.Skip
	Pager pager
}

const (
	skippedPerPage     = 50
	previewParaphrases = 10
)

func (s *Server) showStudyDraft(c *gin.Context) error {
	return s.studyDraft(c, c.Request.URL.Query(), false)
}

func (s *Server) saveStudyDraft(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	return s.studyDraft(c, fields, true)
}

// studyDraft reads the draft's files as the fields say, and shows the outcome or saves it.
func (s *Server) studyDraft(c *gin.Context, fields url.Values, save bool) error {
	ctx := c.Request.Context()
	d, err := s.drafts.find(c.Param("id"))
	if err != nil {
		return err
	}
	state := d.snapshot()
	if state.Location != "" {
		return redirect(c, state.Location)
	}
	page := studyDraftPage{Path: c.Request.URL.Path, readingForm: readingForm{Fields: fields, judgmentsOnly: state.StudyID != ""}}
	if state.StudyID != "" {
		if page.Onto, err = s.studies.Find(ctx, state.StudyID); err != nil {
			return err
		}
	}
	if page.Read, err = s.readStudy(ctx, d.form, fields, state.StudyID); err != nil {
		if page.Question, _ = errors.AsType[*crowdfile.Question](err); page.Question == nil {
			page.feedback = s.turnBack(err)
		}
		return s.form(c, "study_draft", page, page.feedback)
	}

	page.Details = studyDetails(fields, page.Read)
	if !slices.ContainsFunc(page.Read.Study.Conditions, func(c crowd.Condition) bool { return c.Name == page.Details.Baseline }) {
		page.Details.Baseline = crowdstats.DefaultBaseline(page.Read.Study) // the one chosen has been renamed
	}
	if save {
		saved := page.Onto
		if saved == nil {
			saved, err = s.studies.Import(ctx, page.Details, page.Read)
		} else {
			err = s.studies.AddJudgments(ctx, saved.ID, page.Read)
		}
		if err == nil {
			d.saved("/studies/" + saved.ID)
			return redirect(c, "/studies/"+saved.ID)
		}
		page.feedback = s.turnBack(err)
	}
	if err := page.preview(c); err != nil {
		return err
	}
	return s.form(c, "study_draft", page, page.feedback)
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
	p.Skipped.Pager = newPager(c, "skipped", skippedPerPage, len(p.Read.Skipped))
	p.Skipped.Rows = pageOf(p.Read.Skipped, p.Skipped.Pager)
	p.Analysis, err = crowdstats.Analyze(p.Read.Study, crowdstats.Options{Baseline: p.Details.Baseline})
	return err
}
