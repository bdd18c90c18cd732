package server

import (
	"context"
	"net/url"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd"
	"parascope/internal/crowd/studies"
)

func (s *Server) showStudies(c *gin.Context) error {
	all, err := s.studies.List(c.Request.Context())
	if err != nil {
		return err
	}
	return s.page(c, "studies", all)
}

type studyEditPage struct {
	studyFrame
	feedback
	Name, Notes, Baseline string
	Conditions            []crowd.Condition
}

func (s *Server) showStudyEdit(c *gin.Context, frame studyFrame) error {
	conditions, err := s.studies.Conditions(c.Request.Context(), frame.Study.ID)
	if err != nil {
		return err
	}
	return s.page(c, "study_edit", studyEditPage{frame, feedback{}, frame.Study.Name, frame.Study.Notes, frame.Study.Baseline, conditions})
}

func (s *Server) saveStudyEdit(c *gin.Context, frame studyFrame) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	page := studyEditPage{studyFrame: frame, Name: fields.Get("name"), Notes: fields.Get("notes"), Baseline: fields.Get("baseline")}
	if page.Conditions, err = s.studies.Conditions(c.Request.Context(), frame.Study.ID); err != nil {
		return err
	}
	update := studies.Update{Name: &page.Name, Notes: &page.Notes, Factors: map[string]string{}}
	if page.Baseline != "" {
		update.Baseline = &page.Baseline
	}
	for i := range page.Conditions {
		if field := "factor." + strconv.Itoa(i); fields.Has(field) {
			page.Conditions[i].Factor, update.Factors[page.Conditions[i].Name] = fields.Get(field), fields.Get(field)
		}
	}
	if err := s.studies.Update(c.Request.Context(), frame.Study.ID, update); err != nil {
		page.feedback = s.turnBack(err)
		return s.form(c, "study_edit", page, page.feedback)
	}
	return redirect(c, frame.Link(""))
}

func (s *Server) showStudyRemoval(c *gin.Context, frame studyFrame) error {
	return s.page(c, "study_removal", frame)
}

func (s *Server) confirmStudyRemoval(c *gin.Context, frame studyFrame) error {
	if err := s.deleteStudy(c.Request.Context(), frame.Study.ID); err != nil {
		return err
	}
	return redirect(c, "/studies")
}

func (s *Server) deleteStudy(ctx context.Context, id string) error {
	defer s.forgetAnalyses(id)
	s.estimator.Stop(id, "")
	return s.studies.Delete(ctx, id)
}

type studyFilesPage struct {
	studyFrame
	uploadPage
	Skipped skippedRows
}

func (s *Server) showStudyFiles(c *gin.Context, frame studyFrame) error {
	return s.studyFiles(c, frame, nil)
}

func (s *Server) studyFiles(c *gin.Context, frame studyFrame, problem error) (err error) {
	page := studyFilesPage{studyFrame: frame, uploadPage: s.uploadPage(url.Values{}, problem)}
	page.Skipped.Pager = newPager(c, "skipped", skippedPerPage, frame.Study.Skipped)
	if page.Skipped.Rows, err = s.studies.Skipped(c.Request.Context(), frame.Study.ID, page.Skipped.Pager.First-1, skippedPerPage); err != nil {
		return err
	}
	return s.form(c, "study_files", page, page.feedback)
}

func (s *Server) receiveJudgments(c *gin.Context, frame studyFrame) error {
	if err := s.draftStudy(c, frame.Study.ID); err != nil {
		return s.studyFiles(c, frame, err)
	}
	return nil
}
