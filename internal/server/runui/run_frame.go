package runui

import (
	"net/url"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

// runFrame is what all the pages of a finished run share: its heading, its tabs and the threshold.
type runFrame struct {
	analysis.View
	Tab     string
	Query   url.Values // of this page
	Offline bool       // a report to save, with no links to the server
}

// onRun serves a page of a finished run. A run in any other state has only the page that says how it stands.
func (ui *Pages) onRun(tab string, show func(*gin.Context, runFrame) error) func(*gin.Context) error {
	return func(c *gin.Context) error {
		at, err := site.ParseThreshold(c.Query("threshold"))
		if err != nil {
			return err
		}
		view, err := ui.Analyst.View(c.Request.Context(), c.Param("id"), at)
		if fault.KindOf(err) == fault.Conflict {
			return ui.showPending(c, view.Run)
		}
		if err != nil {
			return err
		}
		defer view.Prepare()
		return show(c, runFrame{View: view, Tab: tab, Query: c.Request.URL.Query()})
	}
}

// kept is the state that follows the user from tab to tab.
func (f runFrame) kept() url.Values {
	if !f.Moved() {
		return nil
	}
	return url.Values{"threshold": {site.FormatNumber(f.Point.Value)}}
}

// Scale is the range of the threshold's slider.
func (f runFrame) Scale() metrics.Scale { return f.Run.Summary.Scale.OrUnit() }

// Step is that of the slider.
func (f runFrame) Step() float64 { return f.Scale().Width() / 100 }

// ShareLink leads to the form for a link to the report as it is in view.
func (f runFrame) ShareLink() string { return site.Link("/shares/new", f.kept(), "run", f.Run.ID) }

// Link leads to a tab of this run, such as "/examples".
func (f runFrame) Link(tab string, changes ...string) string {
	return site.Link("/runs/"+f.Run.ID+tab, f.kept(), changes...)
}

// APILink leads to the same view in the API.
func (f runFrame) APILink(part string, changes ...string) string {
	return site.APIRoot + f.Link(part, changes...)
}

// Here leads to this very view, with changes.
func (f runFrame) Here(changes ...string) string {
	return site.Link("/runs/"+f.Run.ID+f.Tab, f.Query, append([]string{"page", ""}, changes...)...)
}

// Others lists this page's parameters other than those named, for a form to carry along.
func (f runFrame) Others(names ...string) url.Values {
	return site.OtherParameters(f.Query, names...)
}

// Pairs leads to the pairs behind a figure.
func (f runFrame) Pairs(key metrics.Key, changes ...string) string {
	return f.Link(site.FigureTab(key), append(site.FigureQuery(key), changes...)...)
}
