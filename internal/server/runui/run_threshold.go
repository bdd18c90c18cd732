package runui

import (
	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

type remediesPage struct {
	runFrame
	Found *analysis.Remedies
}

// Keys lists the figures that the remedies bear on.
func (remediesPage) Keys() []metrics.Key { return mainFigures() }

// At leads to this page at another threshold.
func (p remediesPage) At(threshold float64) string {
	return p.Here("threshold", site.FormatNumber(threshold))
}

// Charts draws the curves.
func (p remediesPage) Charts() []charts.Chart {
	return charts.Curves(p.Found.Curves, p.Found.AsScored, p.Threshold, p.At)
}

func (ui *Pages) showRemedies(c *gin.Context, frame runFrame) error {
	found, err := frame.Remedies(c.Request.Context())
	if err != nil {
		return err
	}
	return ui.Page(c, "remedies", remediesPage{frame, found})
}

// keepThreshold makes the threshold in view the one that the version's later runs use.
func (ui *Pages) keepThreshold(c *gin.Context, frame runFrame) error {
	kept := &runs.KeptThreshold{Value: frame.Threshold, ChosenOn: frame.Run.Dataset.Name}
	err := ui.Catalog.UpdateVersion(c.Request.Context(), frame.Run.VersionID, runs.VersionUpdate{Threshold: kept})
	if err != nil {
		return err
	}
	return site.Redirect(c, frame.Here())
}
