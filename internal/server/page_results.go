package server

import (
	"github.com/gin-gonic/gin"

	"parascope/internal/runs"
)

func (s *Server) showResults(c *gin.Context) error {
	tables, err := s.Catalog.Results(c.Request.Context())
	if err != nil {
		return err
	}
	_, active, err := s.Catalog.FindRuns(c.Request.Context(), runs.RunFilter{Statuses: []runs.Status{runs.Queued, runs.Running}, Limit: 1})
	if err != nil {
		return err
	}
	return s.page(c, "results", struct {
		Tables []runs.ResultTable
		Active int
	}{tables, active})
}
