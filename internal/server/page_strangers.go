package server

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/condition/strangers"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

// parseStrangers gives 0 for an empty field.
func parseStrangers(text string) (int, error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, nil
	}
	each, err := strconv.Atoi(text)
	if err != nil {
		return 0, fault.Invalid.Errorf("%.40q is no number of strangers: give a whole one such as %d, or 0 for none", text, strangers.Usual)
	}
	return each, strangers.Check(each, 0)
}

// strangersOffer is a button that repeats a run with strangers.
type strangersOffer struct {
	Run  *runs.Run
	Each int
}

// Offer is for as many strangers as are usual, if the limit allows so many.
func (f runFrame) Offer() strangersOffer {
	return strangersOffer{f.Run, max(1, min(strangers.Usual, strangers.MaxPairs/max(1, f.Run.Dataset.Sentences)))}
}

type strangersPage struct {
	runFrame
	feedback
	Rows  []report.Stranger
	Pager pager
}

// Outcomes lists the strangers to show.
func (strangersPage) Outcomes() []explore.Choice {
	return []explore.Choice{
		{Name: "All strangers"},
		{Value: string(metrics.StrangerAccepted), Name: "Called a paraphrase"},
		{Value: string(metrics.StrangerOverIdentical), Name: "Above (s, s)"},
	}
}

func (s *Server) showStrangers(c *gin.Context, frame runFrame) (err error) {
	page := strangersPage{runFrame: frame}
	page.Pager, err = fetchPage(c, examplesPerPage, func(offset int) (int, error) {
		found, err := findStrangers(c.Request.Context(), frame.View, frame.Query, Paged{offset, examplesPerPage})
		page.Rows = found.Rows
		return found.Total, err
	})
	page.feedback = s.turnBack(err)
	return s.form(c, "strangers", page, page.feedback)
}

func findStrangers(ctx context.Context, view analysis.View, values url.Values, part Paged) (page explore.StrangerPage, err error) {
	search, err := explore.ParseStrangerSearch(values)
	if err != nil {
		return page, err
	}
	if view, err = rankedView(view, values); err != nil {
		return page, err
	}
	search.Offset, search.Limit = part.Offset, part.Limit
	return view.Strangers(ctx, search)
}
