package runui

import (
	"cmp"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

type gatePage struct {
	runFrame
	site.Feedback
	analysis.GateReview
	Text string // of the rules, as typed
}

func (ui *Pages) showGate(c *gin.Context, frame runFrame) error {
	return ui.gatePage(c, frame, c.Query("rules"), nil)
}

func (ui *Pages) gatePage(c *gin.Context, frame runFrame, typed string, problem error) error {
	review, err := frame.ReviewGate(c.Request.Context(), typed)
	if err != nil {
		return err
	}
	for i, check := range review.Checks {
		if check.Unchecked() {
			review.Checks[i].Detail = site.AsSentence(ui.TurnBack(check.Err).Error)
		}
	}
	page := gatePage{frame, ui.TurnBack(cmp.Or(review.Unreadable, problem)), review, typed}
	if strings.TrimSpace(typed) == "" {
		page.Text = strings.Join(review.Rules, "\n")
	}
	return ui.Page(c, "gate", page)
}

// Figures lists what a rule can be about.
func (gatePage) Figures() []metrics.Key { return metrics.All().Keys() }

// keepRules makes the typed rules the model's own. With none, it has none again.
func (ui *Pages) keepRules(c *gin.Context, frame runFrame) error {
	fields := c.Request.PostForm
	update := runs.VersionUpdate{Rules: new(strings.Split(fields.Get("rules"), "\n"))}
	if err := ui.Catalog.UpdateVersion(c.Request.Context(), frame.Run.VersionID, update); err != nil {
		return ui.gatePage(c, frame, fields.Get("rules"), err)
	}
	return site.Redirect(c, frame.Link("/gate"))
}
