package server

import (
	"context"
	"net/url"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

const (
	queriesPerPage    = 12
	candidatesPerPage = 50
)

// QueryLink leads from another tab to one query, with the same scores.
func (f runFrame) QueryLink(number int) string {
	return f.Link("/ranking", "query", strconv.Itoa(number), "scores", f.Query.Get("scores"))
}

// rankedView reads whose scores a request is for. The means of both orders have no strangers, so they are not offered.
func rankedView(view analysis.View, values url.Values) (analysis.View, error) {
	switch scores := values.Get("scores"); scores {
	case "":
		return view, nil
	case runs.BagOfWordsID:
		return view.Baseline(), nil
	default:
		return view, fault.Invalid.Errorf("%.40q cannot follow scores=: leave it out, or give bow", scores)
	}
}

// loadQueries also returns the run that a request sets them against, or nil.
func (s *Server) loadQueries(ctx context.Context, view analysis.View, values url.Values) (queries analysis.Queries, against *analysis.View, err error) {
	if view, err = rankedView(view, values); err != nil {
		return queries, nil, err
	}
	if id := values.Get("against"); id != "" {
		against = new(analysis.View)
		if *against, err = s.analyst.View(ctx, id, nil); err != nil {
			return queries, nil, err
		}
	}
	queries, err = view.Queries(ctx, against)
	return queries, against, err
}

type rankingPage struct {
	runFrame
	feedback
	Search                explore.QuerySearch
	Against               *analysis.View
	Rows                  []explore.QueryRow
	Chosen                *explore.QueryDetail // nil if the list is empty and no query is asked for
	Pager, CandidatePager pager
}

// Shows lists the kinds of query to list.
func (rankingPage) Shows() []explore.Choice { return explore.Shows }

// Figures lists those that each query has a value of.
func (rankingPage) Figures() []report.Row {
	return report.RankingTable(false).Rows[:len(metrics.QueryKeys)]
}

// Open leads to one query, and keeps the list as it is.
func (p rankingPage) Open(number int) string {
	return link("/runs/"+p.Run.ID+p.Tab, p.Query, "query", strconv.Itoa(number), "candidates", "") + "#query"
}

// SelfAt is the row, of those shown, before which the sentence itself belongs. It may lie outside them.
func (p rankingPage) SelfAt() int { return p.Chosen.Outscoring - (p.CandidatePager.First - 1) }

func (s *Server) showRanking(c *gin.Context, frame runFrame) error {
	page := rankingPage{runFrame: frame}
	page.feedback = s.turnBack(s.fillRanking(c, &page))
	return s.form(c, "ranking", page, page.feedback)
}

func (s *Server) fillRanking(c *gin.Context, page *rankingPage) (err error) {
	if page.Search, err = explore.ParseQuerySearch(page.Query); err != nil {
		return err
	}
	if counts := page.Run.Summary.Model.Ranking; c.Query("show") == "" && counts != nil && counts.Qualified == 0 {
		page.Search.Show = explore.ShowAll
	}
	var queries analysis.Queries
	if queries, page.Against, err = s.loadQueries(c.Request.Context(), page.View, page.Query); err != nil {
		return err
	}
	page.Pager, _ = fetchPage(c, queriesPerPage, func(offset int) (int, error) {
		page.Search.Offset, page.Search.Limit = offset, queriesPerPage
		found := queries.Find(page.Search)
		page.Rows = found.Rows
		return found.Total, nil
	})

	number, err := strconv.Atoi(c.Query("query"))
	switch {
	case c.Query("query") == "" && len(page.Rows) == 0:
		return nil
	case c.Query("query") == "":
		number = page.Rows[0].Number
	case err != nil:
		return fault.Invalid.Errorf("%.40q is no query's number: choose a query from the list", c.Query("query"))
	}
	chosen, err := queries.Candidates(number, 0, page.Run.Dataset.Sentences)
	if err != nil {
		return err
	}
	page.CandidatePager = newPager(c, "candidates", candidatesPerPage, chosen.Total)
	chosen.Candidates, page.Chosen = pageOf(chosen.Candidates, page.CandidatePager), &chosen
	return nil
}
