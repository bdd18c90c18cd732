package runui

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

type gatePage struct {
	runFrame
	site.Feedback
	Review    analysis.GateReview
	Text      string // of the rules, as typed
	Revisions []runs.RuleRevision
	// Seen is the revision that the text in the box started from, and Overtaken says that somebody has kept another.
	Seen      int
	Overtaken bool
}

func (ui *Pages) showGate(c *gin.Context, frame runFrame) error {
	return ui.gatePage(c, frame, frame.Query, nil)
}

func (ui *Pages) gatePage(c *gin.Context, frame runFrame, fields url.Values, problem error) (err error) {
	ctx, model := c.Request.Context(), frame.Run.Version.Model
	page := gatePage{runFrame: frame, Text: fields.Get("rules"), Overtaken: fault.KindOf(problem) == fault.Conflict}
	if page.Review, err = frame.ReviewGate(ctx, page.Text); err != nil {
		return err
	}
	if page.Revisions, err = ui.Catalog.FindRuleRevisions(ctx, model); err != nil {
		return err
	}
	page.Feedback, page.Seen = ui.TurnBack(cmp.Or(page.Review.Unreadable, problem)), model.RulesRevision
	if seen := seenRevision(fields); seen != nil && !page.Overtaken { // which Check must not forget
		page.Seen = *seen
	}
	if strings.TrimSpace(page.Text) == "" {
		if page.Text = strings.Join(page.Review.Rules, "\n"); !page.Review.Suggested {
			page.Text = page.Revisions[0].Text
		}
	}
	return ui.Page(c, "gate", page)
}

func seenRevision(fields url.Values) *int {
	if seen, err := strconv.Atoi(fields.Get("revision")); err == nil {
		return &seen
	}
	return nil
}

// Figures lists what a rule can be about.
func (gatePage) Figures() []metrics.Key { return metrics.All().Keys() }

// keepRules makes the typed rules the model's own. Only the button that says so leaves it with none.
func (ui *Pages) keepRules(c *gin.Context, frame runFrame) error {
	fields := c.Request.PostForm
	lines := strings.Split(fields.Get("rules"), "\n")
	if fields.Has("remove") {
		lines = nil
	} else if rules, err := runs.ParseRules(lines); err != nil || len(rules) == 0 {
		return ui.gatePage(c, frame, fields,
			cmp.Or(err, fault.Invalid.Errorf("the box holds no rule, so nothing was changed")))
	}
	update := runs.VersionUpdate{Rules: &lines, RulesRevision: seenRevision(fields)}
	if err := ui.Catalog.UpdateVersion(c.Request.Context(), frame.Run.VersionID, update); err != nil {
		return ui.gatePage(c, frame, fields, err)
	}
	return site.Redirect(c, frame.Link("/gate"))
}
