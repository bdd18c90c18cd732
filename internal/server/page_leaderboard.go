package server

import (
	"context"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/condition/strangers"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

type leaderboardPage struct {
	analysis.Board
	Dataset *runs.Dataset
	Figure  report.Row
	Query   url.Values
}

// Keys lists the figures to rank by: those of the tables, and those of ranking.
func (leaderboardPage) Keys() [2][]metrics.Key {
	return [2][]metrics.Key{analysis.RankedKeys, analysis.RankedByQueryKeys}
}

// Here leads to this leaderboard, with changes.
func (p leaderboardPage) Here(changes ...string) string {
	return link("/datasets/"+p.Dataset.ID+"/leaderboard", p.Query, changes...)
}

// Offered is the number of strangers to start a run with, so that it gets a place.
func (p leaderboardPage) Offered() int {
	if p.Strangers == 0 && len(p.Places) == 0 {
		return strangers.Usual
	}
	return p.Strangers
}

// Leaders counts the runs that the tests cannot keep from first place.
func (p leaderboardPage) Leaders() (count int) {
	for _, place := range p.Places {
		if place.Best == 1 {
			count++
		}
	}
	return count
}

func (s *Server) showLeaderboard(c *gin.Context) error {
	page, err := s.leaderboard(c.Request.Context(), c.Param("id"), c.Query("figure"), c.Query("strangers"))
	if err != nil {
		return err
	}
	page.Query = c.Request.URL.Query()
	return s.page(c, "leaderboard", page)
}

func (s *Server) leaderboard(ctx context.Context, datasetID, figure, strangersAsked string) (page leaderboardPage, err error) {
	if page.Dataset, err = s.Catalog.FindDataset(ctx, datasetID); err != nil {
		return page, err
	}
	var each *int
	if strangersAsked != "" {
		each = new(int)
		if *each, err = parseStrangers(strangersAsked); err != nil {
			return page, err
		}
	}
	key := rankedBy(figure, page.Dataset)
	page.Figure = report.RowOf(key)
	page.Board, err = s.analyst.Board(ctx, page.Dataset, key, each)
	return page, err
}

// rankedBy returns the figure asked for, or else the first that the dataset can have.
func rankedBy(asked string, data *runs.Dataset) metrics.Key {
	switch {
	case asked != "":
		return metrics.Key(asked)
	case data.Unlabelled == data.Pairs:
		return metrics.ReverseFlips
	}
	return metrics.Accuracy
}
