package runui

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

type leaderboardPage struct {
	analysis.Board
	Query   url.Values
	Palette runs.Palette
}

// Keys lists the figures to rank by: those of the tables, and those of ranking.
func (leaderboardPage) Keys() [2][]metrics.Key {
	all := analysis.Ranked().Keys()
	return [2][]metrics.Key{
		slices.DeleteFunc(slices.Clone(all), metrics.Key.OfRanking),
		slices.DeleteFunc(all, func(key metrics.Key) bool { return !key.OfRanking() }),
	}
}

// Here leads to this leaderboard, with changes.
func (p leaderboardPage) Here(changes ...string) string {
	return site.Link("/datasets/"+p.Dataset.ID+"/leaderboard", p.Query, changes...)
}

// Offered is the number of strangers to start a run with, so that it gets a place.
func (p leaderboardPage) Offered() int {
	if p.Strangers == 0 && len(p.Places) == 0 {
		return condition.Named(metrics.Strangers).Option.Usual
	}
	return p.Strangers
}

// CostCharts sets the figure against time and price.
func (p leaderboardPage) CostCharts() []charts.Chart {
	var versions []charts.Costed
	for _, place := range p.Places {
		versions = append(versions, charts.Costed{
			Name: place.Run.Label(), Link: "/runs/" + place.Run.ID, Figure: place.Run.Summary.Model.Fair(p.Figure.Key),
			Cost: place.Cost, Colour: charts.RunColour(p.Palette.Of(place.Run.Version)),
		})
	}
	return charts.AgainstCost(p.Figure, versions)
}

func (ui *Pages) showLeaderboard(c *gin.Context) error {
	figure := metrics.Key(c.Query("figure"))
	board, err := ui.Analyst.Board(c.Request.Context(), c.Param("id"), figure, c.Query("strangers"))
	if err != nil {
		return err
	}
	palette, err := ui.Catalog.Palette(c.Request.Context())
	if err != nil {
		return err
	}
	return ui.Page(c, "leaderboard", leaderboardPage{board, c.Request.URL.Query(), palette})
}
