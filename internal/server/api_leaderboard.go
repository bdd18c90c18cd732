package server

import (
	"context"

	"parascope/internal/metrics"
	"parascope/internal/runs/analysis"
)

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
