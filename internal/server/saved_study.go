package server

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/studies"
)

// savedStudy is the page of a study's report, which never names a worker or a judge.
func savedStudy(study *studies.Study, analysis *studyAnalysis, sentences, published bool) studyPage {
	page := studyPage{studyFrame: studyFrame{Study: study}, Report: new(analysis.Anonymous()), Offline: true, Sentences: sentences}
	if published {
		page.Query = url.Values{"published": {"1"}}
	}
	return page
}

// showSharedStudy answers a share link with the report. It has no link into the server, and none of the study's
// sentences unless they are allowed.
func (s *Server) showSharedStudy(c *gin.Context, id string, sentences bool) error {
	study, err := s.studies.Find(c.Request.Context(), id)
	if err != nil {
		return err
	}
	analysis, err := s.analyzeStudy(c.Request.Context(), study, savedOptions(study, ""))
	if err != nil {
		return err
	}
	return showSaved(c, "study", savedStudy(study, analysis, sentences, false))
}
