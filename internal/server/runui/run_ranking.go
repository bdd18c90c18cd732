package runui

import (
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

const (
	queriesPerPage    = 12
	candidatesPerPage = 50
)

// QueryLink leads from another tab to one query, with the same scores.
func (f runFrame) QueryLink(number int) string {
	return f.Link("/ranking", "query", strconv.Itoa(number), "scores", f.Query.Get("scores"))
}

type rankingPage struct {
	runFrame
	site.Feedback
	Search                explore.QuerySearch
	Against               *analysis.View
	Rows                  []explore.QueryRow
	Chosen                *explore.QueryDetail // nil if the list is empty and no query is asked for
	Pager, CandidatePager site.Pager
}

// Shows lists the kinds of query to list.
func (rankingPage) Shows() []explore.Choice { return explore.Shows }

// Figures lists those that each query has a value of.
func (rankingPage) Figures() []*metrics.Metric {
	return metrics.In(metrics.RankingTable)[:len(metrics.QueryKeys)]
}

// Open leads to one query, and keeps the list as it is.
func (p rankingPage) Open(number int) string {
	return site.Link("/runs/"+p.Run.ID+p.Tab, p.Query, "query", strconv.Itoa(number), "candidates", "") + "#query"
}

// SelfAt is the row, of those shown, before which the sentence itself belongs. It may lie outside them.
func (p rankingPage) SelfAt() int { return p.Chosen.Outscoring - (p.CandidatePager.First - 1) }

func (ui *Pages) showRanking(c *gin.Context, frame runFrame) error {
	page := rankingPage{runFrame: frame}
	page.Feedback = ui.TurnBack(page.fill(c))
	return ui.Page(c, "ranking", page)
}

func (p *rankingPage) fill(c *gin.Context) (err error) {
	if p.Search, err = explore.ParseQuerySearch(p.Query); err != nil {
		return err
	}
	if counts := p.Run.Summary.Model.Ranking; c.Query("show") == "" && counts != nil && counts.Qualified == 0 {
		p.Search.Show = explore.ShowAll
	}
	var queries explore.Queries
	if queries, p.Against, err = p.Queries(c.Request.Context(), p.Query); err != nil {
		return err
	}
	p.Pager, _ = site.FetchPage(c, queriesPerPage, func(offset int) (int, error) {
		found := queries.Find(p.Search, offset, queriesPerPage)
		p.Rows = found.Rows
		return found.Total, nil
	})

	number, err := strconv.Atoi(c.Query("query"))
	switch {
	case c.Query("query") == "" && len(p.Rows) == 0:
		return nil
	case c.Query("query") == "":
		number = p.Rows[0].Number
	case err != nil:
		return fault.Invalid.Errorf("%.40q is no query's number: choose a query from the list", c.Query("query"))
	}
	chosen, err := queries.Candidates(number, 0, p.Run.Dataset.Sentences)
	if err != nil {
		return err
	}
	chosen.Candidates, p.CandidatePager = site.Paginate(c, "candidates", candidatesPerPage, chosen.Candidates)
	p.Chosen = &chosen
	return nil
}
