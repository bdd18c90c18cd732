package server

import (
	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

type remediesPage struct {
	runFrame
	Found *analysis.Remedies
}

// Keys lists the figures that the remedies bear on.
func (remediesPage) Keys() []metrics.Key { return mainFigures }

// Futile says that the best threshold gets no more pairs right than one verdict for all.
func (p remediesPage) Futile() bool {
	const rounding = 1e-12
	best := p.Found.Curves.BestAccuracy
	return best != nil && best.Y <= p.Found.AsScored.Confusion.Majority()+rounding
}

// At leads to this page at another threshold.
func (p remediesPage) At(threshold float64) string {
	return p.Here("threshold", formatNumber(threshold))
}

// Charts draws the curves.
func (p remediesPage) Charts() []charts.Chart {
	return charts.Curves(p.Found.Curves, p.Found.AsScored, p.Threshold, p.At)
}

func (s *Server) showRemedies(c *gin.Context, frame runFrame) error {
	found, err := frame.Remedies(c.Request.Context())
	if err != nil {
		return err
	}
	return s.page(c, "remedies", remediesPage{frame, found})
}

// keepThreshold makes the threshold in view the one that the version's later runs use.
func (s *Server) keepThreshold(c *gin.Context, frame runFrame) error {
	kept := &runs.KeptThreshold{Value: frame.Threshold, ChosenOn: frame.Run.Dataset.Name}
	if err := s.Catalog.UpdateVersion(c.Request.Context(), frame.Run.VersionID, runs.VersionUpdate{Threshold: kept}); err != nil {
		return err
	}
	return redirect(c, frame.Here())
}
