package server

import (
	"context"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/modelhelp"
	"parascope/internal/crowd/studies"
)

type studiesState struct {
	studies   *studies.Catalog
	estimator *modelhelp.Estimator
}

func (s *Server) routeStudies() {
	s.studies = studies.NewCatalog(s.Catalog.Store())
	s.estimator = modelhelp.New(s.Catalog, s.studies, s.Intake.Scoring)
	if err := s.estimator.Resume(context.Background()); err != nil {
		s.Log.Error("the scoring of a study could not go on", "error", err)
	}

	s.get(viewers, "/studies", s.showStudies)
	s.get(members, "/studies/new", func(c *gin.Context) error { return s.studyUploadForm(c, nil) })
	s.post(members, "/studies", s.receiveStudy)
	s.get(members, "/studies/drafts/:id", s.showStudyDraft)
	s.post(members, "/studies/drafts/:id", s.saveStudyDraft)
	s.post(members, "/studies/drafts/:id/discard", s.discardDraft("/studies"))

	s.get(members, "/studies/:id/edit", s.onStudy("/edit", s.showStudyEdit))
	s.post(members, "/studies/:id/edit", s.onStudy("/edit", s.saveStudyEdit))
	s.get(members, "/studies/:id/delete", s.onStudy("/delete", s.showStudyRemoval))
	s.post(members, "/studies/:id/delete", s.onStudy("/delete", s.confirmStudyRemoval))
	s.get(viewers, "/studies/:id/files", s.onStudy("/files", s.showStudyFiles))
	s.post(members, "/studies/:id/files", s.onStudy("/files", s.receiveJudgments))
	s.get(viewers, "/studies/:id/workers", s.onStudy("/workers", s.showStudyWorkers))
	s.post(members, "/studies/:id/workers", s.onStudy("/workers", s.excludeWorkers))
	s.get(viewers, "/studies/:id/model", s.onStudy("/model", s.showModelHelp))
	s.post(members, "/studies/:id/model", s.onStudy("/model", s.changeModelHelp))
	s.get(viewers, "/studies/:id/dataset", s.onStudy("/dataset", s.showStudyDataset))
	s.post(members, "/studies/:id/dataset", s.onStudy("/dataset", s.makeStudyDataset))
	s.routeStudyAPI(s.api)
}

func (s *Server) closeStudies() { s.estimator.Close() }
