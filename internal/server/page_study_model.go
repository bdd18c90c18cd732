package server

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/crowd"
	"parascope/internal/crowd/modelhelp"
	"parascope/internal/runs"
)

const estimatesPerPage = 50

type modelHelpPage struct {
	studyFrame
	Versions   []runs.Version // those that can score
	Used       []runs.Version // those that have
	Conditions []crowd.Condition
	Estimate   *modelhelp.Estimate
	Rows       []modelhelp.Scored
	Pager      pager
}

func (s *Server) showModelHelp(c *gin.Context, frame studyFrame) (err error) {
	ctx, page := c.Request.Context(), modelHelpPage{studyFrame: frame}
	if page.Versions, err = s.runnableVersions(ctx); err != nil {
		return err
	}
	used, err := s.estimator.Versions(ctx, frame.Study.ID)
	if err != nil {
		return err
	}
	page.Used = slices.DeleteFunc(slices.Clone(page.Versions), func(version runs.Version) bool { return !slices.Contains(used, version.ID) })
	chosen := c.Query("model")
	if len(page.Used) > 0 {
		chosen = cmp.Or(chosen, page.Used[0].ID)
	}
	if chosen != "" {
		if page.Estimate, err = s.estimator.Estimate(ctx, frame.Study, chosen); err != nil {
			return err
		}
		if page.Conditions, err = s.studies.Conditions(ctx, frame.Study.ID); err != nil {
			return err
		}
		rows := filterEstimates(page.Estimate.Ranked, c.Query("condition"), c.Query("show"))
		page.Pager = newPager(c, "page", estimatesPerPage, len(rows))
		page.Rows = pageOf(rows, page.Pager)
	}
	return s.page(c, "study_model", page)
}

func filterEstimates(ranked []modelhelp.Scored, condition, show string) []modelhelp.Scored {
	return slices.DeleteFunc(ranked, func(row modelhelp.Scored) bool {
		return (condition != "" && row.Condition != condition) || (show == "unjudged" && row.Judged != crowd.Unjudged) || (show == "disputed" && !row.Disputed())
	})
}

// Kappa shows the model's κ with the judges.
func (p modelHelpPage) Kappa() float64 { return *p.Estimate.Agreement.Kappa }

func (s *Server) changeModelHelp(c *gin.Context, frame studyFrame) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	if fields.Has("stop") {
		s.estimator.Stop(frame.Study.ID, fields.Get("model"))
	} else if err := s.estimator.Start(c.Request.Context(), frame.Study.ID, fields.Get("model")); err != nil {
		return err
	}
	return redirect(c, frame.Link("/model", "model", fields.Get("model")))
}
