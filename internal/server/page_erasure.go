package server

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd/fieldwork"
)

type erasurePage struct {
	studyFrame
	Shared bool // the database is PostgreSQL
	feedback
	Worker     string
	Plan, Done *fieldwork.Erasure
}

func (s *Server) showErasure(c *gin.Context, f studyFrame) error {
	return s.erasureForm(c, f, f.Query.Get("worker"))
}

// erasureForm asks for a worker, or shows what would go with one.
func (s *Server) erasureForm(c *gin.Context, f studyFrame, worker string) (err error) {
	page := erasurePage{studyFrame: f, Worker: worker}
	if worker != "" {
		page.Plan, err = s.field.PlanErasure(c.Request.Context(), f.Study.ID, worker)
	}
	page.feedback = s.turnBack(err)
	return s.form(c, "erasure", page, page.feedback)
}

func (s *Server) eraseWorker(c *gin.Context, f studyFrame) error {
	worker := c.PostForm("worker")
	if c.PostForm("confirm") == "" {
		visitOf(c.Request.Context()).unchanged = true
		return s.erasureForm(c, f, worker)
	}
	done, err := s.erase(c.Request.Context(), f.Study.ID, worker)
	if err != nil {
		return err
	}
	if f.Study, err = s.studies.Find(c.Request.Context(), f.Study.ID); err != nil {
		return err
	}
	return s.views.render(c, http.StatusOK, "erasure", erasurePage{studyFrame: f, Done: done, Shared: s.Catalog.Store().Shared()})
}

func (s *Server) erase(ctx context.Context, id, worker string) (*fieldwork.Erasure, error) {
	defer s.forgetAnalyses(id)
	return s.field.Erase(ctx, id, worker)
}
