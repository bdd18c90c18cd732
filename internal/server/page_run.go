package server

import (
	"context"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs/analysis"
)

type runPage struct {
	runFrame
	Report   *report.Report
	Advice   *RunAdvice // nil for a run from the command line
	Outlook  outlook    // empty in a saved report
	LogScale bool
}

func (s *Server) showReport(c *gin.Context, frame runFrame) error {
	result, advice, err := s.advisedReport(c.Request.Context(), frame.View)
	if err != nil {
		return err
	}
	further, err := outlookOf(c.Request.Context(), frame.View, result.Summary)
	if err != nil {
		return err
	}
	return s.page(c, "run", runPage{frame, result, advice, further, c.Query("scale") == "log"})
}

func (s *Server) advisedReport(ctx context.Context, view analysis.View) (*report.Report, *RunAdvice, error) {
	result, err := view.Report(ctx)
	if err != nil {
		return nil, nil, err
	}
	advice, err := s.adviseOn(ctx, view.Run, result)
	return result, advice, err
}

// Charts draws Figures 1a and 1b.
func (p runPage) Charts() []charts.Chart {
	var marginLink, scoreLink charts.BarLink
	if !p.Offline {
		marginLink, scoreLink = barLink(p.Run.ID, p.kept(), "margin"), barLink(p.Run.ID, p.kept(), "score")
	}
	drawn := []charts.Chart{
		charts.ByLabel(p.Report.Histograms.Margins, p.LogScale, marginLink).Margins(),
		charts.ByLabel(p.Report.Histograms.Scores, p.LogScale, scoreLink).Scores(&p.Threshold),
	}
	for i := range drawn {
		drawn[i].Title += p.Run.PrecisionNote() // which also names the saved image
	}
	return drawn
}

// LogCharts draws them on a log scale, for a saved report, which cannot ask the server to.
func (p runPage) LogCharts() []charts.Chart {
	p.LogScale = true
	return p.Charts()
}

// RankingTable leaves out the figures for which no query qualifies, since the page says that once.
func (p runPage) RankingTable() report.Table {
	table := p.Report.RankingTable()
	if counts := p.Report.Ranking; counts != nil && counts.Qualified == 0 {
		table.Rows = table.Rows[len(metrics.QueryKeys):]
	}
	return table
}
