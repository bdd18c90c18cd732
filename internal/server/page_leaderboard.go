package server

import (
	"context"
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/analysis"
	"parascope/internal/metrics"
	"parascope/internal/report"
	"parascope/internal/runs"
	"parascope/internal/strangers"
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

// Leaderboard ranks the newest run of each version.
type Leaderboard struct {
	Figure       metrics.Key            `json:"figure"`
	Places       []LeaderboardPlace     `json:"places"`
	LeftOut      int                    `json:"left_out" doc:"Runs below the top 20, or without this figure, or with other strangers"`
	Strangers    *int                   `json:"strangers,omitempty" doc:"For a ranking figure: the number that all of these runs have"`
	Warning      string                 `json:"warning,omitempty" doc:"Set where the runs differ in precision"`
	Disagreement *analysis.Disagreement `json:"disagreement,omitempty" doc:"Set where accuracy and ranking order the versions differently"`
}

// LeaderboardPlace is a run with the range of ranks that the paired tests cannot rule out.
type LeaderboardPlace struct {
	Rank  int    `json:"rank"`
	Best  int    `json:"best"`
	Worst int    `json:"worst"`
	Run   RunRow `json:"run"`
}

func (s *Server) rankRuns(ctx context.Context, in *struct {
	ByID
	Figure    string `query:"figure" doc:"Default: accuracy, or reverse_flips where there are no labels"`
	Strangers string `query:"strangers" doc:"For ranking figures, take the runs with this many. Default: the number that most versions have"`
}) (*answer[Leaderboard], error) {
	page, err := s.leaderboard(ctx, in.ID, in.Figure, in.Strangers)
	board := Leaderboard{Figure: page.Figure.Key, Places: []LeaderboardPlace{}, LeftOut: page.LeftOut, Disagreement: page.Disagreement, Warning: page.Caution()}
	if board.Figure.OfRanking() {
		board.Strangers = &page.Strangers
	}
	for _, place := range page.Places {
		board.Places = append(board.Places, LeaderboardPlace{place.Rank.Rank, place.Best, place.Worst, newRunRow(&place.Run)})
	}
	return respond(board, err)
}
